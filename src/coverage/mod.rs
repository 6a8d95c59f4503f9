//! What is counted, what each test hit, and the criteria. Plain data: no files, no processes.

mod cases;
mod changed_lines;
mod criteria;
mod doubts;
mod elements;
mod faults;
mod ignoring;
mod judging;
mod measurement;
mod own_criteria;
mod provenance;

pub(crate) use cases::{Case, CaseId, CaseKind, Presence, RuleSentence};
pub(crate) use changed_lines::{ChangedLines, LineRange};
pub(crate) use criteria::AnyCriterion;
pub use criteria::Criterion;
pub(crate) use doubts::Doubt;
pub(crate) use elements::{Elements, Guard, Hits, Place, Point, Slots, Vector};
pub(crate) use faults::{
    Fault, Hindrance, Killer, Mutant, Mutation, Operator, Sign, Status, UnjudgedFault,
};
pub(crate) use ignoring::{IgnoreComment, IgnoredCode, IgnoredKind};
pub(crate) use judging::Element;
pub use measurement::Engine;
pub(crate) use measurement::{
    Fate, Function, Line, MeasuredFile, MeasuredTest, Measurement, RunSummary, Scope, Site,
    SlotOwner, Unbuilt, Unmeasured, Variant,
};
pub use own_criteria::{ConditionVector, CoverageCriterion};
pub(crate) use provenance::{Cause, Provenance, Reason};
