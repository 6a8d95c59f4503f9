//! Java and Rust, each lowered to one small tree with byte ranges, and what can be read off that tree.

mod cfg;
mod facts;
mod flow;
mod java;
mod kinds;
mod limits;
mod logic;
mod macros;
mod modules;
mod rust;
mod scope;
pub(crate) mod test_bodies;
mod tokens;
mod tree;

pub(crate) use cfg::{Cfg, Regions};
pub(crate) use facts::Facts;
pub(crate) use flow::{completes, has_doubtful_loop};
pub(crate) use kinds::{Kind, Role};
pub(crate) use limits::{MOST_BYTES, STACK_BYTES, too_large, within_limits};
pub(crate) use logic::{Condition, Next};
pub(crate) use modules::{Inclusion, inclusions};
pub(crate) use tokens::{
    Token, TokenKind, is_among, is_word_part, one_line, tokens, tokens_and_comments,
};
pub(crate) use tree::{Node, Span, Tree, line_starts};

use crate::language::Language;

#[derive(Debug)]
pub(crate) struct ParseError {
    /// From 1.
    pub line: u32,
    pub message: String,
}

/// Parses a source that is [`within_limits`].
pub(crate) fn parse(text: String, language: Language, edition: u16) -> Result<Tree, ParseError> {
    match language {
        Language::Java => java::parse(text),
        Language::Rust => rust::parse(text, edition),
    }
}
