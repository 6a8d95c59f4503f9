//! The types of Rust operands, as far as the source shows them.

use super::Rust;
use super::type_names::{is_primitive_name, surely_is_primitive};
use crate::syntax::facts::Facts;
use crate::syntax::kinds::{Kind, Role};
use crate::syntax::numbers::{ComparisonType, NumberKind, kind_of_literal, promoted};
use crate::syntax::operands::WrittenType;
use crate::syntax::questions::Operands;
use crate::syntax::tree::Node;

impl Operands for Rust {
    fn has_operator_overloading(&self) -> bool {
        true
    }

    /// A field may be reached through a user's `Deref`.
    fn is_pure_read(&self, place: Node<'_>, _facts: &Facts) -> bool {
        place.is(Kind::Name)
    }

    fn is_null_test(&self, _operation: Node<'_>) -> bool {
        false
    }

    fn is_primitive_type(&self, name: &str, place: Node<'_>, facts: &Facts) -> bool {
        surely_is_primitive(name, place, facts)
    }

    fn value_of_digits(&self, digits: &str) -> Option<i128> {
        match digits.strip_prefix("0x") {
            Some(hexadecimal) => i128::from_str_radix(hexadecimal, 16).ok(),
            None => digits.parse().ok(),
        }
    }

    fn shown_number(&self, operand: Node<'_>, facts: &Facts) -> Option<NumberKind> {
        number(operand, &|written| {
            surely_is_primitive(written.name, written.place, facts)
        })
    }

    fn likely_number(&self, operand: Node<'_>, _facts: &Facts) -> Option<NumberKind> {
        number(operand, &|written| is_primitive_name(written.name))
    }

    fn comparison_type(&self, _sides: [Node<'_>; 2], _facts: &Facts) -> ComparisonType {
        ComparisonType::IfNumbers("_")
    }

    /// This goes by the type's spelling alone: a wrong yes only skips a site.
    fn is_at_limit(&self, greater: Node<'_>, lesser: Node<'_>) -> bool {
        if is_named_limit(lesser, "::MAX", greater) || is_named_limit(greater, "::MIN", lesser) {
            return true;
        }
        let is_top = limits_of(greater)
            .is_some_and(|limits| lesser.integer_value() == Some(limits.greatest));
        let is_bottom =
            limits_of(lesser).is_some_and(|limits| greater.integer_value() == Some(limits.least));
        is_top || is_bottom
    }

    /// A `!` doesn't count, since it also works on integers.
    fn boolean_operation<'t>(&self, expression: Node<'t>) -> Option<Node<'t>> {
        let is_logical = matches!(expression.kind(), Kind::And | Kind::Or);
        (is_logical || expression.is_comparison()).then_some(expression)
    }
}

/// `is_primitive` tells which written types are taken for primitives.
fn number(node: Node<'_>, is_primitive: &dyn Fn(WrittenType<'_>) -> bool) -> Option<NumberKind> {
    match node.kind() {
        Kind::Literal if node.text().starts_with('\'') => None,
        Kind::Literal => kind_of_literal(node),
        Kind::Paren | Kind::Unary => number(node.child(Role::Value)?, is_primitive),
        Kind::Binary => {
            let left = number(node.child(Role::Left)?, is_primitive);
            let right = number(node.child(Role::Right)?, is_primitive);
            promoted(left, right)
        }
        _ => {
            let written = node.written_type()?;
            if !is_primitive(written) {
                return None;
            }
            match written.name {
                "bool" | "char" => None,
                "f32" => Some(NumberKind::Float),
                "f64" => Some(NumberKind::Double),
                _ => Some(NumberKind::Integer),
            }
        }
    }
}

/// Whether `bound` is a constant such as `u8::MAX`, of the type that `value` is declared with.
fn is_named_limit(bound: Node<'_>, ending: &str, value: Node<'_>) -> bool {
    if !bound.text().ends_with(ending) {
        return false;
    }
    let owner = bound.tokens().next().unwrap_or_default().to_lowercase();
    value
        .written_type()
        .is_some_and(|written| owner.starts_with(written.name))
}

struct Limits {
    least: i128,
    greatest: i128,
}

/// The limits of an integer whose type is written.
fn limits_of(value: Node<'_>) -> Option<Limits> {
    let name = if value.text().ends_with(".len()") {
        "usize"
    } else {
        value.written_type()?.name
    };
    let (sign, width) = name.split_at_checked(1)?;
    let bits: u32 = width.replace("size", "64").parse().ok()?;

    match sign {
        "u" => Some(Limits {
            least: 0,
            greatest: greatest_in(bits),
        }),
        "i" => {
            let greatest = greatest_in(bits.checked_sub(1)?);
            Some(Limits {
                least: -greatest - 1,
                greatest,
            })
        }
        _ => None,
    }
}

/// The greatest number that has so many bits, as far as an `i128` holds it.
fn greatest_in(bits: u32) -> i128 {
    if bits < 127 {
        (1 << bits) - 1
    } else {
        i128::MAX
    }
}
