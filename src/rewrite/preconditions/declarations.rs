//! Preconditions on parting the declaration of a local from its value.

use super::moves::discards_value;
use super::trial::{Trial, Verdict, require};
use crate::rewrite::values::Value;
use crate::syntax::{Kind, Node, Role, Span};

const NO_DECLARATION: &str = "it is no declaration with a value";
const INSEPARABLE: &str = "the next statement's declaration can't be parted from its value";

/// Parts `let x: u8 = f();` into `x: u8` and `f()`, and `int x = f();` into `int x` and `x = f();`.
pub(super) fn declaration<'t>(_: &mut Trial<'t>, values: &[Value<'t>]) -> Verdict<'t> {
    let statement = values[0].node()?;
    require(statement.is(Kind::Let), NO_DECLARATION)?;
    let holder = holder_of_value(statement);
    let value = holder.child(Role::Value).ok_or(NO_DECLARATION)?;

    let before_value = holder.children().take_while(|&part| part != value).last();
    let head_end = before_value.map_or(0, |part| part.span().end);

    if let Some(pattern) = statement.child(Role::Pattern) {
        let head = Span::new(pattern.span().start, head_end);
        return Ok(vec![
            Value::Part(pattern, head),
            Value::Part(value, value.span()),
        ]);
    }
    let head = Span::new(statement.span().start, head_end);
    let assignment = Span::new(holder.span().start, statement.span().end);
    Ok(vec![
        Value::Part(statement, head),
        Value::Part(holder, assignment),
    ])
}

pub(super) fn splittable<'t>(trial: &mut Trial<'t>, values: &[Value<'t>]) -> Verdict<'t> {
    let statement = values[0].node()?;
    let syntax = statement.syntax();
    let value = holder_of_value(statement)
        .child(Role::Value)
        .ok_or(INSEPARABLE)?;
    require(
        syntax.can_part(statement, value, trial.facts()),
        INSEPARABLE,
    )?;
    require(!discards_value(trial.first()), INSEPARABLE)?;

    let Some(name) = syntax.name_declared_sooner(statement) else {
        return Ok(Vec::new());
    };
    let mut other_statements = trial.nodes.iter().filter(|&&node| node != statement);
    let is_taken =
        has_variable(value, name) || other_statements.any(|&node| has_variable(node, name));
    require(
        !is_taken,
        "the declared name means something else before it",
    )
}

/// The node whose child the value is.
fn holder_of_value(statement: Node<'_>) -> Node<'_> {
    statement
        .child_of_kind(Kind::Declarator)
        .unwrap_or(statement)
}

/// Whether `code` uses or declares a variable called `name`.
fn has_variable(code: Node<'_>, name: &str) -> bool {
    code.subtree()
        .any(|node| matches!(node.kind(), Kind::Name | Kind::Binding) && node.text() == name)
}
