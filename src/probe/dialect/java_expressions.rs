//! The places in Java where no statement can simply be put first.

use crate::edit::{Edit, Piece};
use crate::syntax::{Facts, Kind, Node, Role, one_line};

pub(super) fn is_bare_lambda_body(node: Node<'_>) -> bool {
    node.is_in(Kind::Closure) && node.role() == Role::Body && !node.is(Kind::Block)
}

/// How a lambda's bare body takes a probe.
///
/// A call, a `new` or an assignment suits both a target that wants a value and one that doesn't,
/// and the compiler chooses among overloads by that. So it becomes a block only where it surely
/// gives no value to its target.
#[derive(Clone, Copy)]
pub(super) enum LambdaBody<'t> {
    /// It becomes a block that returns it.
    Returns,
    /// It becomes a block that returns nothing.
    Void,
    /// It stays an expression, and the probe rides on this operand of it.
    Rides(Node<'t>),
    /// It passes through a call of the runtime, which keeps its type. The compiler rejects that for
    /// a `void` method, and [`learn_void_call`] then makes it [`Self::Void`].
    Passes,
}

impl<'t> LambdaBody<'t> {
    pub fn of(body: Node<'t>, facts: &Facts) -> Self {
        if !matches!(body.kind(), Kind::Call | Kind::New | Kind::Assign) {
            return Self::Returns;
        }
        if let Some(operand) = carrier(body) {
            return Self::Rides(operand);
        }
        let is_user =
            |outer: &Node<'_>| outer.role() != Role::Arguments && !outer.is(Kind::Declarator);
        let user = body.lineage().skip(2).find(is_user);
        if user.and_then(expected_type) == Some("Runnable") || facts.is_void_call(body) {
            Self::Void
        } else {
            Self::Passes
        }
    }
}

/// Takes javac's error at `node` for the news that a lambda calls a `void` method, if it can mean
/// that. Tells whether it did.
pub(crate) fn learn_void_call(node: Node<'_>, message: &str, facts: &mut Facts) -> bool {
    let Some(body) = node.lineage().find(|outer| is_bare_lambda_body(*outer)) else {
        return false;
    };
    // The keyword stands in the message in every language that javac speaks.
    let is_void = message.contains("void")
        && body.is(Kind::Call)
        && matches!(LambdaBody::of(body, facts), LambdaBody::Passes);
    if is_void {
        facts.add_void_call(body);
    }
    is_void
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

/// The receiver or an argument of a call, early in its evaluation, that a probe can ride on.
pub(super) fn carrier(node: Node<'_>) -> Option<Node<'_>> {
    let names_super = node.children().any(|part| part.text() == "super");
    if let Some(receiver) = node.child(Role::Receiver)
        && is_value(receiver)
        && !names_super
        && !node.is(Kind::ConstructorCall)
    {
        return Some(receiver);
    }
    let mut arguments = node.child(Role::Arguments)?.children();
    arguments.find(|operand| can_be_written_twice(*operand))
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

/// Has `probe`, a boolean expression, evaluated just before a [`carrier`], whose type stays as it
/// is.
pub(super) fn ride(operand: Node<'_>, probe: &str, runtime: &str) -> Edit {
    let span = operand.span();
    if operand.role() == Role::Receiver {
        return pass_through(operand, probe, runtime);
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

/// Has `probe` evaluated just before an expression that has a value.
pub(super) fn pass_through(value: Node<'_>, probe: &str, runtime: &str) -> Edit {
    Edit::around(value.span(), format!("{runtime}second({probe}, "), ")")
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
