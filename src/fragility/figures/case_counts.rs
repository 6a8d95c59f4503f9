//! Case coverage: how each case of the original stands, and how many stand so.

use std::collections::BTreeMap;

use serde::Serialize;

use super::witnesses::Witnesses;
use crate::coverage::{Case, CaseKind, MeasuredFile};
use crate::fragility::selection::JudgedPart;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum CaseState {
    Tried,
    Untried,
    /// Only flaky tests try it.
    Flaky,
    /// Some rounds of the tests try it, and others don't.
    Unstable,
    Doubtful,
    Ignored,
}

impl CaseState {
    /// `None` for a case that the code turned out not to have.
    pub fn of(case: &Case, witnesses: &Witnesses) -> Option<Self> {
        if !case.is_present(&witnesses.all) {
            return None;
        }
        let is_tried_by = |hits| case.tried.are_hit(hits);
        Some(if case.ignored.is_some() {
            Self::Ignored
        } else if case.doubt_given(&witnesses.all).is_some() {
            Self::Doubtful
        } else if !is_tried_by(&witnesses.all) {
            Self::Untried
        } else if !is_tried_by(&witnesses.robust) {
            Self::Flaky
        } else if !witnesses.rounds.iter().all(is_tried_by) {
            Self::Unstable
        } else {
            Self::Tried
        })
    }

    /// Whether such a case lowers case coverage.
    pub fn is_lacking(self) -> bool {
        matches!(self, Self::Untried | Self::Flaky | Self::Unstable)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct JudgedCase<'a> {
    pub case: &'a Case,
    pub state: CaseState,
}

/// The cases of `file` that lie in `part`, in source order.
pub(crate) fn judge_cases<'a>(
    file: &'a MeasuredFile,
    part: &JudgedPart<'_>,
    witnesses: &Witnesses,
) -> Vec<JudgedCase<'a>> {
    let mut judged = Vec::new();
    for case in file.cases.iter().flatten() {
        let is_of_a_variant = matches!(
            case.kind,
            CaseKind::Sequence { .. } | CaseKind::Custom { .. } | CaseKind::Unknown
        );
        if !is_of_a_variant
            && part.has_case(case)
            && let Some(state) = CaseState::of(case, witnesses)
        {
            judged.push(JudgedCase { case, state });
        }
    }
    judged
}

#[derive(Clone, Copy, Debug, Default, Serialize)]
pub(crate) struct KindCount {
    pub tried: usize,
    pub total: usize,
}

/// The cases of a file or a project.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct CaseCount {
    pub tried: usize,
    /// Without the doubtful and the ignored.
    pub total: usize,
    /// `None` without cases.
    pub coverage: Option<f64>,
    /// In the total, but not among the tried.
    pub flaky: usize,
    /// Likewise.
    pub unstable: usize,
    pub doubtful: usize,
    pub ignored: usize,
    pub kinds: BTreeMap<&'static str, KindCount>,
}

impl CaseCount {
    pub(super) fn of(cases: &[JudgedCase<'_>]) -> Self {
        let mut count = Self::default();
        for &JudgedCase { case, state } in cases {
            match state {
                CaseState::Tried => count.tried += 1,
                CaseState::Untried => {}
                CaseState::Flaky => count.flaky += 1,
                CaseState::Unstable => count.unstable += 1,
                CaseState::Doubtful => count.doubtful += 1,
                CaseState::Ignored => count.ignored += 1,
            }
            if state == CaseState::Tried || state.is_lacking() {
                count.total += 1;
                let kind = count.kinds.entry(case.kind.name()).or_default();
                kind.total += 1;
                kind.tried += usize::from(state == CaseState::Tried);
            }
        }
        count.update_coverage();
        count
    }

    pub fn add(&mut self, other: &Self) {
        self.tried += other.tried;
        self.total += other.total;
        self.flaky += other.flaky;
        self.unstable += other.unstable;
        self.doubtful += other.doubtful;
        self.ignored += other.ignored;
        for (&kind, part) in &other.kinds {
            let sum = self.kinds.entry(kind).or_default();
            sum.tried += part.tried;
            sum.total += part.total;
        }
        self.update_coverage();
    }

    fn update_coverage(&mut self) {
        self.coverage = (self.total > 0).then(|| self.tried as f64 / self.total as f64);
    }

    /// Whether there is no case at all, not even a doubtful or an ignored one.
    pub fn is_empty(&self) -> bool {
        self.total + self.doubtful + self.ignored == 0
    }
}
