//! Where the cases of a source stand, which of them are doubtful, their ids, and the faults that
//! can be planted there. Pure functions of a tree.

mod booleans;
mod doubts;
mod drawbacks;
mod faults;
mod finder;
mod identity;
mod kinds;
mod lone_operands;
mod patterns;
mod ranges;
mod site;

pub(crate) use doubts::{Context, Doubter};
pub(crate) use drawbacks::drawbacks;
pub(crate) use faults::{
    Constant, FaultKind, FaultSite, ResultType, find_fault_sites, other_operator,
};
pub(crate) use finder::find_case_sites;
pub(crate) use identity::Identifier;
pub(crate) use kinds::{kinds_at, span_of};
pub(crate) use patterns::{Matcher, may_overlap, pattern_with};
pub(crate) use ranges::NamedRange;
pub(crate) use site::{CaseSite, Subject, Typing};
