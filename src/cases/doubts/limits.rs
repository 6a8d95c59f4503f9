//! Guards against overflow, which compare a value with the limit of a wide type.

use super::flow::binding_of;
use crate::coverage::Doubt;
use crate::syntax::{Kind, Node, Role, is_among};

/// A test easily comes to the limit of a narrower type.
const WIDE_TYPES: &str = "Integer Long i32 i64 i128 isize u32 u64 u128 usize";
/// As in `Integer.MAX_VALUE - 8`. A greater number could make any bound look like a limit.
const GREATEST_MARGIN: i128 = 16;

pub(super) fn at_bound(comparison: Node<'_>) -> Option<Doubt> {
    overflowing_value(comparison).map(|_| Doubt::LimitOfType)
}

pub(super) fn overflows(operand: Node<'_>, value: bool) -> Option<Doubt> {
    (overflowing_value(operand)? == value).then_some(Doubt::LimitOfType)
}

/// The value that an overflow guard has beyond the limit.
fn overflowing_value(comparison: Node<'_>) -> Option<bool> {
    let (left, operator, right) = comparison.operation()?;
    let (lesser, greater) = match operator.as_str() {
        "<" | "<=" => (left, right),
        ">" | ">=" => (right, left),
        _ => return None,
    };
    if is_narrowing_check(left, right) || is_narrowing_check(right, left) {
        return None;
    }
    let names_limit = |side: Node<'_>| side.subtree().any(|it| limit_named(it).is_some());
    match (limit_near(lesser), limit_near(greater)) {
        (Some(limit), None) if !names_limit(greater) => Some(limit == Limit::Greatest),
        (None, Some(limit)) if !names_limit(lesser) => Some(limit == Limit::Least),
        _ => None,
    }
}

/// Whether a parameter is held against the limit itself. A caller can simply pass that.
fn is_narrowing_check(value: Node<'_>, limit: Node<'_>) -> bool {
    let binding = binding_of(value.without_parens());
    let is_parameter = binding.is_some_and(|it| it.declaration().is(Kind::Parameter));
    is_parameter && !limit.without_parens().is(Kind::Binary)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Limit {
    Least,
    Greatest,
}

/// A limit, perhaps cast, or with room left for one more operation, as in `MAX - n` and `MAX / 10`.
fn limit_near(side: Node<'_>) -> Option<Limit> {
    let mut node = side.without_parens();
    if let Some((left, operator, margin)) = node.operation() {
        let is_variable =
            margin.text().contains(char::is_lowercase) && !margin.subtree().any(is_fixed);
        let is_small = margin
            .integer_value()
            .is_some_and(|it| it.abs() <= GREATEST_MARGIN);
        if !is_among(&operator, "+ - /") || !(is_variable || is_small) {
            return None;
        }
        node = left.without_parens();
    }
    if node.is(Kind::Cast) {
        let written = node.child(Role::Type)?.text();
        node = node.child(Role::Value).filter(|_| is_wide(written))?;
    }
    limit_named(node.without_parens())
}

/// Whether it is a literal, or a variable that is declared with one.
fn is_fixed(part: Node<'_>) -> bool {
    let declared = binding_of(part).and_then(Node::initial_value);
    declared.unwrap_or(part).is(Kind::Literal)
}

fn is_wide(written: &str) -> bool {
    is_among(written, WIDE_TYPES) || is_among(written, "int long float double f32 f64")
}

fn limit_named(name: Node<'_>) -> Option<Limit> {
    if !matches!(name.kind(), Kind::Name | Kind::Member) {
        return None;
    }
    let mut parts = name.text().rsplit(['.', ':']).filter(|it| !it.is_empty());
    let (limit, owner) = (parts.next()?, parts.next()?);
    match limit {
        _ if !is_among(owner, WIDE_TYPES) => None,
        "MAX" | "MAX_VALUE" => Some(Limit::Greatest),
        "MIN" | "MIN_VALUE" if !owner.starts_with('u') => Some(Limit::Least),
        _ => None,
    }
}
