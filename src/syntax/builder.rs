//! Collects the nodes of a tree while a parser's own tree is walked.

use super::kinds::{Kind, Role};
use super::span::Span;
use crate::ids::NodeId;

/// One node as it is stored. Its index in the tree's list is its id.
#[derive(Clone, Copy)]
pub(super) struct StoredNode {
    pub kind: Kind,
    pub role: Role,
    pub start: u32,
    pub end: u32,
    pub parent: u32,
    /// The id after that of its last descendant.
    pub past: u32,
}

impl StoredNode {
    pub fn span(&self) -> Span {
        Span::new(self.start as usize, self.end as usize)
    }
}

/// Takes nodes in source order: open one, add its children, close it.
#[derive(Default)]
pub(super) struct TreeBuilder {
    entries: Vec<StoredNode>,
    /// The ids of the open nodes, from the root.
    open: Vec<u32>,
}

impl TreeBuilder {
    /// The id that the next node will get.
    pub fn next_id(&self) -> NodeId {
        NodeId(self.entries.len())
    }

    /// The id of the innermost open node.
    pub fn open_id(&self) -> NodeId {
        NodeId(self.open.last().map_or(0, |&id| id as usize))
    }

    /// Begins a child of the open node. Its span is empty until something is included.
    pub fn open(&mut self, kind: Kind, role: Role) {
        let parent = self.open_id().0 as u32;
        self.open.push(self.entries.len() as u32);
        self.entries.push(StoredNode {
            kind,
            role,
            start: u32::MAX,
            end: 0,
            parent,
            past: 0,
        });
    }

    /// Opens the last child again if it is a group that has only labels. Tells whether it did.
    pub fn reopen_group_of_labels(&mut self) -> bool {
        let mut id = self.entries.len() - 1;
        while id > 0 {
            let entry = self.entries[id];
            let grandparent = self.entries[entry.parent as usize].parent;
            if entry.kind == Kind::CaseLabel && grandparent as usize == self.open_id().0 {
                self.open.push(entry.parent);
                return true;
            }
            id = entry.parent as usize;
        }
        false
    }

    /// Widens the open node over `span`.
    pub fn include(&mut self, span: Span) {
        if let Some(&id) = self.open.last() {
            let entry = &mut self.entries[id as usize];
            entry.start = entry.start.min(span.start as u32);
            entry.end = entry.end.max(span.end as u32);
        }
    }

    /// The span of the open node so far.
    pub fn open_span(&self) -> Span {
        self.entries[self.open_id()].span()
    }

    /// Ends the open node, and widens its parent over it.
    pub fn close(&mut self) {
        if let Some(id) = self.open.pop() {
            self.entries[id as usize].past = self.entries.len() as u32;
            self.include(self.entries[id as usize].span());
        }
    }

    /// The nodes, with the root widened over the whole text.
    pub fn finish(mut self, text_length: usize) -> Vec<StoredNode> {
        self.entries[0].start = 0;
        self.entries[0].end = text_length as u32;
        self.entries
    }
}
