//! Java and Rust, each lowered to one small tree with byte ranges, and what can be read off it.
//!
//! Whatever differs by language is a method of `Syntax` (see `questions.rs`), which the folders
//! `java` and `rust` answer. The other files serve both languages.

mod builder;
mod cfg;
mod facts;
mod java;
mod kinds;
mod languages;
mod lexeme;
mod limits;
mod lines;
mod logic;
mod numbers;
mod operands;
pub(crate) mod outline;
mod parts;
mod questions;
mod rust;
mod scope;
mod span;
mod tables;
pub(crate) mod test_bodies;
#[cfg(test)]
pub(crate) mod testing;
mod tokens;
mod tree;
mod words;

pub(crate) use cfg::Cfg;
pub(crate) use facts::Facts;
pub(crate) use java::generated::generated_code;
pub(crate) use kinds::{Kind, Precedence, Role};
pub(crate) use languages::{completes, parse};
pub(crate) use lexeme::TokenKind;
pub(crate) use limits::{MOST_BYTES, read_source, within_limits};
pub(crate) use logic::{Condition, Next};
pub(crate) use numbers::{ComparisonType, NumberKind};
pub(crate) use questions::Frame;
pub(crate) use rust::included::{FileForm, parse_included};
pub(crate) use rust::modules::{inclusions, suggested_modules};
pub(crate) use rust::open_project_macros;
pub(crate) use span::{Regions, Span};
pub(crate) use tokens::{Token, code_tokens, one_line, tokens, tokens_and_comments};
pub(crate) use tree::{Node, Tree};
pub(crate) use words::{is_among, is_word_part};
