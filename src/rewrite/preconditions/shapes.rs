//! Preconditions on shapes that take more than a pattern to tell.

use super::trial::{Trial, Verdict, require};
use crate::rewrite::values::Value;
use crate::syntax::{Kind, Node, Role, Span, completes};

const NO_RESULT: &str = "it is no boolean result";
const NO_DECLARATION: &str = "it is no declaration";
const NO_ARM: &str = "it is no arm";

pub(super) fn result<'t>(trial: &mut Trial<'t>, values: &[Value<'t>]) -> Verdict<'t> {
    let Value::Node(expression) = values[0] else {
        return Err("it is no expression".into());
    };
    let operation = expression
        .syntax()
        .boolean_operation(expression)
        .ok_or(NO_RESULT)?;
    require(is_returned_or_assigned(expression), NO_RESULT)?;
    require(!trial.facts().is_constant(operation), NO_RESULT)
}

fn is_returned_or_assigned(expression: Node<'_>) -> bool {
    let Some(user) = expression.parent() else {
        return false;
    };
    match user.kind() {
        Kind::Return | Kind::Let | Kind::Declarator => {
            expression.role() == Role::Value && user.child(Role::Else).is_none()
        }
        Kind::Assign => expression.role() == Role::Right,
        _ => expression.is_tail() && user.is_in(Kind::Function),
    }
}

pub(super) fn leaves_nothing<'t>(trial: &mut Trial<'t>, values: &[Value<'t>]) -> Verdict<'t> {
    let expression = values[0].node()?;
    let leaves_temporaries = expression
        .syntax()
        .leaves_temporaries(expression, trial.facts());
    require(
        !leaves_temporaries,
        "its temporaries would be dropped sooner",
    )
}

pub(super) fn assigned<'t>(_: &mut Trial<'t>, values: &[Value<'t>]) -> Verdict<'t> {
    let declarator = values[0].node()?;
    require(
        declarator.parent().is_some_and(Node::is_listed),
        NO_DECLARATION,
    )?;

    let name = declarator.child(Role::Name).ok_or(NO_DECLARATION)?;
    let value = declarator.child(Role::Value).ok_or(NO_DECLARATION)?;
    Ok(vec![Value::Node(name), Value::Node(value)])
}

pub(super) fn self_contained<'t>(trial: &mut Trial<'t>, values: &[Value<'t>]) -> Verdict<'t> {
    let arm = values[0].node()?;
    require(
        arm.child_of_kind(Kind::Let).is_none(),
        "its statements declare a name for later cases",
    )?;
    require(
        arm.is(Kind::Arm) || !completes(arm, trial.facts()),
        "its statements run on into the next case",
    )
}

/// Makes a chain of the alternatives, and binds all that follows the last of them.
pub(super) fn alternatives<'t>(trial: &mut Trial<'t>, values: &[Value<'t>]) -> Verdict<'t> {
    let arm = *values[0].nodes().first().ok_or(NO_ARM)?;
    require(matches!(arm.kind(), Kind::Arm | Kind::Group), NO_ARM)?;
    let alternatives = arm.syntax().alternatives(arm);
    require(alternatives.len() > 1, "it has one alternative")?;

    let labels = arm
        .children()
        .filter(|part| part.is(Kind::CaseLabel) || part.is_pattern());
    let last_label = labels.last().ok_or(NO_ARM)?;
    let last_part = arm.last_child().ok_or(NO_ARM)?;
    let after_labels = Span::new(last_label.span().end, last_part.span().end);

    trial.chain = Some(alternatives);
    Ok(vec![Value::Part(arm, after_labels)])
}
