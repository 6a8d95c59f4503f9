//! Rust's temporaries, whose destructors show when they are dropped.

use super::type_names::is_primitive_name;
use crate::syntax::facts::Facts;
use crate::syntax::kinds::{Kind, Role};
use crate::syntax::tree::Node;
use crate::syntax::words::is_among;

/// Standard methods whose results have no destructor, or are consumed by the next call.
const HARMLESS_METHODS: &str = "and_then as_bytes as_mut as_mut_ptr as_ptr as_ref as_slice as_str \
    bytes chars checked_add checked_mul checked_sub cloned cmp copied enumerate filter first get \
    iter last len map map_err max min ok ok_or rev to_owned to_string trim zip";
/// Standard methods that take their receiver by value.
const CONSUMING_METHODS: &str = "and_then into map map_err ok ok_or unwrap";

/// Whether `expression` makes a value that outlives it.
pub(super) fn leaves_temporaries(expression: Node<'_>, facts: &Facts) -> bool {
    expression
        .subtree()
        .filter(|&node| is_temporary(node, facts))
        .any(|temporary| {
            let mut inside = temporary.lineage().take_while(|&outer| outer != expression);
            !inside.any(drops_its_temporaries)
        })
}

/// Whether a `let` guard that doesn't match leaves nothing to drop.
pub(super) fn holds_nothing(guard: Node<'_>, facts: &Facts) -> bool {
    let Some(pattern) = guard.child(Role::Pattern) else {
        return false;
    };
    let Some(value) = guard.child(Role::Value) else {
        return false;
    };

    let mut temporaries = value.subtree().filter(|&node| is_temporary(node, facts));
    if fails_only_on_none(pattern) {
        // The value itself is then `None`, which has no destructor.
        return temporaries.all(|temporary| temporary == value);
    }
    temporaries.next().is_none()
}

fn fails_only_on_none(pattern: Node<'_>) -> bool {
    let mut inner_patterns = pattern.subtree().skip(1).filter(|inner| inner.is_pattern());
    pattern.tokens().next() == Some("Some")
        && inner_patterns
            .all(|inner| inner.name().is_some() || inner.text().starts_with(['(', '&', '_']))
}

/// Whether the temporaries made inside `node` are dropped at its end.
fn drops_its_temporaries(node: Node<'_>) -> bool {
    match node.role() {
        Role::Guard => !node.is(Kind::LetTest),
        Role::Then | Role::Else | Role::Body => !node.is_in(Kind::MarkedBlock),
        _ => node.is_in(Kind::And) || node.is_in(Kind::Or),
    }
}

/// Whether it is a value that lives to the end of its statement, and may have a destructor.
fn is_temporary(node: Node<'_>, facts: &Facts) -> bool {
    // A call among a macro's arguments may make one, whatever the macro does with it.
    if node.is(Kind::Macro) && node.tokens().skip(3).any(|word| word == "(") {
        return true;
    }
    may_have_destructor(node, facts) && is_borrowed(node)
}

fn may_have_destructor(node: Node<'_>, facts: &Facts) -> bool {
    match node.kind() {
        Kind::New => true,
        Kind::Call => !node
            .name()
            .is_some_and(|name| is_harmless_method(name, facts)),
        Kind::Macro => node.name() == Some("vec"),
        Kind::Other | Kind::Question | Kind::Range => {
            let is_array_or_tuple = node.text().starts_with(['[', '(']);
            is_array_or_tuple && !node.children().all(|part| part.is(Kind::Literal))
        }
        // A unit struct or a constant.
        Kind::Name => node.role() == Role::Receiver && node.text().starts_with(char::is_uppercase),
        _ => false,
    }
}

/// The project may have functions of that name too, which must then be as harmless.
fn is_harmless_method(name: &str, facts: &Facts) -> bool {
    is_among(name, HARMLESS_METHODS)
        && facts.types_named(name).all(|returned| {
            let is_primitive = is_primitive_name(returned) && !facts.own_types.contains(returned);
            is_primitive || returned.starts_with('&') || returned.starts_with("Option<&")
        })
}

/// Whether the expression that uses this value borrows it, and doesn't consume it.
fn is_borrowed(value: Node<'_>) -> bool {
    let operand = value
        .ancestors()
        .take_while(|&outer| passes_value_on(outer))
        .last()
        .unwrap_or(value);
    let Some(user) = operand.parent() else {
        return false;
    };
    match user.kind() {
        Kind::Borrow | Kind::Unary => !user.text().starts_with('-'),
        Kind::Switch | Kind::LetTest => operand.role() == Role::Value,
        Kind::Binary => user.is_comparison(),
        Kind::Call if user.has_name_among(CONSUMING_METHODS) => false,
        _ => operand.role() == Role::Receiver,
    }
}

fn passes_value_on(node: Node<'_>) -> bool {
    matches!(node.kind(), Kind::Paren | Kind::Question)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::testing::{last_with_text, rust};

    fn leaves(expression: &str) -> bool {
        let tree = rust(&format!("fn f() {{ {expression} }}"));
        leaves_temporaries(last_with_text(&tree, expression), &Facts::of([&tree]))
    }

    #[test]
    fn a_borrowed_result_outlives_all_but_a_lazy_operator() {
        assert!(leaves("cell.borrow().is_empty()"));
        assert!(!leaves("ready && cell.borrow().is_empty()"));
        assert!(!leaves("list.iter().count()"));
    }
}
