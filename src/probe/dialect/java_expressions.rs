//! The places in Java where no statement can simply be put first.

use crate::edit::{Edit, Piece};
use crate::syntax::{Facts, Kind, Node, Role, one_line};

/// Methods whose lambda without parameters returns a value.
const TAKE_A_SUPPLIER: [&str; 9] = [
    "collect",
    "generate",
    "or",
    "orElseGet",
    "orElseThrow",
    "requireNonNullElseGet",
    "supplyAsync",
    "toCollection",
    "withInitial",
];

pub(super) fn is_bare_lambda_body(node: Node<'_>) -> bool {
    node.is_in(Kind::Closure) && node.role() == Role::Body && !node.is(Kind::Block)
}

/// How a lambda's bare body takes a probe. To become a block, it must be known whether it returns
/// a value.
#[derive(Clone, Copy)]
pub(super) enum LambdaBody<'t> {
    Returns,
    Void,
    /// The body stays an expression, and the probe rides on this operand of it.
    Rides(Node<'t>),
}

impl<'t> LambdaBody<'t> {
    pub fn of(body: Node<'t>, facts: &Facts) -> Option<Self> {
        if !matches!(body.kind(), Kind::Call | Kind::New | Kind::Assign) {
            return Some(Self::Returns);
        }
        let is_user =
            |outer: &Node<'_>| outer.role() != Role::Arguments && !outer.is(Kind::Declarator);
        let user = body.lineage().skip(2).find(is_user)?;
        if let Some(operand) = carrier(body) {
            return Some(Self::Rides(operand));
        }

        let expected = expected_type(user).unwrap_or_default();
        let goes_to_supplier = user.is(Kind::Call)
            && user
                .name()
                .is_some_and(|name| TAKE_A_SUPPLIER.contains(&name));
        if goes_to_supplier || expected.ends_with("Supplier") || expected.ends_with("Callable") {
            return Some(Self::Returns);
        }
        (expected == "Runnable" || calls_void_method(body, facts)).then_some(Self::Void)
    }
}

/// The type, without its arguments, that a declaration, a cast or a `return` asks for.
fn expected_type(user: Node<'_>) -> Option<&str> {
    let written = match user.kind() {
        Kind::New => return None,
        Kind::Return => user.frame().child(Role::Type)?,
        _ => user.child(Role::Type)?,
    };
    written.text().split('<').next()
}

fn calls_void_method(call: Node<'_>, facts: &Facts) -> bool {
    let Some(name) = call.name() else {
        return false;
    };
    call.child(Role::Receiver).is_none() && facts.types_named(name).eq(["void"])
}

/// An operand of a call or assignment, early in its evaluation, that a probe can ride on.
pub(super) fn carrier(node: Node<'_>) -> Option<Node<'_>> {
    let target = node.child(Role::Left).unwrap_or(node);
    let names_super = target.children().any(|part| part.text() == "super");
    if let Some(receiver) = target.child(Role::Receiver)
        && is_value(receiver)
        && !names_super
        && !node.is(Kind::ConstructorCall)
    {
        return Some(receiver);
    }
    let arguments = node
        .child(Role::Arguments)
        .into_iter()
        .flat_map(Node::children);
    let assigned = node
        .child(Role::Right)
        .filter(|value| !may_be_narrowed(node, *value));
    arguments
        .chain(assigned)
        .find(|operand| can_be_written_twice(*operand))
}

/// Whether a receiver is a value, and no type or package.
fn is_value(receiver: Node<'_>) -> bool {
    match receiver.kind() {
        Kind::Name => {
            receiver.resolve().is_some() || receiver.text().starts_with(char::is_lowercase)
        }
        Kind::Member => receiver
            .name()
            .is_some_and(|name| name.starts_with(char::is_lowercase)),
        _ => receiver.text() != "super",
    }
}

fn can_be_written_twice(operand: Node<'_>) -> bool {
    let is_typed_by_its_place = |part: Node<'_>| {
        matches!(
            part.kind(),
            Kind::Members | Kind::Closure | Kind::Switch | Kind::Binding
        )
    };
    !operand.text().contains(['\n', '\r'])
        && !operand.text().contains("::")
        && !operand.subtree().any(is_typed_by_its_place)
}

/// Only a constant number may be assigned to a narrower type, and with a probe it is no constant.
fn may_be_narrowed(assignment: Node<'_>, value: Node<'_>) -> bool {
    let is_number = !matches!(value.text(), "true" | "false") && !value.text().ends_with('"');
    let is_plain = assignment
        .operation()
        .is_some_and(|(_, operator, _)| operator == "=");
    is_number && is_plain && Facts::default().is_constant(value)
}

/// Has `probe`, a boolean expression, evaluated just before a [`carrier`], whose type stays as it
/// is.
pub(super) fn ride(operand: Node<'_>, probe: &str, runtime: &str) -> Edit {
    let span = operand.span();
    if operand.role() == Role::Receiver {
        return Edit::around(span, format!("{runtime}second({probe}, "), ")");
    }
    let pieces = vec![
        Piece::scaffolding(format!("({probe} ? (")),
        Piece::Copy(span),
        Piece::scaffolding(") : ("),
        Piece::Copy(span),
        Piece::scaffolding("))"),
    ];
    Edit::new(span, pieces)
}

/// The test of an `instanceof` that binds names, as a lambda that binds none of them.
pub(super) fn test_alone(test: Node<'_>) -> Option<String> {
    let pattern = match test.child(Role::Pattern) {
        Some(pattern) => with_other_bindings(pattern),
        None => {
            test.child_of_kind(Kind::Binding)?;
            test.child(Role::Right)?.one_line()
        }
    };
    Some(format!("__fcp -> __fcp instanceof {pattern}"))
}

fn with_other_bindings(pattern: Node<'_>) -> String {
    let source = &pattern.tree.text;
    let mut text = String::new();
    let mut copied_to = pattern.span().start;
    for binding in pattern.subtree().filter(|node| node.is(Kind::Binding)) {
        text += &source[copied_to..binding.span().start];
        text += "__fcp_";
        copied_to = binding.span().start;
    }
    text += &source[copied_to..pattern.span().end];
    one_line(&text, pattern.tree.language)
}
