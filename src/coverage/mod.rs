//! What is counted, what each test hit, and the four criteria. Plain data: no files, no processes.

mod cases;
mod changed_lines;
mod criteria;
mod elements;
mod measurement;

pub(crate) use cases::{Case, CaseId, CaseKind, Doubt, RuleSentence};
pub(crate) use changed_lines::ChangedLines;
pub use criteria::Criterion;
pub(crate) use criteria::*;
pub(crate) use elements::*;
pub use measurement::Engine;
pub(crate) use measurement::*;
