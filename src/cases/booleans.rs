//! Tells boolean expressions from arithmetic on bits, and splits them into their operands.

use super::patterns::is_pattern_test;
use super::ranges::{NamedRange, sought_range};
use super::site::Typing;
use crate::syntax::{Facts, Kind, Node, Role, is_among};

/// Whether an expression is a boolean, as far as the source shows.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Answer {
    Yes,
    No,
    Maybe,
}

pub(super) struct Operand<'t> {
    pub node: Node<'t>,
    pub typing: Typing,
}

impl<'t> Operand<'t> {
    /// A `let ... else` is its own guard, and that guard's only condition.
    pub fn of_let_else(node: Node<'t>) -> Self {
        Self {
            node,
            typing: Typing::Boolean,
        }
    }
}

/// The operands of the boolean expression that `node` is the whole of, in source order; none if it
/// is no such expression.
pub(super) fn operands_of<'t>(node: Node<'t>, facts: &Facts) -> Vec<Operand<'t>> {
    let typing = if node.role() == Role::Guard || is_test(node) {
        Typing::Boolean
    } else if node.is(Kind::Not) || is_eager(node) || accumulator_of(node).is_some() {
        match answer_in_place(node, facts) {
            Answer::Yes => Typing::Likely,
            Answer::Maybe => Typing::Unknown,
            Answer::No => return Vec::new(),
        }
    } else {
        return Vec::new();
    };

    let mut operands = Vec::new();
    let mut pending = vec![Operand { node, typing }];
    while let Some(Operand { node, typing }) = pending.pop() {
        let part = |role: Role, typing: Typing| {
            Some(Operand {
                node: node.child(role)?,
                typing,
            })
        };
        let typing_of_sides = match node.kind() {
            Kind::Paren | Kind::Not => {
                pending.extend(part(Role::Value, typing));
                continue;
            }
            Kind::And | Kind::Or => Typing::Boolean,
            _ if is_eager(node) && typing == Typing::Unknown => Typing::Unknown,
            _ if is_eager(node) => Typing::Likely,
            _ => {
                let typing = if is_test(node) {
                    Typing::Boolean
                } else {
                    typing
                };
                operands.push(Operand { node, typing });
                continue;
            }
        };
        pending.extend(part(Role::Right, typing_of_sides));
        pending.extend(part(Role::Left, typing_of_sides));
    }
    operands
}

/// `None` if the source shows that it is no boolean.
pub(super) fn typing_of(expression: Node<'_>, facts: &Facts) -> Option<Typing> {
    match answer(expression, facts) {
        Answer::Yes => Some(Typing::Likely),
        Answer::Maybe => Some(Typing::Unknown),
        Answer::No => None,
    }
}

/// Whether its very form makes it a boolean.
fn is_test(node: Node<'_>) -> bool {
    matches!(node.kind(), Kind::And | Kind::Or | Kind::InstanceOf)
        || node.is_comparison()
        || is_pattern_test(node)
        || sought_range(node).is_some()
        || NamedRange::asked_by(node).is_some()
}

/// `&` or `|`, which evaluate both sides.
fn is_eager(node: Node<'_>) -> bool {
    node.is(Kind::Binary) && matches!(node.operator().as_deref(), Some("&" | "|"))
}

/// The `ok` of `ok &= node` or `ok |= node`. It has no cases itself, as it mostly starts from a
/// constant.
fn accumulator_of(node: Node<'_>) -> Option<Node<'_>> {
    let user = node.ancestors().find(|outer| !outer.is(Kind::Paren))?;
    if !user.is(Kind::Assign) {
        return None;
    }
    let (place, operator, value) = user.operation()?;
    (matches!(operator.as_str(), "&=" | "|=") && value.without_parens() == node).then_some(place)
}

fn answer_in_place(node: Node<'_>, facts: &Facts) -> Answer {
    match (answer(node, facts), accumulator_of(node)) {
        (Answer::Maybe, Some(place)) => answer_for_operand(place, facts),
        (Answer::Maybe, None) => wanted_type(node).map_or(Answer::Maybe, answer_for_type),
        (known, _) => known,
    }
}

/// Any one operand that shows its type tells that of all.
fn answer(expression: Node<'_>, facts: &Facts) -> Answer {
    let mut found = Answer::Maybe;
    let mut pending = vec![expression];
    while let Some(node) = pending.pop() {
        let takes_only_booleans = node.is(Kind::Not) && !node.syntax().has_operator_overloading();
        if takes_only_booleans || is_test(node) {
            return Answer::Yes;
        }
        if matches!(node.kind(), Kind::Paren | Kind::Not) || is_eager(node) {
            pending.extend(node.children());
            continue;
        }
        match answer_for_operand(node, facts) {
            Answer::Yes => return Answer::Yes,
            Answer::No => found = Answer::No,
            Answer::Maybe => {}
        }
    }
    found
}

fn answer_for_operand(node: Node<'_>, facts: &Facts) -> Answer {
    if matches!(node.text(), "true" | "false") {
        return Answer::Yes;
    }
    if let Some(written) = node.type_as_written() {
        return answer_for_type(written);
    }
    let is_arithmetic = match node.kind() {
        Kind::Binary => node.operator().as_deref() != Some("^"),
        Kind::Unary => node.text().starts_with(['-', '~']),
        _ => false,
    };
    // A constant is mostly a mask. If it is a boolean, the other side often shows that.
    if is_arithmetic || facts.is_constant(node) {
        Answer::No
    } else {
        Answer::Maybe
    }
}

/// An alias or a type parameter may stand for a boolean too.
fn answer_for_type(written: &str) -> Answer {
    const INTEGERS: &str = "u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize \
        byte char short int long Byte Character Short Integer Long";
    match written.trim_start_matches('&') {
        "bool" | "boolean" | "Boolean" => Answer::Yes,
        name if is_among(name, INTEGERS) => Answer::No,
        _ => Answer::Maybe,
    }
}

/// The type that is written for the variable or the result that `node` is the value of.
fn wanted_type(node: Node<'_>) -> Option<&str> {
    let user = node.ancestors().find(|outer| !outer.is(Kind::Paren))?;
    let typed = match user.kind() {
        Kind::Return => node.frame(),
        Kind::Block if user.is_in(Kind::Function) && node.next_sibling().is_none() => node.frame(),
        Kind::Let => user,
        Kind::Declarator => user.parent()?,
        _ => return None,
    };
    typed.child(Role::Type).map(Node::text)
}
