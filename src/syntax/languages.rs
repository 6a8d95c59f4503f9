//! The way from a language, a tree or a node to the answers of its language.

use super::facts::Facts;
use super::java::Java;
use super::questions::{ParseError, Syntax};
use super::rust::Rust;
use super::tree::{Node, Tree};
use crate::language::Language;

impl Language {
    pub(crate) fn syntax(self) -> &'static dyn Syntax {
        match self {
            Self::Java => &Java,
            Self::Rust => &Rust,
        }
    }
}

impl Tree {
    pub fn syntax(&self) -> &'static dyn Syntax {
        self.language.syntax()
    }
}

impl Node<'_> {
    pub fn syntax(self) -> &'static dyn Syntax {
        self.tree.syntax()
    }

    /// Whether it is the value of its block.
    pub fn is_tail(self) -> bool {
        self.syntax().is_tail(self)
    }

    /// Whether it runs as part of the program, where a probe can see it.
    pub fn is_run_time(self) -> bool {
        self.syntax().is_run_time(self)
    }
}

/// Parses a source that has passed `within_limits`.
pub(crate) fn parse(text: String, language: Language, edition: u16) -> Result<Tree, ParseError> {
    language.syntax().parse(text, edition)
}

/// Whether control can run off the end of `statement`.
pub(crate) fn completes(statement: Node<'_>, facts: &Facts) -> bool {
    statement.syntax().completes(statement, facts)
}
