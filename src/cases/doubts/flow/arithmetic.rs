//! The range of an operation on integers. A result that may overflow may be anything.

use std::cmp::Ordering::{Equal, Greater, Less};

use super::types::{INT, LONG};
use super::values::{Ground, Limits, Range, Sort, Term, Typed, Value};
use super::walk::{Path, Walk};
use crate::language::Language;
use crate::syntax::Node;

/// What every integer type holds.
const IN_EVERY_TYPE: Limits = Limits::new(0, i8::MAX as i128);

/// An operand's value, and its expression.
pub(super) type Side<'t> = (Typed, Node<'t>);

impl<'t> Walk<'t> {
    pub(super) fn binary(&mut self, node: Node<'t>, path: &mut Path) -> Typed {
        let Some((left, operator, right)) = node.operation() else {
            return self.effects_of(node, path);
        };
        let sides = [left, right].map(|side| (self.evaluate(side, path), side));
        self.arithmetic(node, sides, &operator, path)
    }

    pub(super) fn arithmetic(
        &mut self,
        node: Node<'t>,
        sides: [Side<'t>; 2],
        operator: &str,
        path: &mut Path,
    ) -> Typed {
        let [left, right] = sides.map(|(typed, _)| typed);
        let Some(limits) = limits_of_result(left.sort, operator, right.sort, node.tree.language)
        else {
            // It may be a user's operator, or call `toString`.
            self.forget_heap(path);
            return self.unknown();
        };
        let term = Term::Arithmetic(left.value, operator.to_owned(), right.value, limits);
        let (value, sort) = (self.values.of(term), Sort::Integer(limits));
        let [one, other] = sides.map(|(typed, side)| path.ranged(typed, side));

        let never_overflows = |it: &Limits| {
            let range = Range::new(it.least, it.greatest, None);
            let is_bounded = it.least > i128::MIN && it.greatest < i128::MAX;
            let room = if limits == Limits::UNKNOWN {
                IN_EVERY_TYPE
            } else {
                limits
            };
            !matches!(operator, "+" | "-" | "*") || is_bounded && range.lies_within(room)
        };
        let exact = span_of_result(one.range, operator, other.range).filter(never_overflows);
        let Some(exact) = exact else {
            return Typed { value, sort };
        };
        if let (Value::Number(_), Value::Number(_)) = (left.value, right.value)
            && exact.least == exact.greatest
        {
            let value = Value::Number(exact.least);
            return Typed { value, sort };
        }
        path.known.narrow(value, Range::inherent(exact, node.id));

        let result = Typed { value, sort };
        let moves: &[_] = match (operator, other.range.low.at) {
            ("+", 1..) => &[Greater],
            ("+", 0) => &[Equal, Greater],
            ("-", 1..) => &[Less],
            ("-", 0) => &[Less, Equal],
            _ => return result,
        };
        let ranged = path.ranged(result, node);
        path.known.order(ranged, moves, one, Ground::Code(node.id));
        result
    }
}

/// The type in which two operands are integers, if they are. In Rust, what meets an integer is one.
pub(super) fn common_limits(left: Sort, right: Sort, language: Language) -> Option<Limits> {
    match (language, left, right) {
        (Language::Java, Sort::Integer(one), Sort::Integer(other)) => {
            Some(if one == LONG || other == LONG {
                LONG
            } else {
                INT
            })
        }
        (Language::Rust, Sort::Integer(Limits::UNKNOWN) | Sort::Unknown, Sort::Integer(limits))
        | (Language::Rust, Sort::Integer(limits), Sort::Integer(_) | Sort::Unknown) => Some(limits),
        _ => None,
    }
}

fn limits_of_result(left: Sort, operator: &str, right: Sort, language: Language) -> Option<Limits> {
    let are_integers = matches!((left, right), (Sort::Integer(_), Sort::Integer(_)));
    match operator {
        // A shift has the type of its left side alone.
        "<<" | ">>" | ">>>" if are_integers => common_limits(left, left, language),
        "&" | "%" => common_limits(left, right, language),
        // A user's type, such as a duration, may be added to an integer or multiplied by one.
        _ if are_integers => common_limits(left, right, language),
        _ => None,
    }
}

/// Where the result would lie if no type had limits.
fn span_of_result(left: Range, operator: &str, right: Range) -> Option<Limits> {
    let (least, greatest) = (left.low.at, left.high.at);
    let (low, high) = (right.low.at, right.high.at);
    Some(match operator {
        "+" => Limits::new(least.checked_add(low)?, greatest.checked_add(high)?),
        "-" => Limits::new(least.checked_sub(high)?, greatest.checked_sub(low)?),
        "*" if least >= 0 && low >= 0 => {
            Limits::new(least.checked_mul(low)?, greatest.checked_mul(high)?)
        }
        "/" if least >= 0 && low >= 0 && greatest < i128::MAX => {
            Limits::new(0, greatest / low.max(1))
        }
        "%" if low >= 0 && (1..i128::MAX).contains(&high) => {
            Limits::new(if least >= 0 { 0 } else { 1 - high }, high - 1)
        }
        "&" if low >= 0 => Limits::new(0, high),
        "&" if least >= 0 => Limits::new(0, greatest),
        ">>" | ">>>" if least >= 0 => Limits::new(0, greatest),
        _ => return None,
    })
}
