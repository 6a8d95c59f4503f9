//! A boolean expression as its conditions, and the order in which short-circuiting visits them.

use super::kinds::{Kind, Role};
use super::tree::Node;

/// Where evaluation goes after a condition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Next {
    /// To the condition with this index.
    Condition(usize),
    /// Nowhere: the guard has this value.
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
    /// The smallest expression round it that surely is a boolean, and whether that is its
    /// negation. An overloaded `!` may be what makes a boolean of a reference or a user's type.
    pub fn boolean(self) -> (Node<'t>, bool) {
        let mut boolean = self.node;
        let mut negated = false;
        if self.node.syntax().has_operator_overloading() {
            for outer in self.node.ancestors() {
                match outer.kind() {
                    Kind::Not => {
                        boolean = outer;
                        negated = !negated;
                    }
                    Kind::Paren => {}
                    _ => break,
                }
            }
        }
        (boolean, negated)
    }
}

impl<'t> Node<'t> {
    /// The conditions of this guard, in source order.
    pub fn conditions(self) -> Vec<Condition<'t>> {
        let mut conditions = Vec::new();
        link(
            self,
            Next::Outcome(false),
            Next::Outcome(true),
            &mut conditions,
        );

        // They were found and numbered from right to left.
        conditions.reverse();
        let last = conditions.len() - 1;
        for condition in &mut conditions {
            for next in &mut condition.next {
                if let Next::Condition(index) = next {
                    *index = last - *index;
                }
            }
        }
        conditions
    }

    /// The operands of a chain of `&&` or of `||`, through parentheses.
    pub fn operands(self, operator: Kind) -> Vec<Self> {
        let mut operands = Vec::new();
        let mut pending = vec![self];
        while let Some(node) = pending.pop() {
            let inner = node.without_parens();
            if inner.is(operator) {
                pending.extend(inner.child(Role::Right));
                pending.extend(inner.child(Role::Left));
            } else {
                operands.push(node);
            }
        }
        operands
    }

    /// Whether this guard is a `let`, or a chain of `&&` with one in it.
    pub fn has_let(self) -> bool {
        let operands = self.operands(Kind::And);
        operands.iter().any(|operand| operand.is(Kind::LetTest))
    }

    /// The guard that this node is a condition of.
    pub fn guard_of_condition(self) -> Option<Self> {
        let top = self
            .ancestors()
            .take_while(|outer| {
                matches!(outer.kind(), Kind::And | Kind::Or | Kind::Not | Kind::Paren)
            })
            .last()
            .unwrap_or(self);
        (top.role() == Role::Guard).then_some(top)
    }
}

/// Adds the conditions of `node` from right to left, so that the successors of each are known when
/// it is added. Gives the one that is evaluated first.
fn link<'t>(node: Node<'t>, if_false: Next, if_true: Next, found: &mut Vec<Condition<'t>>) -> Next {
    if let Some(inner) = node.child(Role::Value) {
        match node.kind() {
            Kind::Paren => return link(inner, if_false, if_true, found),
            Kind::Not => return link(inner, if_true, if_false, found),
            _ => {}
        }
    }

    if matches!(node.kind(), Kind::And | Kind::Or)
        && let Some(left) = node.child(Role::Left)
        && let Some(right) = node.child(Role::Right)
    {
        let start_of_right = link(right, if_false, if_true, found);
        if node.is(Kind::And) {
            return link(left, if_false, start_of_right, found);
        }
        return link(left, start_of_right, if_true, found);
    }

    let next = [if_false, if_true];
    found.push(Condition { node, next });
    Next::Condition(found.len() - 1)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::testing::{first, rust};

    #[test]
    fn conditions_follow_short_circuits_and_negation() {
        let tree = rust("fn f() { if a && !b || c {} }");
        let conditions = first(&tree, Kind::Or).conditions();

        let next: Vec<[Next; 2]> = conditions.iter().map(|condition| condition.next).collect();
        let expected = [
            [Next::Condition(2), Next::Condition(1)],
            [Next::Outcome(true), Next::Condition(2)],
            [Next::Outcome(false), Next::Outcome(true)],
        ];
        assert_eq!(next, expected);
    }
}
