//! What a tester can do to mend a failing gate, the most promising first.

mod of_cases;
mod of_criteria;
mod of_elements;
mod wording;

pub(super) use of_cases::{lacking_cases, new_findings};
pub(super) use of_criteria::CriterionGaps;
