//! One place in a variant where a site's new code stands, and which of its parts are the user's.

use super::derivation::Underivable;
use crate::edit::{Origins, Replacement, WrittenPiece};
use crate::ids::CopyId;
use crate::probe::{Versions, owner_of};
use crate::rewrite::FoundSite;
use crate::syntax::{Node, Role, Span};

#[derive(Clone, Copy)]
pub(super) struct WrittenSite<'w> {
    pub versions: Versions<'w>,
    pub site: &'w FoundSite,
    pub replacement: &'w Replacement,
}

/// The number of the context that stands for a copy, as the runtimes' `context` counts them.
pub(super) fn context_number(origins: &Origins, innermost: Option<CopyId>) -> u32 {
    let mut number = 0;
    let mut inner_contexts = 1;
    for copy in origins.copies(innermost) {
        number += copy.index * inner_contexts;
        inner_contexts *= copy.count;
    }
    number as u32
}

impl<'w> WrittenSite<'w> {
    pub fn refuse(&self, reason: &'static str) -> Underivable {
        Underivable {
            offset: self.site.origin.start,
            reason,
        }
    }

    /// The first node of the site in the user's file.
    pub fn original(&self) -> Node<'w> {
        self.versions.original.tree.node(self.site.node)
    }

    pub fn context(&self) -> u32 {
        context_number(&self.versions.rewritten.steps[0], self.replacement.copy)
    }

    /// The outermost nodes of the new code, in order.
    pub fn roots(&self) -> Vec<Node<'w>> {
        let output = self.replacement.output;
        let is_inside = |node: &Node<'_>| output.covers(node.span()) && node.parent().is_some();
        let innermost = self.versions.variant.tree.node_at(output.start);
        let Some(first) = innermost.lineage().take_while(is_inside).last() else {
            return Vec::new();
        };
        std::iter::once(first)
            .chain(first.later_siblings().take_while(is_inside))
            .collect()
    }

    /// The copy of the user's statements in which `node` begins, if it begins in one.
    pub fn copied_statements(&self, node: Node<'_>) -> Option<&'w WrittenPiece> {
        let piece = self.replacement.piece_at(node.span().start)?;
        self.is_statements(piece.copy_of?).then_some(piece)
    }

    /// The user's expression whose copy holds all of `node`, if there is one.
    pub fn copied_operand(&self, node: Node<'_>) -> Option<Span> {
        let piece = self.replacement.piece_at(node.span().start)?;
        piece
            .copy_of
            .filter(|&source| piece.output.covers(node.span()) && !self.is_statements(source))
    }

    pub fn is_statements(&self, source: Span) -> bool {
        self.site.rewrite.statement_starts.contains(&source.start)
    }

    /// Each span of the user's file whose copies have elements, once.
    pub fn copied_spans_with_elements(&self) -> Vec<Span> {
        let pieces = self
            .replacement
            .pieces
            .iter()
            .filter(|piece| self.has_elements(piece));
        let mut spans: Vec<Span> = pieces.filter_map(|piece| piece.copy_of).collect();
        spans.sort();
        spans.dedup();
        spans
    }

    /// Whether a copy holds a statement, guard or arm of the user's.
    pub fn has_elements(&self, piece: &WrittenPiece) -> bool {
        let Some(source) = piece.copy_of else {
            return false;
        };
        let mut elements = self.versions.variant.elements_from(piece.output);
        if self.is_statements(source) {
            return elements.next().is_some();
        }
        // The rule's own statement or guard may begin with an operand too.
        let is_guard = |node: Node<'_>| node.role() == Role::Guard;
        elements.any(|node| {
            piece
                .output
                .covers(if is_guard(node) { owner_of(node) } else { node }.span())
        })
    }

    /// The statements, guards and arms that the rule itself wrote here.
    pub fn own_elements(&self) -> Vec<Node<'w>> {
        let mut elements = Vec::new();
        let mut waiting = self.roots();
        while let Some(node) = waiting.pop() {
            if self.copied_statements(node).is_some() {
                continue;
            }
            // A guard that the rule wrote may be no more than a copy of the user's condition.
            if self.versions.variant.inventory.counts(node) {
                elements.push(node);
            }
            if self.copied_operand(node).is_none() {
                waiting.extend(node.children());
            }
        }
        elements
    }
}
