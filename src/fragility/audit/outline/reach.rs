//! Which code a condition can keep from running.

use crate::syntax::{Kind, Node, Role, Span};

/// From the end of `condition`, which is an operand, an arm's pattern or a `?`.
pub(super) fn reach_of(condition: Node) -> Span {
    let to = |end: usize| Span::new(condition.span().end.min(end), end);
    if condition.is(Kind::Question) {
        return to(usize::MAX);
    }
    if condition.is(Kind::Let) {
        let value = condition.child(Role::Value).unwrap_or(condition);
        return Span::new(value.span().end, usize::MAX);
    }

    let mut end = condition.span().end;
    for node in condition.lineage() {
        if let Some(branching) = branching_decided_by(node) {
            return to(if may_jump(branching) {
                usize::MAX
            } else {
                branching.span().end
            });
        }
        match node.parent() {
            Some(outer) if matches!(outer.kind(), Kind::And | Kind::Or) => end = outer.span().end,
            Some(outer) if passes_value_on(outer) => {}
            _ => break,
        }
    }
    to(end)
}

/// The `if`, loop or `match` of which `node` is the guard or an arm.
fn branching_decided_by(node: Node<'_>) -> Option<Node<'_>> {
    if matches!(node.kind(), Kind::Arm | Kind::Group) {
        return node.parent();
    }
    let owner = node.parent().filter(|_| node.role() == Role::Guard)?;
    if matches!(owner.kind(), Kind::Arm | Kind::CaseLabel) {
        return owner.ancestors().find(|outer| outer.is(Kind::Switch));
    }
    Some(owner)
}

/// A macro call may be a `panic!` or a `bail!`.
fn may_jump(branching: Node) -> bool {
    use Kind::{Break, Continue, Macro, Question, Return, Throw};
    (branching.subtree()).any(|node| {
        matches!(
            node.kind(),
            Break | Continue | Macro | Question | Return | Throw
        )
    })
}

/// Whether what is directly inside it has a say in the same branching as itself.
fn passes_value_on(node: Node) -> bool {
    use Kind::{Arm, Binary, CaseLabel, Group, Not, Paren};
    node.is_pattern() || matches!(node.kind(), Arm | Binary | CaseLabel | Group | Not | Paren)
}
