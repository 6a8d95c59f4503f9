//! Comparisons with a bound, and ranges of two.

use super::numbers::{integer_value, is_exact, written_type};
use super::{Trial, Value, Verdict, require};
use crate::syntax::{Kind, Node};

/// `greater >= lesser`, whichever way round it is written.
struct Bound<'t> {
    greater: Node<'t>,
    lesser: Node<'t>,
}

impl<'t> Bound<'t> {
    fn of(test: &Value<'t>) -> Result<Self, String> {
        let (left, operator, right) = Some(test.node()?)
            .filter(|test| test.is(Kind::Binary))
            .and_then(Node::operation)
            .ok_or("it is no comparison")?;
        match operator.as_str() {
            ">=" => Ok(Self {
                greater: left.without_parens(),
                lesser: right.without_parens(),
            }),
            "<=" => Ok(Self {
                greater: right.without_parens(),
                lesser: left.without_parens(),
            }),
            _ => Err("it is no inclusive bound".into()),
        }
    }
}

pub(super) fn bound<'t>(_: &mut Trial<'t>, values: &[Value<'t>]) -> Verdict<'t> {
    let Bound { greater, lesser } = Bound::of(&values[0])?;
    let (left, past, right) = if greater.id < lesser.id {
        (greater, ">", lesser)
    } else {
        (lesser, "<", greater)
    };
    Ok(vec![
        Value::Node(left),
        Value::word(past),
        Value::Node(right),
    ])
}

/// The lower bound, the value and the upper bound.
fn range_of<'t>(values: &[Value<'t>]) -> Result<[Node<'t>; 3], String> {
    let (first, second) = (Bound::of(&values[0])?, Bound::of(&values[1])?);
    let between = |low: &Bound<'t>, high: &Bound<'t>| {
        let is_shared =
            low.greater.tokens().eq(high.lesser.tokens()) && !low.greater.is(Kind::Literal);
        is_shared.then_some([low.lesser, low.greater, high.greater])
    };
    between(&first, &second)
        .or_else(|| between(&second, &first))
        .ok_or("the two tests bound different values".into())
}

pub(super) fn range<'t>(_: &mut Trial<'t>, values: &[Value<'t>]) -> Verdict<'t> {
    range_of(values).map(|_| Vec::new())
}

pub(super) fn ordered<'t>(_: &mut Trial<'t>, values: &[Value<'t>]) -> Verdict<'t> {
    let [low, value, high] = range_of(values)?;
    let is_ordered =
        is_exact(value, low) && is_exact(value, high) && integer_value(low) < integer_value(high);
    require(is_ordered, "the range may be empty")
}

pub(super) fn passable<'t>(_: &mut Trial<'t>, values: &[Value<'t>]) -> Verdict<'t> {
    let Bound { greater, lesser } = Bound::of(&values[0])?;
    let same_type = |limit: Node<'_>, value: Node<'_>| {
        let owner = limit.tokens().next().unwrap_or_default().to_lowercase();
        written_type(value).is_some_and(|written| owner.starts_with(written))
    };
    let is_named_top = ["::MAX", ".MAX_VALUE"]
        .iter()
        .any(|name| lesser.text().ends_with(name))
        && same_type(lesser, greater);
    let is_named_bottom = greater.text().ends_with("::MIN") && same_type(greater, lesser);
    let is_top = limits(greater).is_some_and(|(_, top)| integer_value(lesser) == Some(top));
    let is_bottom =
        limits(lesser).is_some_and(|(bottom, _)| integer_value(greater) == Some(bottom));
    require(
        !(is_named_top || is_named_bottom || is_top || is_bottom),
        "its bound is the limit of its type",
    )
}

/// The least and the greatest value of a Rust integer, where its type is written.
fn limits(value: Node<'_>) -> Option<(i128, i128)> {
    let written = if value.is_rust() && value.text().ends_with(".len()") {
        "usize"
    } else {
        written_type(value)?
    };
    let bits: u32 = written.get(1..)?.replace("size", "64").parse().ok()?;
    let top = |bits: u32| {
        1i128
            .checked_shl(bits)
            .filter(|_| bits < 127)
            .map_or(i128::MAX, |past| past - 1)
    };
    match written.get(..1)? {
        "u" => Some((0, top(bits))),
        "i" => Some((-top(bits.checked_sub(1)?) - 1, top(bits - 1))),
        _ => None,
    }
}
