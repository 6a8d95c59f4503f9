//! One file, as written or as a rule rewrote it, turned into elements that speak of the user's own
//! lines.

use super::element_slots::ElementSlots;
use super::inventory::{Inventory, owner_of};
use super::paths::Paths;
use crate::coverage::{Elements, Guard, Place, Point, Vector};
use crate::rewrite::Rewritten;
use crate::source::{place, place_of_head};
use crate::syntax::{Kind, Node, Regions, Role, Span, Tree};

/// A tree, and what is counted in it.
#[derive(Clone, Copy)]
pub(crate) struct CountedTree<'t> {
    pub tree: &'t Tree,
    pub inventory: &'t Inventory,
}

impl<'t> CountedTree<'t> {
    /// The statements, guards and arms that begin within `span`.
    pub fn elements_from(self, span: Span) -> impl Iterator<Item = Node<'t>> {
        let Self { tree, inventory } = self;
        [&inventory.statements, &inventory.guards, &inventory.arms]
            .into_iter()
            .flat_map(move |ids| {
                let first = ids.partition_point(|&id| tree.node(id).span().start < span.start);
                let begun = ids[first..].iter().map(|&id| tree.node(id));
                begun.take_while(move |node| node.span().start < span.end)
            })
    }
}

/// The user's file beside one version of it, which may be that file itself.
#[derive(Clone, Copy)]
pub(crate) struct Versions<'t> {
    pub original: CountedTree<'t>,
    pub variant: CountedTree<'t>,
    pub rewritten: &'t Rewritten,
}

pub(crate) struct Counted<'t> {
    pub elements: Elements,
    /// Beside the guards of `elements`.
    pub guard_nodes: Vec<Node<'t>>,
}

impl<'t> Versions<'t> {
    /// The elements of the variant, but for those in what the build left `disabled`.
    pub fn count(&self, disabled: &Regions, slots: &ElementSlots) -> Counted<'t> {
        let inventory = self.variant.inventory;
        let compiled = |ids: &[_]| -> Vec<Node<'t>> {
            let nodes = ids.iter().map(|&id| self.variant.tree.node(id));
            nodes
                .filter(|node| !disabled.hold(self.origin_of(*node)))
                .collect()
        };
        let point = |node: Node<'_>| Point {
            place: self.point_place(node),
            slots: slots.point(node.id),
        };
        let guard_nodes = compiled(&inventory.guards);
        let elements = Elements {
            statements: compiled(&inventory.statements)
                .into_iter()
                .map(point)
                .collect(),
            guards: guard_nodes
                .iter()
                .map(|&node| self.guard(node, slots))
                .collect(),
            arms: compiled(&inventory.arms).into_iter().map(point).collect(),
        };
        Counted {
            elements,
            guard_nodes,
        }
    }

    /// The offset in the user's file that a node of the variant comes from.
    pub fn origin_of(&self, node: Node<'_>) -> usize {
        self.rewritten.origin_of(node.span().start)
    }

    /// The user's statement or arm that one of the variant is, or was made from.
    pub fn original_point(&self, point: Node<'_>) -> Option<Node<'t>> {
        let is_arm = |node: &Node<'_>| matches!(node.kind(), Kind::Arm | Kind::Group);
        let origin = self.origin_of(point);
        if is_arm(&point) {
            self.original.tree.node_at(origin).lineage().find(is_arm)
        } else {
            self.original
                .inventory
                .statement_at(self.original.tree, origin)
        }
    }

    fn point_place(&self, point: Node<'_>) -> Place {
        match self.original_point(point) {
            Some(original) => place_of_head(original),
            None => place(self.original.tree, Span::at(self.origin_of(point))),
        }
    }

    fn guard(&self, node: Node<'_>, slots: &ElementSlots) -> Guard {
        let whole = self.guard_place(node);
        let conditions = node.conditions().into_iter();
        let conditions =
            conditions.map(|condition| self.condition_place(condition.node).unwrap_or(whole));
        let mut vectors = Vec::new();
        for step in Paths::of(node)
            .map(|paths| paths.steps())
            .unwrap_or_default()
        {
            if let Some(outcome) = step.outcome {
                vectors.push(Vector {
                    evaluated: step.evaluated,
                    values: step.values,
                    outcome,
                    slots: slots.vector(node.id, &step),
                });
            }
        }
        Guard {
            place: whole,
            conditions: conditions.collect(),
            vectors,
        }
    }

    /// The place of the user's expression that a condition is a copy of, if it is one.
    fn condition_place(&self, condition: Node<'_>) -> Option<Place> {
        let tree = self.original.tree;
        let span = self.rewritten.copied_from(condition.span())?;
        let is_one_node = tree
            .node_at(span.start)
            .lineage()
            .any(|node| node.span() == span);
        (is_one_node && !condition.is(Kind::Let)).then(|| place(tree, span))
    }

    /// The place of the user's guard that this one is, or was made from.
    fn guard_place(&self, guard: Node<'_>) -> Place {
        let tree = self.original.tree;
        let start = self.origin_of(owner_of(guard));
        let begins_there = |node: &Node<'_>| node.span().start == start && node.parent().is_some();
        let candidates: Vec<Node<'_>> = tree
            .node_at(start)
            .lineage()
            .take_while(begins_there)
            .collect();
        if let Some(original) = candidates.iter().find_map(|node| node.child(Role::Guard)) {
            return place(tree, original.span());
        }
        match candidates.last() {
            Some(largest) => place_of_head(*largest),
            None => place(tree, Span::at(start)),
        }
    }
}
