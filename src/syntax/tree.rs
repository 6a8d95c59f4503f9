//! The one small tree that both languages are lowered to. Nodes lie in source order and know their byte ranges.

use std::collections::HashMap;
use std::sync::OnceLock;

use super::cfg::Cfg;
use super::kinds::{Kind, Role};
use super::tokens::{one_line, tokens};
use crate::language::Language;

/// A range of bytes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Span {
    pub start: usize,
    pub end: usize,
}

impl Span {
    pub fn new(start: usize, end: usize) -> Self {
        Self { start, end }
    }

    pub fn at(offset: usize) -> Self {
        Self::new(offset, offset)
    }

    pub fn len(self) -> usize {
        self.end - self.start
    }

    pub fn holds(self, offset: usize) -> bool {
        self.start <= offset && offset < self.end
    }

    pub fn covers(self, other: Span) -> bool {
        self.start <= other.start && other.end <= self.end
    }

    pub fn of(self, text: &str) -> &str {
        &text[self.start..self.end]
    }
}

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub kind: Kind,
    pub role: Role,
    pub start: u32,
    pub end: u32,
    pub parent: u32,
    /// The index after its last descendant.
    pub past: u32,
}

/// Collects nodes in source order.
#[derive(Default)]
pub(super) struct Builder {
    pub entries: Vec<Entry>,
    open: Vec<u32>,
}

impl Builder {
    pub fn open(&mut self, kind: Kind, role: Role) -> usize {
        let parent = self.open.last().copied().unwrap_or(0);
        self.open.push(self.entries.len() as u32);
        self.entries.push(Entry {
            kind,
            role,
            start: u32::MAX,
            end: 0,
            parent,
            past: 0,
        });
        self.entries.len() - 1
    }

    /// Opens the last child again if it is a group that has only labels.
    pub fn reopen_group_of_labels(&mut self) -> bool {
        let mut up = std::iter::successors(Some(self.entries.len() - 1), |&id| {
            Some(self.entries[id].parent as usize).filter(|_| id > 0)
        });
        let grandparent = |id: usize| self.entries[self.entries[id].parent as usize].parent;
        let last = up.find(|&id| {
            self.entries[id].kind == Kind::CaseLabel && self.open.last() == Some(&grandparent(id))
        });
        let group = last.map(|label| self.entries[label].parent);
        self.open.extend(group);
        group.is_some()
    }

    /// Widens the open node over `span`.
    pub fn include(&mut self, span: Span) {
        if let Some(&open) = self.open.last() {
            let entry = &mut self.entries[open as usize];
            (entry.start, entry.end) = (
                entry.start.min(span.start as u32),
                entry.end.max(span.end as u32),
            );
        }
    }

    pub fn close(&mut self) {
        let past = self.entries.len() as u32;
        if let Some(open) = self.open.pop() {
            let entry = &mut self.entries[open as usize];
            entry.past = past;
            let span = Span::new(entry.start as usize, entry.end as usize);
            self.include(span);
        }
    }
}

/// One parsed file.
pub(crate) struct Tree {
    pub language: Language,
    /// The Rust edition; 0 for Java.
    pub edition: u16,
    pub text: String,
    pub(super) entries: Vec<Entry>,
    /// Rust's `cfg` attributes, each with the node that it switches, in source order.
    pub(super) cfgs: Vec<(usize, Cfg)>,
    /// Where Java has a Unicode escape outside a literal that may change what the code means.
    pub(super) escapes: Vec<usize>,
    pub(super) bindings: OnceLock<HashMap<String, super::scope::Declarations>>,
    line_starts: Vec<usize>,
}

impl Tree {
    pub(super) fn new(language: Language, edition: u16, text: String, entries: Vec<Entry>) -> Self {
        let line_starts = line_starts(&text);
        let (cfgs, escapes, bindings) = Default::default();
        Self {
            language,
            edition,
            text,
            entries,
            cfgs,
            escapes,
            bindings,
            line_starts,
        }
    }

    pub fn node(&self, id: usize) -> Node<'_> {
        Node { tree: self, id }
    }

    pub fn root(&self) -> Node<'_> {
        self.node(0)
    }

    /// From 1.
    pub fn line_of(&self, offset: usize) -> u32 {
        self.line_starts.partition_point(|&start| start <= offset) as u32
    }

    /// The innermost node that holds `offset`.
    pub fn node_at(&self, offset: usize) -> Node<'_> {
        let last = self
            .entries
            .partition_point(|entry| entry.start as usize <= offset)
            .saturating_sub(1);
        self.node(last)
            .lineage()
            .find(|node| node.span().holds(offset))
            .unwrap_or(self.root())
    }

    pub fn has_escape_in(&self, span: Span) -> bool {
        self.escapes.iter().any(|&offset| span.holds(offset))
    }
}

pub(crate) fn line_starts(text: &str) -> Vec<usize> {
    std::iter::once(0)
        .chain(text.match_indices('\n').map(|(at, _)| at + 1))
        .collect()
}

#[derive(Clone, Copy)]
pub(crate) struct Node<'t> {
    pub tree: &'t Tree,
    pub id: usize,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl<'t> Node<'t> {
    fn entry(self) -> &'t Entry {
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
        Span::new(self.entry().start as usize, self.entry().end as usize)
    }

    pub fn text(self) -> &'t str {
        self.span().of(&self.tree.text)
    }

    pub fn one_line(self) -> String {
        one_line(self.text(), self.tree.language)
    }

    pub fn tokens(self) -> impl Iterator<Item = &'t str> {
        tokens(self.text(), self.tree.language)
    }

    pub fn is_rust(self) -> bool {
        self.tree.language == Language::Rust
    }

    pub fn parent(self) -> Option<Self> {
        (self.id > 0).then(|| self.tree.node(self.entry().parent as usize))
    }

    pub fn is_in(self, kind: Kind) -> bool {
        self.parent().is_some_and(|parent| parent.is(kind))
    }

    /// Itself, then its ancestors.
    pub fn lineage(self) -> impl Iterator<Item = Self> {
        std::iter::successors(Some(self), |node| node.parent())
    }

    pub fn next_sibling(self) -> Option<Self> {
        let next = self.entry().past;
        (next < self.parent()?.entry().past).then(|| self.tree.node(next as usize))
    }

    pub fn later_siblings(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.next_sibling(), |node| node.next_sibling())
    }

    pub fn children(self) -> impl Iterator<Item = Self> {
        let first = (self.id + 1 < self.past()).then(|| self.tree.node(self.id + 1));
        std::iter::successors(first, |node| node.next_sibling())
    }

    pub fn child(self, role: Role) -> Option<Self> {
        self.children().find(|child| child.role() == role)
    }

    pub fn child_of_kind(self, kind: Kind) -> Option<Self> {
        self.children().find(|child| child.is(kind))
    }

    /// The id after its last descendant.
    pub fn past(self) -> usize {
        self.entry().past as usize
    }

    /// Itself and all below it, in source order.
    pub fn subtree(self) -> impl Iterator<Item = Self> {
        (self.id..self.past()).map(move |id| self.tree.node(id))
    }

    pub fn contains(self, other: Self) -> bool {
        (self.id..self.past()).contains(&other.id)
    }

    pub fn without_parens(self) -> Self {
        self.is(Kind::Paren)
            .then(|| self.child(Role::Value))
            .flatten()
            .map_or(self, Self::without_parens)
    }

    /// The expression of an expression statement; else itself.
    pub fn without_semicolon(self) -> Self {
        self.children()
            .next()
            .filter(|_| self.is(Kind::Statement))
            .unwrap_or(self)
    }

    /// The two sides of a binary operation or an assignment, and the operator between them.
    pub fn operation(self) -> Option<(Self, String, Self)> {
        let (left, right) = (self.child(Role::Left)?, self.child(Role::Right)?);
        let between = &self.tree.text[left.span().end..right.span().start];
        Some((left, tokens(between, self.tree.language).collect(), right))
    }

    /// What a block or a group of cases holds.
    pub fn statements(self) -> impl Iterator<Item = Self> {
        self.children()
            .filter(|child| !matches!(child.kind(), Kind::Attribute | Kind::CaseLabel))
    }

    /// Whether it stands in a list of statements, where more can be put beside it.
    pub fn is_listed(self) -> bool {
        (self.is_in(Kind::Block) || self.is_in(Kind::Group))
            && !matches!(self.kind(), Kind::Attribute | Kind::CaseLabel)
    }

    /// Whether it is the value of a Rust block.
    pub fn is_tail(self) -> bool {
        self.is_rust()
            && self.is_listed()
            && self.next_sibling().is_none()
            && !self.text().ends_with(';')
    }

    /// The Rust attributes that it begins with. The parser hangs them on the leftmost operand.
    pub fn attributes(self) -> impl Iterator<Item = Self> {
        let first = self
            .subtree()
            .take_while(move |node| node.span().start == self.span().start)
            .last();
        std::iter::successors(first, |node| node.next_sibling())
            .take_while(|node| node.is(Kind::Attribute))
    }

    pub fn name(self) -> Option<&'t str> {
        self.child(Role::Name).map(Self::text)
    }

    pub fn has_modifier(self, modifier: &str) -> bool {
        self.child_of_kind(Kind::Modifiers)
            .is_some_and(|modifiers| modifiers.tokens().any(|word| word == modifier))
    }

    /// The innermost function, closure, initialiser or type round it: what owns its locals.
    pub fn frame(self) -> Self {
        use Kind::{Closure, Const, Function, Initialiser, Members};
        let owns = |node: &Self| {
            matches!(
                node.kind(),
                Function | Closure | Initialiser | Members | Const
            )
        };
        self.lineage()
            .skip(1)
            .find(owns)
            .unwrap_or(self.tree.root())
    }

    /// The function, initialiser, field or other item that it belongs to.
    pub fn member(self) -> Self {
        let is_member = |node: &Self| {
            use Kind::{Class, File, Function, Members, Module};
            node.is(Function)
                || node
                    .parent()
                    .is_some_and(|up| matches!(up.kind(), Members | Class | Module | File))
        };
        self.lineage().find(is_member).unwrap_or(self.tree.root())
    }
}
