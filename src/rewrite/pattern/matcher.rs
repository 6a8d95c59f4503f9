//! Compares a pattern's tree with a source's, and binds the variables on the way.

use super::holes::Hole;
use crate::rewrite::values::{Bindings, Value};
use crate::syntax::{Kind, Node, Role, tokens};

/// Each method tells whether its part of the pattern matches.
pub(super) struct Matcher<'t> {
    pub bindings: Bindings<'t>,
    /// Whether `$A && $B` takes the first operand and all the rest.
    pub chains: bool,
}

impl<'t> Matcher<'t> {
    pub fn node(&mut self, pattern: Node<'_>, node: Node<'t>) -> bool {
        if let Some(hole) = Hole::of(pattern) {
            return self.bindings.bind(hole.name, Value::Node(node));
        }

        let pattern = pattern.without_parens();
        let node = node.without_parens();
        if let Some(hole) = Hole::of(pattern) {
            return self.bindings.bind(hole.name, Value::Node(node));
        }

        match pattern.kind() {
            Kind::Block if node.is(Kind::Block) => {
                self.list(pattern, node.children().collect(), node)
            }
            // A branch without braces is a block of one statement.
            Kind::Block if is_branch(node) => self.list(pattern, vec![node], node),
            Kind::If if node.is(Kind::Statement) => self.node(pattern, node.without_semicolon()),
            kind if kind != node.kind() => false,
            Kind::If => [Role::Guard, Role::Then, Role::Else]
                .into_iter()
                .all(|role| self.part_of_if(pattern.child(role), node.child(role))),
            Kind::And | Kind::Or if self.chains => self.chain(pattern, node),
            _ if pattern.role() == Role::Arguments => {
                self.list(pattern, node.children().collect(), node)
            }
            _ => self.parts(pattern, node),
        }
    }

    /// A branch that is all one variable also matches where the source has no `else`.
    fn part_of_if(&mut self, pattern: Option<Node<'_>>, node: Option<Node<'t>>) -> bool {
        let Some(pattern) = pattern else {
            return node.is_none();
        };
        match node {
            Some(node) => self.node(pattern, node),
            None => {
                sole_hole(pattern).is_some_and(|hole| self.bindings.bind(hole.name, Value::Absent))
            }
        }
    }

    fn chain(&mut self, pattern: Node<'_>, node: Node<'t>) -> bool {
        let holes: Vec<Hole<'_>> = pattern.children().filter_map(Hole::of).collect();
        let [first, rest] = holes[..] else {
            return false;
        };
        self.bindings
            .bind_chain(first.name, rest.name, node.operands(node.kind()))
    }

    /// The same children, with the same tokens between them.
    fn parts(&mut self, pattern: Node<'_>, node: Node<'t>) -> bool {
        let mut pattern_offset = pattern.span().start;
        let mut node_offset = node.span().start;
        let mut children = node.children();

        for part in pattern.children() {
            let Some(child) = children.next() else {
                return false;
            };
            let pattern_gap = tokens_between(pattern, pattern_offset, part.span().start);
            let node_gap = tokens_between(node, node_offset, child.span().start.max(node_offset));
            if !pattern_gap.eq(node_gap) || !self.node(part, child) {
                return false;
            }
            pattern_offset = part.span().end;
            node_offset = child.span().end;
        }

        if children.next().is_some() {
            return false;
        }
        let pattern_rest = tokens_between(pattern, pattern_offset, pattern.span().end);
        pattern_rest.eq(tokens_between(node, node_offset, node.span().end))
    }

    /// The statements or arguments of `holder`.
    fn list(&mut self, pattern: Node<'_>, nodes: Vec<Node<'t>>, holder: Node<'t>) -> bool {
        if let Some(hole) = sole_hole(pattern) {
            let run = Value::Run {
                nodes,
                whole: Some(holder),
            };
            return self.bindings.bind(hole.name, run);
        }
        let patterns: Vec<Node<'_>> = pattern.children().collect();
        self.row(&patterns, &nodes)
    }

    fn row(&mut self, patterns: &[Node<'_>], nodes: &[Node<'t>]) -> bool {
        let Some((&first, rest)) = patterns.split_first() else {
            return nodes.is_empty();
        };
        let Some(hole) = Hole::run(first) else {
            return !nodes.is_empty() && self.node(first, nodes[0]) && self.row(rest, &nodes[1..]);
        };

        // The last run takes what the other patterns leave. An earlier one takes as few as it can.
        let lengths = if rest.iter().any(|&later| Hole::run(later).is_some()) {
            0..=nodes.len()
        } else {
            let left_over = nodes.len().saturating_sub(rest.len());
            left_over..=left_over
        };
        for length in lengths {
            let before = self.bindings.clone();
            let run = Value::Run {
                nodes: nodes[..length].to_vec(),
                whole: None,
            };
            if self.bindings.bind(hole.name, run) && self.row(rest, &nodes[length..]) {
                return true;
            }
            self.bindings = before;
        }
        false
    }
}

fn is_branch(node: Node<'_>) -> bool {
    matches!(node.role(), Role::Then | Role::Else | Role::Body)
        && !node.is_in(Kind::Closure)
        && !node.is_in(Kind::Ternary)
}

/// The hole that makes up all of a branch.
fn sole_hole(branch: Node<'_>) -> Option<Hole<'_>> {
    if let Some(hole) = Hole::of(branch) {
        return Some(hole);
    }
    let first = branch.first_child()?;
    if !branch.is(Kind::Block) || first.next_sibling().is_some() {
        return None;
    }
    Hole::run(first)
}

/// The tokens between two offsets in the file of `node`.
fn tokens_between(node: Node<'_>, start: usize, end: usize) -> impl Iterator<Item = &str> {
    tokens(&node.tree.text[start..end], node.tree.language)
}
