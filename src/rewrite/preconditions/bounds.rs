//! Preconditions on comparisons with a bound, and on ranges of two.

use super::trial::{Trial, Verdict, require};
use crate::rewrite::values::Value;
use crate::syntax::{Kind, Node, NumberKind};

/// `greater >= lesser`, whichever way round it is written.
#[derive(Clone, Copy)]
struct Bound<'t> {
    greater: Node<'t>,
    lesser: Node<'t>,
}

impl<'t> Bound<'t> {
    fn of(test: &Value<'t>) -> Result<Self, String> {
        let test = test.node()?;
        if !test.is(Kind::Binary) {
            return Err("it is no comparison".into());
        }

        let (left, operator, right) = test.operation().ok_or("it is no comparison")?;
        let left = left.without_parens();
        let right = right.without_parens();
        match operator.as_str() {
            ">=" => Ok(Self {
                greater: left,
                lesser: right,
            }),
            "<=" => Ok(Self {
                greater: right,
                lesser: left,
            }),
            _ => Err("it is no inclusive bound".into()),
        }
    }
}

/// `low <= value && value <= high`, in any order.
struct Interval<'t> {
    low: Node<'t>,
    value: Node<'t>,
    high: Node<'t>,
}

impl<'t> Interval<'t> {
    fn of(tests: &[Value<'t>]) -> Result<Self, String> {
        let first = Bound::of(&tests[0])?;
        let second = Bound::of(&tests[1])?;
        Self::between(first, second)
            .or_else(|| Self::between(second, first))
            .ok_or_else(|| "the two tests bound different values".into())
    }

    fn between(lower: Bound<'t>, upper: Bound<'t>) -> Option<Self> {
        let value = lower.greater;
        if value.is(Kind::Literal) || !value.tokens().eq(upper.lesser.tokens()) {
            return None;
        }
        Some(Self {
            low: lower.lesser,
            value,
            high: upper.greater,
        })
    }
}

/// Binds the left side, the strict operator and the right side.
pub(super) fn bound<'t>(_: &mut Trial<'t>, values: &[Value<'t>]) -> Verdict<'t> {
    let Bound { greater, lesser } = Bound::of(&values[0])?;
    if greater.span().start < lesser.span().start {
        Ok(vec![
            Value::Node(greater),
            Value::word(">"),
            Value::Node(lesser),
        ])
    } else {
        Ok(vec![
            Value::Node(lesser),
            Value::word("<"),
            Value::Node(greater),
        ])
    }
}

pub(super) fn range<'t>(_: &mut Trial<'t>, values: &[Value<'t>]) -> Verdict<'t> {
    Interval::of(values)?;
    Ok(Vec::new())
}

pub(super) fn ordered<'t>(trial: &mut Trial<'t>, values: &[Value<'t>]) -> Verdict<'t> {
    let Interval { low, value, high } = Interval::of(values)?;
    let has_room = match (low.integer_value(), high.integer_value()) {
        (Some(least), Some(greatest)) => least < greatest,
        _ => false,
    };

    // Compared with a float, two large bounds may be rounded to the same number.
    let is_integer = value.syntax().shown_number(value, trial.facts()) == Some(NumberKind::Integer);
    let is_exact = is_integer || (low.is_small_integer() && high.is_small_integer());
    require(has_room && is_exact, "the range may be empty")
}

pub(super) fn passable<'t>(_: &mut Trial<'t>, values: &[Value<'t>]) -> Verdict<'t> {
    let Bound { greater, lesser } = Bound::of(&values[0])?;
    let is_at_limit = greater.syntax().is_at_limit(greater, lesser);
    require(!is_at_limit, "its bound is the limit of its type")
}
