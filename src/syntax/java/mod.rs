//! Java's answers to the questions of `Syntax`.

mod constants;
mod escapes;
mod flow;
pub(super) mod generated;
mod grammar;
mod inheritance;
mod lowering;
mod operands;
mod reading;
mod rewriting;
mod scopes;
mod type_names;
mod void_calls;

use super::questions::Syntax;

pub(super) struct Java;

impl Syntax for Java {}
