//! A boolean expression as its conditions, and the order in which short-circuiting visits them.

use super::{Kind, Node, Role};

/// Where evaluation goes after a condition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Next {
    Condition(usize),
    Outcome(bool),
}

/// What is left of a guard after splitting it at `&&`, `||`, `!` and parentheses.
#[derive(Clone, Copy)]
pub(crate) struct Condition<'t> {
    pub node: Node<'t>,
    /// After it is false, and after it is true.
    pub next: [Next; 2],
}

impl<'t> Condition<'t> {
    /// The smallest expression round it that is surely a `bool`, and whether that is its negation. In Rust, `!`
    /// may be what makes a `bool` of a reference or of a user's type.
    pub fn boolean(self) -> (Node<'t>, bool) {
        let mut found = (self.node, false);
        if self.node.is_rust() {
            for outer in self
                .node
                .lineage()
                .skip(1)
                .take_while(|outer| matches!(outer.kind(), Kind::Not | Kind::Paren))
            {
                found = if outer.is(Kind::Not) {
                    (outer, !found.1)
                } else {
                    found
                };
            }
        }
        found
    }
}

impl<'t> Node<'t> {
    /// The conditions of this guard, in source order.
    pub fn conditions(self) -> Vec<Condition<'t>> {
        let mut reversed = Vec::new();
        link(
            self,
            [Next::Outcome(false), Next::Outcome(true)],
            &mut reversed,
        );
        let last = reversed.len() - 1;
        let forwards = |next: Next| {
            if let Next::Condition(index) = next {
                Next::Condition(last - index)
            } else {
                next
            }
        };
        reversed
            .into_iter()
            .rev()
            .map(|condition| Condition {
                next: condition.next.map(forwards),
                ..condition
            })
            .collect()
    }

    /// The operands of a chain of `&&` or of `||`, through parentheses.
    pub fn operands(self, operator: Kind) -> Vec<Self> {
        let (mut operands, mut pending) = (Vec::new(), vec![self]);
        while let Some(node) = pending.pop() {
            match node.without_parens() {
                inner if inner.is(operator) => pending.extend(
                    [Role::Right, Role::Left]
                        .map(|side| inner.child(side))
                        .into_iter()
                        .flatten(),
                ),
                _ => operands.push(node),
            }
        }
        operands
    }

    /// The guard that this node is a condition of.
    pub fn guard_of_condition(self) -> Option<Self> {
        let splits =
            |node: &Self| matches!(node.kind(), Kind::And | Kind::Or | Kind::Not | Kind::Paren);
        let top = self
            .lineage()
            .skip(1)
            .take_while(splits)
            .last()
            .unwrap_or(self);
        (top.role() == Role::Guard).then_some(top)
    }
}

/// Adds the conditions of `node` from right to left, so that each one's successors are known. Gives the first.
fn link<'t>(node: Node<'t>, next: [Next; 2], reversed: &mut Vec<Condition<'t>>) -> Next {
    match (
        node.kind(),
        node.child(Role::Value),
        node.child(Role::Left).zip(node.child(Role::Right)),
    ) {
        (Kind::Paren, Some(inner), _) => link(inner, next, reversed),
        (Kind::Not, Some(inner), _) => link(inner, [next[1], next[0]], reversed),
        (Kind::And, _, Some((left, right))) => {
            link(left, [next[0], link(right, next, reversed)], reversed)
        }
        (Kind::Or, _, Some((left, right))) => {
            link(left, [link(right, next, reversed), next[1]], reversed)
        }
        _ => {
            reversed.push(Condition { node, next });
            Next::Condition(reversed.len() - 1)
        }
    }
}
