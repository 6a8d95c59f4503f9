//! Signs that a finding is less worth a test: those in the source, and those that the run gives.

use crate::coverage::{Case, CaseKind, Hits, MeasuredFile};

/// Only a static initialiser or the like comes as far, so a test has no way to pass an input.
const NO_TEST_COMES_NEAR: u32 = 60;
/// The tests have been on only one side of the bound, and something may keep them there.
const ONE_SIDE_ONLY: u32 = 8;
/// For each doubling of the functions that the nearest test enters.
const INDIRECT: u32 = 2;

/// Zero for the most promising finding. `entered` is how many functions the nearest test enters.
pub(super) fn drawbacks(
    file: &MeasuredFile,
    case: &Case,
    hits: &Hits,
    entered: Option<u64>,
) -> u32 {
    let mut sum = u32::from(case.drawbacks);
    sum += entered.map_or(NO_TEST_COMES_NEAR, |count| INDIRECT * count.max(1).ilog2());

    let cases = file.cases.as_deref().unwrap_or_default();
    let is_untried_value = |other: &Case| {
        let is_operand = matches!(other.kind, CaseKind::Operand { .. });
        other.place == case.place && is_operand && !other.tried.are_hit(hits)
    };
    if matches!(case.kind, CaseKind::AtBound { .. }) && cases.iter().any(is_untried_value) {
        sum += ONE_SIDE_ONLY;
    }
    sum
}
