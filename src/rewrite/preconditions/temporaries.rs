//! Rust's temporaries, whose destructors show when they are dropped.

use crate::syntax::{Facts, Kind, Node, Role, is_among};

/// Methods of the standard library whose results have no destructor, or are consumed by the next call.
const HARMLESS: &str = "and_then as_bytes as_mut as_mut_ptr as_ptr as_ref as_slice as_str bytes chars checked_add \
    checked_mul checked_sub cloned cmp copied enumerate filter first get iter last len map map_err max min ok ok_or rev \
    to_owned to_string trim zip";

/// Whether a `let` that doesn't match leaves nothing to drop.
pub(super) fn holds_nothing(guard: Node<'_>, facts: &Facts) -> bool {
    let (Some(pattern), Some(value)) = (guard.child(Role::Pattern), guard.child(Role::Value))
    else {
        return false;
    };
    let is_option = pattern.tokens().next() == Some("Some")
        && pattern
            .subtree()
            .skip(1)
            .filter(|inner| inner.is(Kind::Pattern))
            .all(|inner| {
                inner.child(Role::Name).is_some() || inner.text().starts_with(['(', '&', '_'])
            });
    !value
        .subtree()
        .skip(usize::from(is_option))
        .any(|node| is_temporary(node, facts))
}

/// Whether it is a value that lives to the end of its statement, and may have a destructor.
fn is_temporary(node: Node<'_>, facts: &Facts) -> bool {
    let is_plain = |returned: &str| {
        facts.is_primitive(returned)
            || returned.starts_with('&')
            || returned.starts_with("Option<&")
    };
    let is_value = match node.kind() {
        Kind::Call => !node
            .name()
            .is_some_and(|name| is_among(name, HARMLESS) && facts.types_named(name).all(is_plain)),
        Kind::Macro if node.tokens().skip(3).any(|word| word == "(") => return true,
        Kind::Macro => node.name() == Some("vec"),
        // An array or a tuple.
        Kind::Other => {
            node.text().starts_with(['[', '('])
                && !node.children().all(|part| part.is(Kind::Literal))
        }
        // A unit struct or a constant.
        Kind::Name => node.role() == Role::Receiver && node.text().starts_with(char::is_uppercase),
        kind => kind == Kind::New,
    };
    let passes_on = |outer: &Node<'_>| {
        outer.is(Kind::Paren) || outer.is(Kind::Other) && outer.text().ends_with('?')
    };
    let operand = node
        .lineage()
        .skip(1)
        .take_while(passes_on)
        .last()
        .unwrap_or(node);
    let is_borrowed = operand.parent().is_some_and(|user| match user.kind() {
        Kind::Borrow | Kind::Unary => !user.text().starts_with('-'),
        Kind::Switch | Kind::LetTest => operand.role() == Role::Value,
        Kind::Binary => user
            .operation()
            .is_some_and(|(_, operator, _)| is_among(&operator, "== != < > <= >=")),
        Kind::Call => {
            operand.role() == Role::Receiver
                && !user
                    .name()
                    .is_some_and(|name| is_among(name, "and_then into map map_err ok ok_or unwrap"))
        }
        _ => operand.role() == Role::Receiver,
    });
    is_value && is_borrowed
}

/// Whether a Rust expression makes a value that outlives it.
pub(super) fn leaves_temporaries(expression: Node<'_>, facts: &Facts) -> bool {
    let outlives = |node: &Node<'_>| {
        let ends_it = |outer: Node<'_>| {
            outer.role() == Role::Guard && !outer.is(Kind::LetTest)
                || matches!(outer.role(), Role::Then | Role::Else | Role::Body)
                    && !outer.is_in(Kind::MarkedBlock)
                || outer.is_in(Kind::And)
                || outer.is_in(Kind::Or)
        };
        !node
            .lineage()
            .take_while(|outer| *outer != expression)
            .any(ends_it)
    };
    expression.is_rust()
        && expression
            .subtree()
            .filter(|node| is_temporary(*node, facts))
            .any(|node| outlives(&node))
}
