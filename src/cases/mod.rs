//! Where the cases of a source stand, which of them are doubtful, and their ids. Pure functions of
//! a tree.

mod booleans;
mod doubts;
mod drawbacks;
mod finder;
mod identity;
mod kinds;
mod lone_operands;
mod patterns;
mod ranges;
mod site;

pub(crate) use doubts::{Context, Doubter};
pub(crate) use drawbacks::drawbacks;
pub(crate) use finder::find_case_sites;
pub(crate) use identity::Identifier;
pub(crate) use kinds::{kinds_at, span_of};
pub(crate) use patterns::{Matcher, may_overlap, pattern_with};
pub(crate) use ranges::NamedRange;
pub(crate) use site::{CaseSite, Subject, Typing};
