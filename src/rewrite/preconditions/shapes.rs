//! Shapes that take more than a pattern to tell.

use super::temporaries::leaves_temporaries;
use super::{Trial, Value, Verdict, require};
use crate::syntax::{Kind, Node, Role, Span, completes, is_among};

pub(super) fn result<'t>(trial: &mut Trial<'t>, values: &[Value<'t>]) -> Verdict<'t> {
    let Value::Node(node) = values[0] else {
        return Err("it is no expression".into());
    };
    let value = if node.is_rust() {
        node
    } else {
        node.without_parens()
    };
    let is_boolean = match value.kind() {
        Kind::And | Kind::Or => true,
        Kind::Not | Kind::InstanceOf => !value.is_rust(),
        Kind::Binary => value
            .operation()
            .is_some_and(|(_, operator, _)| is_among(&operator, "== != < > <= >=")),
        _ => false,
    };
    let is_returned =
        || node.is_tail() && node.parent().is_some_and(|body| body.is_in(Kind::Function));
    let is_kept = |user: Node<'_>| match user.kind() {
        Kind::Return | Kind::Let | Kind::Declarator => {
            node.role() == Role::Value && user.child(Role::Else).is_none()
        }
        Kind::Assign => node.role() == Role::Right,
        _ => is_returned(),
    };
    require(
        is_boolean && node.parent().is_some_and(is_kept) && !trial.facts().is_constant(value),
        "it is no boolean result",
    )
}

pub(super) fn leaves_nothing<'t>(trial: &mut Trial<'t>, values: &[Value<'t>]) -> Verdict<'t> {
    require(
        !leaves_temporaries(values[0].node()?, trial.facts()),
        "its temporaries would be dropped sooner",
    )
}

pub(super) fn assigned<'t>(_: &mut Trial<'t>, values: &[Value<'t>]) -> Verdict<'t> {
    let declarator =
        Some(values[0].node()?).filter(|node| node.parent().is_some_and(Node::is_listed));
    let parts = declarator.and_then(|declarator| {
        declarator
            .child(Role::Name)
            .zip(declarator.child(Role::Value))
    });
    parts
        .map(|(name, value)| vec![Value::Node(name), Value::Node(value)])
        .ok_or_else(|| "it is no declaration".into())
}

pub(super) fn self_contained<'t>(trial: &mut Trial<'t>, values: &[Value<'t>]) -> Verdict<'t> {
    let arm = values[0].node()?;
    require(
        !arm.children().any(|statement| statement.is(Kind::Let)),
        "its statements declare a name for later cases",
    )?;
    require(
        arm.is(Kind::Arm) || !completes(arm, trial.facts()),
        "its statements run on into the next case",
    )
}

pub(super) fn alternatives<'t>(trial: &mut Trial<'t>, values: &[Value<'t>]) -> Verdict<'t> {
    let arm = values[0]
        .nodes()
        .first()
        .copied()
        .filter(|arm| matches!(arm.kind(), Kind::Arm | Kind::Group));
    let arm = arm.ok_or("it is no arm")?;
    let labels: Vec<Node<'t>> = arm
        .children()
        .filter(|label| matches!(label.kind(), Kind::CaseLabel | Kind::Pattern))
        .collect();
    let is_item = |item: &Node<'_>| !arm.is_rust() || item.role() == Role::Value;
    let items: Vec<Node<'t>> = labels
        .iter()
        .flat_map(|label| label.children())
        .filter(is_item)
        .collect();
    let is_plain = |label: &Node<'_>| {
        arm.is_rust()
            || !label.mentions("default") && label.children().all(|item| !item.is(Kind::Pattern))
    };
    let body = arm
        .children()
        .last()
        .filter(|_| items.len() > 1 && labels.iter().all(is_plain))
        .ok_or("it has one alternative")?;
    let rest = Span::new(labels[labels.len() - 1].span().end, body.span().end);
    trial.chain = Some(items);
    Ok(vec![Value::Part(arm, rest)])
}
