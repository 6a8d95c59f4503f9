//! Trees for unit tests.

use super::kinds::Kind;
use super::languages::parse;
use super::tree::{Node, Tree};
use crate::language::Language;

pub(crate) fn java(text: &str) -> Tree {
    parse(text.into(), Language::Java, 0).unwrap()
}

pub(crate) fn rust(text: &str) -> Tree {
    parse(text.into(), Language::Rust, 2024).unwrap()
}

/// The first node of this kind.
pub(crate) fn first(tree: &Tree, kind: Kind) -> Node<'_> {
    tree.root().subtree().find(|node| node.is(kind)).unwrap()
}

/// The last node whose whole text is `text`.
pub(crate) fn last_with_text<'t>(tree: &'t Tree, text: &str) -> Node<'t> {
    let found = tree.root().subtree().filter(|node| node.text() == text);
    found.last().unwrap()
}
