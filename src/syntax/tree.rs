//! The one small tree that both languages are lowered to, and the ways to walk it.
//!
//! Nodes are numbered in source order, so the descendants of a node are the ids that follow it.

use std::collections::BTreeSet;
use std::iter::successors;
use std::ops::Range;

use super::builder::{StoredNode, TreeBuilder};
use super::kinds::{Kind, Role};
use super::lines::line_at;
use super::span::{Regions, Span};
use super::tables::SideTables;
use crate::ids::NodeId;
use crate::language::Language;

/// One parsed file.
pub(crate) struct Tree {
    pub language: Language,
    /// The Rust edition; 0 for Java.
    pub edition: u16,
    pub text: String,
    pub(super) tables: SideTables,
    entries: Vec<StoredNode>,
    line_starts: Vec<usize>,
}

impl Tree {
    pub(super) fn new(
        language: Language,
        edition: u16,
        text: String,
        builder: TreeBuilder,
    ) -> Self {
        Self {
            language,
            edition,
            tables: SideTables::default(),
            entries: builder.finish(text.len()),
            line_starts: language.syntax().line_starts(&text),
            text,
        }
    }

    pub fn node(&self, id: NodeId) -> Node<'_> {
        Node { tree: self, id }
    }

    pub fn nodes(&self, ids: Range<NodeId>) -> impl Iterator<Item = Node<'_>> {
        (ids.start.0..ids.end.0).map(|index| self.node(NodeId(index)))
    }

    pub fn root(&self) -> Node<'_> {
        self.node(NodeId::ROOT)
    }

    /// The line, from 1, that holds `offset`.
    pub fn line_of(&self, offset: usize) -> u32 {
        line_at(&self.line_starts, offset)
    }

    /// The innermost node that holds `offset`.
    pub fn node_at(&self, offset: usize) -> Node<'_> {
        let begun = self
            .entries
            .partition_point(|entry| entry.start as usize <= offset);
        let last_begun = self.node(NodeId(begun.saturating_sub(1)));
        last_begun
            .lineage()
            .find(|node| node.span().holds(offset))
            .unwrap_or(self.root())
    }

    /// Whether `span` holds a Unicode escape that may change what the code means.
    pub fn has_escape_in(&self, span: Span) -> bool {
        self.tables.escapes.iter().any(|&offset| span.holds(offset))
    }

    /// The code that none of these builds compiles. Each build is given by its `cfg` options; one
    /// whose options aren't known leaves out only test code.
    pub fn disabled(&self, builds: &[Option<&BTreeSet<String>>]) -> Regions {
        let mut spans = Vec::new();
        for conditional in &self.tables.conditionals {
            let is_always_off = builds
                .iter()
                .all(|&options| conditional.cfg.holds(options) == Some(false));
            if is_always_off {
                spans.push(self.node(conditional.node).span());
            }
        }
        Regions::new(spans)
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Node<'t> {
    pub tree: &'t Tree,
    pub id: NodeId,
}

/// Only nodes of one tree may be compared.
impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl<'t> Node<'t> {
    fn entry(self) -> &'t StoredNode {
        &self.tree.entries[self.id]
    }

    pub fn kind(self) -> Kind {
        self.entry().kind
    }

    pub fn is(self, kind: Kind) -> bool {
        self.kind() == kind
    }

    pub fn role(self) -> Role {
        self.entry().role
    }

    pub fn span(self) -> Span {
        self.entry().span()
    }

    pub fn text(self) -> &'t str {
        self.span().of(&self.tree.text)
    }

    pub fn parent(self) -> Option<Self> {
        if self.id == NodeId::ROOT {
            return None;
        }
        Some(self.tree.node(NodeId(self.entry().parent as usize)))
    }

    /// Whether its parent is of this kind.
    pub fn is_in(self, kind: Kind) -> bool {
        self.parent().is_some_and(|parent| parent.is(kind))
    }

    /// Itself, then its ancestors.
    pub fn lineage(self) -> impl Iterator<Item = Self> {
        successors(Some(self), |node| node.parent())
    }

    /// From its parent to the root.
    pub fn ancestors(self) -> impl Iterator<Item = Self> {
        successors(self.parent(), |node| node.parent())
    }

    pub fn next_sibling(self) -> Option<Self> {
        if self.past() >= self.parent()?.past() {
            return None;
        }
        Some(self.tree.node(self.past()))
    }

    pub fn previous_sibling(self) -> Option<Self> {
        let parent = self.parent()?;
        let before = self.tree.node(NodeId(self.id.0 - 1));
        before.lineage().find(|node| node.parent() == Some(parent))
    }

    pub fn later_siblings(self) -> impl Iterator<Item = Self> {
        successors(self.next_sibling(), |node| node.next_sibling())
    }

    pub fn first_child(self) -> Option<Self> {
        if self.id.next() >= self.past() {
            return None;
        }
        Some(self.tree.node(self.id.next()))
    }

    pub fn last_child(self) -> Option<Self> {
        self.children().last()
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        successors(self.first_child(), |node| node.next_sibling())
    }

    /// Its first child with this role.
    pub fn child(self, role: Role) -> Option<Self> {
        self.children().find(|child| child.role() == role)
    }

    pub fn child_of_kind(self, kind: Kind) -> Option<Self> {
        self.children().find(|child| child.is(kind))
    }

    /// The id after that of its last descendant.
    pub fn past(self) -> NodeId {
        NodeId(self.entry().past as usize)
    }

    /// Itself and all below it, in source order.
    pub fn subtree(self) -> impl Iterator<Item = Self> {
        self.tree.nodes(self.id..self.past())
    }

    /// Its place among the nodes of `ancestor`, which no edit elsewhere in the file changes.
    pub fn number_within(self, ancestor: Self) -> usize {
        self.id.0 - ancestor.id.0
    }

    /// Whether `other` is this node or lies below it.
    pub fn contains(self, other: Self) -> bool {
        (self.id..self.past()).contains(&other.id)
    }
}
