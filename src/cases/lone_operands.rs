//! Conditions that have no operator and are no guard, though they decide as one does.

use super::booleans::{Operand, typing_of};
use super::site::Typing;
use crate::language::Language;
use crate::syntax::{Facts, Kind, Node, Role, tokens};

/// `node` as the only operand of a boolean expression, if its place makes it one.
pub(super) fn lone_operand<'t>(node: Node<'t>, facts: &Facts) -> Option<Operand<'t>> {
    // No probe may go round a macro's closed tokens.
    let typing = if node.is(Kind::Paren) || node.is(Kind::Tokens) {
        return None;
    } else if let Some(variable) = given_variable(node) {
        typing_in_accumulator(node, variable, facts)?
    } else if is_guard_in_macro(node) {
        Typing::Boolean
    } else if is_asked_for_option(node) || is_ensured(node) {
        Typing::Likely
    } else if is_joined_by_macro(node, facts) {
        Typing::Unknown
    } else {
        return None;
    };
    Some(Operand { node, typing })
}

fn with_parens(node: Node<'_>) -> Node<'_> {
    let parens = node.ancestors().take_while(|outer| outer.is(Kind::Paren));
    parens.last().unwrap_or(node)
}

/// The binding that a declaration or a plain assignment gives `value` to.
fn given_variable(value: Node<'_>) -> Option<Node<'_>> {
    let value = with_parens(value);
    let user = value.parent()?;
    match (user.kind(), value.role()) {
        (Kind::Declarator, Role::Value) => user.child(Role::Name),
        (Kind::Let, Role::Value) => user.child(Role::Pattern)?.child_of_kind(Kind::Binding),
        (Kind::Assign, Role::Right) if user.operator()? == "=" => user.child(Role::Left)?.resolve(),
        _ => None,
    }
}

/// In `ok = first; ok |= second;` the left operand of `|` is `first`.
fn typing_in_accumulator(value: Node<'_>, variable: Node<'_>, facts: &Facts) -> Option<Typing> {
    let assignments = variable.assignments_among(value.id..variable.member().past());
    let mut operations = assignments.filter_map(Node::operation);
    let (_, _, joined) =
        operations.find(|(_, operator, _)| operator == "|=" || operator == "&=")?;
    let written = variable.declared_type();
    match value.tree.language {
        // A probe would unbox a `Boolean`, which may be null.
        Language::Java => (written == Some("boolean")).then_some(Typing::Boolean),
        Language::Rust if written.is_some_and(|it| it != "bool") => None,
        Language::Rust => Some(typing_of(value, facts)?.min(typing_of(joined, facts)?)),
    }
}

/// What follows `if` in `matches!`, in `select!`, or in an arm that a macro is given.
fn is_guard_in_macro(node: Node<'_>) -> bool {
    let node = with_parens(node);
    let is_head = |owner: Node<'_>| owner.is(Kind::Other) && owner.role() == Role::Pattern;
    let is_in_head = node.parent().is_some_and(is_head);
    let is_in_matches = node.is_in(Kind::Macro) && node.role() == Role::Then;
    let before = node.tree.text[..node.span().start].trim_end();
    is_in_matches || is_in_head && before.rsplit(|c: char| !is_in_word(c)).next() == Some("if")
}

fn is_in_word(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// The receiver of `bool`'s `then` or `then_some`. The `then` of an ordering or a future takes
/// another argument.
fn is_asked_for_option(node: Node<'_>) -> bool {
    let node = with_parens(node);
    let Some(call) = node.parent().filter(|it| it.is(Kind::Call)) else {
        return false;
    };
    let takes_nothing = |argument: Node<'_>| {
        argument.is(Kind::Closure) && argument.child_of_kind(Kind::Parameter).is_none()
    };
    node.tree.language == Language::Rust
        && node.role() == Role::Receiver
        && match call.name() {
            Some("then_some") => true,
            Some("then") => call.arguments().any(takes_nothing),
            _ => false,
        }
}

/// The condition of `ensure!`, which returns an error if it is false.
fn is_ensured(node: Node<'_>) -> bool {
    let node = with_parens(node);
    let is_ensure = |call: Node<'_>| call.is(Kind::Macro) && call.called_name() == "ensure";
    let follows_name = |previous: Node<'_>| previous.role() == Role::Name;
    node.parent().is_some_and(is_ensure) && node.previous_sibling().is_some_and(follows_name)
}

/// An argument of a macro that only joins a list of conditions, as by `false $(|| $test)*`. Such a
/// body has no operands of its own.
fn is_joined_by_macro(node: Node<'_>, facts: &Facts) -> bool {
    let node = with_parens(node);
    let Some(call) = node.parent().filter(|it| it.is(Kind::Macro)) else {
        return false;
    };
    let mut definitions = facts.macro_definitions(call.called_name()).peekable();
    !matches!(node.kind(), Kind::Word | Kind::Attribute)
        && definitions.peek().is_some()
        && definitions.all(joins_its_arguments)
}

fn joins_its_arguments(definition: &str) -> bool {
    let rules: String = tokens(definition, Language::Rust).collect();
    let Some((matcher, body)) = rules.split_once(":expr)") else {
        return false;
    };
    let Some((start, name)) = matcher.split_once("$($") else {
        return false;
    };
    let joins_with = |operator: &&str| {
        let repetitions = [
            format!("$({operator}${name})"),
            format!("$(${name}{operator})"),
            format!("$(${name}){operator}"),
        ];
        repetitions.iter().any(|it| body.contains(it))
    };
    let has_one_rule = body.matches("=>").count() == 1;
    has_one_rule
        && !start.contains('$')
        && !body.contains(':')
        && ["&&", "||"].iter().any(joins_with)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::testing::rust;

    #[test]
    fn a_condition_that_a_macro_prints_is_no_operand() {
        let tree = rust(
            r#"fn f() {
                ensure!(known, "no {}", name);
                ensure!(n > 2);
                select! { x = next, if ready => x }
            }"#,
        );
        let facts = Facts::of([&tree]);
        let nodes = tree.root().subtree();
        let operands = nodes.filter_map(|node| lone_operand(node, &facts));
        let operands: Vec<&str> = operands.map(|it| it.node.text()).collect();
        assert_eq!(operands, ["known", "ready"]);
    }
}
