//! What an audit finds.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::functions::Unit;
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
    pub cases: CaseChange,
    pub tests: TestChange,
    /// Those whose counts changed or that gained or lost a case, the inflated first.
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

/// `tests`, `shape` and `code` add up to the change in coverage. The counts after them lead from
/// `before` to `after`, in their order.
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
    pub no_longer_covered: usize,
    pub deleted: Share,
    /// The code that both revisions have, under the cases that both try.
    pub kept_before: Share,
    pub kept_after: Share,
    /// What only the newly tried cases cover of it counts as `newly_covered`.
    pub added: Share,
    pub newly_covered: usize,
}

/// Numbers of passing tests. One that was only renamed is in none of them.
#[derive(Debug, Serialize)]
pub(crate) struct TestChange {
    pub added: usize,
    pub edited: usize,
    pub removed: usize,
}

/// The cases that tests try, without doubtful and ignored ones.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub(crate) struct CaseChange {
    pub before: Share,
    pub after: Share,
}

#[derive(Debug, Serialize)]
pub(crate) struct FunctionChange {
    pub path: String,
    pub line: u32,
    pub name: String,
    /// Whether its own code changed.
    pub changed: bool,
    /// The functions that its code moved into or came from. Its figures include theirs.
    pub helpers: Vec<Apart>,
    /// The criteria under which it rose though the tests try no new case in it.
    pub inflated: Vec<Criterion>,
    pub refactorings: BTreeSet<Refactoring>,
    pub new_cases: Vec<String>,
    pub lost_cases: Vec<String>,
    pub criteria: BTreeMap<Criterion, Change>,
    pub cases: CaseChange,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) struct Refactoring {
    pub name: &'static str,
    /// What it was done to, as written.
    pub code: String,
}

#[derive(Debug, Serialize)]
pub(crate) struct Apart {
    pub path: String,
    pub line: u32,
    pub name: String,
}

impl Apart {
    pub(super) fn of(unit: &Unit) -> Self {
        Self {
            path: unit.file.path.clone(),
            line: unit.place.line,
            name: unit.name.into(),
        }
    }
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

    pub(super) fn gaps(self) -> usize {
        self.total - self.covered
    }

    pub(super) fn plus(self, other: Self) -> Self {
        Self {
            covered: self.covered + other.covered,
            total: self.total + other.total,
        }
    }

    pub(super) fn without(self, part: Self) -> Self {
        Self {
            covered: self.covered - part.covered,
            total: self.total - part.total,
        }
    }

    /// Where no element is left, no gate fails, so that is as good as full coverage. 0 if there was
    /// none to begin with.
    pub(super) fn rise_to(self, later: Self) -> f64 {
        let after = later.fraction().unwrap_or(1.0);
        self.fraction().map_or(0.0, |before| after - before)
    }
}
