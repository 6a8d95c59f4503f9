//! Whether code does anything but compute a value, and where the value of a condition goes.

use crate::syntax::{Kind, Node, Role};

/// Methods that by every convention only read.
const READING_METHODS: &str = "getClass isEmpty is_empty is_none is_some len length size";
/// A chain of more operators than this isn't followed.
const MOST_CONNECTIVES: usize = 100;

/// Whether evaluating `code` changes nothing and goes nowhere else.
pub(super) fn only_reads(code: Node<'_>) -> bool {
    code.subtree().all(|node| match node.kind() {
        Kind::Call => node.has_name_among(READING_METHODS) && node.arguments().next().is_none(),
        Kind::Assign | Kind::Macro | Kind::New | Kind::Closure | Kind::Question => false,
        Kind::Return | Kind::Throw | Kind::Break | Kind::Continue | Kind::Yield => false,
        // A macro's variable may stand for any code.
        Kind::Metavariable => false,
        _ => !node.is_loop(),
    })
}

/// The whole boolean expression that `operand` is a condition of.
pub(super) fn expression_of(operand: Node<'_>) -> Node<'_> {
    let is_connective =
        |it: &Node<'_>| matches!(it.kind(), Kind::And | Kind::Or | Kind::Not | Kind::Paren);
    let connectives = operand.ancestors().take_while(is_connective);
    connectives.take(MOST_CONNECTIVES).last().unwrap_or(operand)
}

/// The branch that surely runs once `operand` has this value.
pub(in crate::cases) fn branch_after(operand: Node<'_>, mut value: bool) -> Option<Node<'_>> {
    if operand.is(Kind::Let) {
        return operand.child(Role::Else).filter(|_| !value);
    }
    for node in operand.lineage().take(MOST_CONNECTIVES) {
        let parent = node.parent()?;
        match parent.kind() {
            Kind::Paren => {}
            Kind::Not => value = !value,
            Kind::And if !value || node.role() == Role::Right => {}
            Kind::Or if value || node.role() == Role::Right => {}
            _ if node.role() != Role::Guard => return None,
            Kind::If | Kind::Ternary if value => return parent.child(Role::Then),
            Kind::If | Kind::Ternary => {
                return parent.child(Role::Else).or_else(|| rest_after(parent));
            }
            Kind::Arm if value => return parent.child(Role::Body),
            _ => return None,
        }
    }
    None
}

/// The statement that follows an `if` in its block.
pub(super) fn rest_after(choice: Node<'_>) -> Option<Node<'_>> {
    let mut statement = choice;
    while statement.role() == Role::Else || statement.is_in(Kind::Statement) {
        statement = statement.parent()?;
    }
    statement.next_sibling().filter(|next| next.is_listed())
}

/// What `code` comes to without its braces, its parentheses and its semicolon.
pub(in crate::cases) fn unwrapped(code: Node<'_>) -> Node<'_> {
    let mut node = code;
    loop {
        let mut parts = node.children();
        match (node.kind(), parts.next(), parts.next()) {
            (Kind::Block | Kind::MarkedBlock | Kind::Statement | Kind::Paren, Some(only), None) => {
                node = only;
            }
            _ => return node,
        }
    }
}
