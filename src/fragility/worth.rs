//! Signs that a finding is less worth a test. They only lower its rank: none is sure enough to make
//! it doubtful.

use crate::coverage::{Case, CaseKind, MeasuredFile};

/// Zero for the most promising finding.
pub(super) fn drawbacks(_file: &MeasuredFile, case: &Case) -> u32 {
    match case.kind {
        CaseKind::Exit { .. } | CaseKind::Sequence { .. } => 40,
        _ => 0,
    }
}
