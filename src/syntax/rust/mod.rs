//! Rust's answers to the questions of `Syntax`, and the files that a Rust file brings in.

pub(super) mod attributes;
mod closures;
mod constants;
mod flow;
pub(super) mod included;
mod known_macros;
mod lowering;
mod macros;
pub(super) mod modules;
mod operands;
mod reading;
mod rewriting;
mod scopes;
mod temporaries;
mod type_names;

use super::questions::Syntax;

pub(super) struct Rust;

impl Syntax for Rust {}
