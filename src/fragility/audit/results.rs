//! What an audit finds.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::refactorings::Refactoring;
use crate::coverage::{Criterion, Elements, Hits, Unmeasured};

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum AuditVerdict {
    Clean,
    Inflated,
}

#[derive(Debug, Serialize)]
pub(crate) struct Audit {
    pub verdict: AuditVerdict,
    pub criteria: BTreeMap<Criterion, Change>,
    /// Those whose counts changed or that have a new case, the inflated first.
    pub functions: Vec<FunctionChange>,
    /// The functions that only the base has, or that couldn't be told from their namesakes.
    pub deleted: Vec<Apart>,
    /// The same for the head.
    pub added: Vec<Apart>,
    /// The files of either revision that couldn't be parsed, and so weren't compared.
    pub unparsed: Vec<Unmeasured>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Share {
    pub covered: usize,
    pub total: usize,
}

/// `tests`, `shape` and `code` add up to the change in coverage.
#[derive(Debug, Serialize)]
pub(crate) struct Change {
    pub before: Share,
    pub after: Share,
    /// From cases that are newly tried, or no longer.
    pub tests: f64,
    /// From the same cases in another shape.
    pub shape: f64,
    /// From code that was added or deleted.
    pub code: f64,
}

#[derive(Debug, Serialize)]
pub(crate) struct FunctionChange {
    pub path: String,
    pub line: u32,
    pub name: String,
    /// Whether its own code changed.
    pub changed: bool,
    /// The criteria under which it rose though the tests try no new case in it.
    pub inflated: Vec<Criterion>,
    pub refactorings: BTreeSet<Refactoring>,
    pub new_cases: BTreeSet<String>,
    pub criteria: BTreeMap<Criterion, Change>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Apart {
    pub path: String,
    pub line: u32,
    pub name: String,
}

impl Share {
    pub(super) fn of(elements: &Elements, criterion: Criterion, hits: &Hits) -> Self {
        let judged = elements.judge(&criterion.into(), hits);
        Self {
            covered: judged.iter().filter(|judged| judged.is_covered).count(),
            total: judged.len(),
        }
    }

    pub fn fraction(self) -> Option<f64> {
        (self.total > 0).then(|| self.covered as f64 / self.total as f64)
    }

    pub(super) fn add(&mut self, other: Self) {
        self.covered += other.covered;
        self.total += other.total;
    }

    /// 0 where either has no elements.
    pub(super) fn rise_to(self, later: Self) -> f64 {
        match (self.fraction(), later.fraction()) {
            (Some(before), Some(after)) => after - before,
            _ => 0.0,
        }
    }
}
