//! Kinds of number, and the values of literals.

use super::kinds::{Kind, Role};
use super::tree::Node;

/// Up to here every integer is exact as a `float`.
const EXACT_IN_FLOAT: i128 = 1 << 24;

/// In the order of Java's numeric promotion.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum NumberKind {
    Integer,
    Float,
    Double,
}

/// The type of a temporary in which two operands compare as they did in place.
#[derive(Debug, PartialEq)]
pub(crate) enum ComparisonType {
    /// This type serves.
    Known(&'static str),
    /// This type serves if both are numbers.
    IfNumbers(&'static str),
    /// The type `name` serves if both are integers; else the fallback does, if there is one.
    IfIntegers {
        name: &'static str,
        fallback: Option<&'static str>,
    },
}

impl Node<'_> {
    /// The value of a decimal, hexadecimal or character literal, with any minus before it.
    pub fn integer_value(self) -> Option<i128> {
        let node = self.without_parens();
        if node.is(Kind::Unary) && node.text().starts_with('-') {
            return Some(-node.child(Role::Value)?.integer_value()?);
        }
        if !node.is(Kind::Literal) {
            return None;
        }

        // A byte, as in `b'x'`, has the value of its character.
        let text = node.text().strip_prefix('b').unwrap_or(node.text());
        let characters: Vec<char> = text.chars().take(4).collect();
        if let ['\'', character, '\''] = characters[..] {
            return Some(character as i128);
        }

        let without_suffix = text.split(['u', 'i', 'L', 'l']).next()?;
        node.syntax()
            .value_of_digits(&without_suffix.replace('_', ""))
    }

    /// Whether it is an integer literal that every type of number holds without rounding.
    pub fn is_small_integer(self) -> bool {
        self.integer_value()
            .is_some_and(|value| value.abs() <= EXACT_IN_FLOAT)
    }
}

/// The kind of number of a literal that is no character.
pub(super) fn kind_of_literal(literal: Node<'_>) -> Option<NumberKind> {
    let text = literal.text();
    if literal.integer_value().is_some() || is_integer_literal(&text.to_lowercase()) {
        Some(NumberKind::Integer)
    } else if text.ends_with(['f', 'F']) {
        Some(NumberKind::Float)
    } else if text.starts_with(|c: char| c.is_ascii_digit() || c == '.') {
        Some(NumberKind::Double)
    } else {
        None
    }
}

fn is_integer_literal(lower_case: &str) -> bool {
    if lower_case.starts_with("0x") {
        // A `p` begins the exponent of a hexadecimal float.
        return !lower_case.contains('p');
    }
    let mut digits = lower_case.trim_end_matches('l').bytes();
    lower_case.starts_with("0b") || digits.all(|byte| byte.is_ascii_digit() || byte == b'_')
}

/// The kind of number that arithmetic on these two gives. `None` stands for an unknown kind.
pub(super) fn promoted(left: Option<NumberKind>, right: Option<NumberKind>) -> Option<NumberKind> {
    let widest = left.max(right);
    if widest == Some(NumberKind::Double) || (left.is_some() && right.is_some()) {
        widest
    } else {
        None
    }
}

#[cfg(test)]
mod tests {
    use crate::syntax::testing::{java, last_with_text, rust};

    #[test]
    fn literals_have_the_value_that_their_language_gives_them() {
        let tree = rust("fn f() { g(010, 0xFFFF_FFFF, -3i8, b'a'); }");
        assert_eq!(last_with_text(&tree, "010").integer_value(), Some(10));
        assert_eq!(
            last_with_text(&tree, "0xFFFF_FFFF").integer_value(),
            Some(0xFFFF_FFFF)
        );
        assert_eq!(last_with_text(&tree, "-3i8").integer_value(), Some(-3));
        assert_eq!(last_with_text(&tree, "b'a'").integer_value(), Some(97));

        let tree = java("class A { int a = 010, b = 0xFFFFFFFF; }");
        assert_eq!(last_with_text(&tree, "010").integer_value(), None);
        assert_eq!(last_with_text(&tree, "0xFFFFFFFF").integer_value(), None);
    }
}
