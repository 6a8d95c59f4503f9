//! The project's own `macro_rules!`: what their bodies hold, and what they do with their arguments.
//!
//! A file is first lowered alone, which leaves the calls of these macros closed. Once all files are
//! read, [`open_project_macros`] lowers those again that have such calls.

mod matcher;
mod matching;
mod opening;
mod project;
mod stand_ins;
mod uses;

pub(super) use matcher::{Fragment, rules_of};
pub(crate) use opening::open_project_macros;
pub(super) use project::Argument;
pub(in crate::syntax) use project::ProjectMacros;
pub(super) use stand_ins::{Seams, StandIn, with_stand_ins};
pub(in crate::syntax) use uses::Definition;
pub(super) use uses::{Position, RuleUses};
