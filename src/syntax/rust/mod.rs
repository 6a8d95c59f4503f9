//! Rust's answers to the questions of `Syntax`, and the files that a Rust file brings in.

mod assertions;
pub(super) mod attributes;
mod cfg_branches;
mod closures;
mod constants;
mod flow;
pub(super) mod included;
mod known_macros;
mod lowering;
mod macro_nodes;
mod macro_pieces;
mod macro_rules;
mod macro_tokens;
mod macros;
pub(super) mod modules;
mod old_editions;
mod operands;
mod reading;
mod rewriting;
mod scopes;
mod temporaries;
mod type_names;

pub(super) use macro_nodes::MacroTables;
pub(crate) use macro_rules::open_project_macros;

use super::questions::Syntax;

pub(super) struct Rust;

impl Syntax for Rust {}
