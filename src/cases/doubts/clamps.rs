//! A bound at which both branches do the same, as in `if (x > max) x = max;`. There no test can tell
//! `>` from `>=`.

use std::collections::BTreeMap;

use super::effects::{expression_of, only_reads, rest_after, unwrapped};
use crate::coverage::Doubt;
use crate::language::Language;
use crate::syntax::{Kind, Node, Role};

/// A longer comparison or branch is no clamp.
const MOST_NODES: usize = 60;

pub(super) fn doubt(comparison: Node<'_>) -> Option<Doubt> {
    let guard = expression_of(comparison);
    let choice = guard.parent().filter(|_| guard.role() == Role::Guard)?;
    if !matches!(choice.kind(), Kind::If | Kind::Ternary) || !is_short_read(guard) {
        return None;
    }
    let (left, _, right) = comparison.operation()?;
    let zero = Sum::of(left).minus(Sum::of(right));

    let then = Effect::of(choice.child(Role::Then)?)?;
    let mut last = choice;
    let otherwise = loop {
        let follows = rest_after(last).filter(|_| matches!(then, Effect::Returns(_)));
        let Some(branch) = last.child(Role::Else).or(follows) else {
            break Effect::Nothing;
        };
        // The other end of a clamp is taken to lie beyond this one.
        if last != choice || !is_other_end(unwrapped(branch), comparison) {
            break Effect::of(branch)?;
        }
        last = unwrapped(branch);
    };
    then.agrees_with(otherwise, &zero)
        .then_some(Doubt::SameAtBound)
}

fn is_short_read(code: Node<'_>) -> bool {
    code.subtree().nth(MOST_NODES).is_none() && only_reads(code)
}

/// Whether `next` compares the same value in the other direction, and clamps it there.
fn is_other_end(next: Node<'_>, comparison: Node<'_>) -> bool {
    let operations = || {
        Some((
            comparison.operation()?,
            next.child(Role::Guard)?.operation()?,
        ))
    };
    let Some(((value, first, _), (same, second, end))) = operations() else {
        return false;
    };
    let clamps = match next.child(Role::Then).and_then(Effect::of) {
        Some(Effect::Gives(given) | Effect::Returns(given) | Effect::Assigns(_, given)) => {
            given.text() == end.text()
        }
        _ => false,
    };
    let is_opposite = matches!((&first[..1], &second[..1]), ("<", ">") | (">", "<"));
    clamps && is_opposite && value.text() == same.text()
}

/// All that a simple branch does.
#[derive(Clone, Copy)]
enum Effect<'t> {
    Nothing,
    Gives(Node<'t>),
    Returns(Node<'t>),
    /// To this place, this value.
    Assigns(Node<'t>, Node<'t>),
    /// It adds this number to a place, or takes it away.
    Shifts(Node<'t>),
}

impl<'t> Effect<'t> {
    fn of(branch: Node<'t>) -> Option<Self> {
        let code = unwrapped(branch);
        let is_result = code.is_tail() && code.parent()?.is_in(Kind::Function);
        let (effect, value) = match code.kind() {
            Kind::Return => {
                let value = code.child(Role::Value)?;
                (Self::Returns(value), value)
            }
            Kind::Assign => {
                let (place, operator, value) = code.operation()?;
                let is_number = code.tree.language == Language::Rust
                    || matches!(place.type_as_written(), Some("int" | "long"));
                match operator.as_str() {
                    _ if !is_short_read(place) => return None,
                    "=" => (Self::Assigns(place, value), value),
                    "+=" | "-=" if is_number => (Self::Shifts(value), value),
                    _ => return None,
                }
            }
            _ if is_result => (Self::Returns(code), code),
            Kind::Block | Kind::If | Kind::Let => return None,
            _ if code.is_in(Kind::Statement) => return None,
            _ => (Self::Gives(code), code),
        };
        is_short_read(value).then_some(effect)
    }

    /// Given that `zero` is 0.
    fn agrees_with(self, other: Self, zero: &Sum) -> bool {
        let is_zero = |sum: Sum| (-2..=2).any(|factor| sum == zero.times(factor));
        let (one, other) = match (self, other) {
            (Self::Shifts(amount), Self::Nothing) => return is_zero(Sum::of(amount)),
            (Self::Gives(one), Self::Gives(other)) | (Self::Returns(one), Self::Returns(other)) => {
                (one, other)
            }
            (Self::Assigns(place, value), Self::Nothing) => (place, value),
            (Self::Assigns(place, one), Self::Assigns(same, other))
                if place.text() == same.text() =>
            {
                (one, other)
            }
            _ => return false,
        };
        is_zero(Sum::of(one).minus(Sum::of(other)))
    }
}

/// A sum of multiples of code, by that code. The empty code stands for 1.
#[derive(Clone, Default, PartialEq)]
struct Sum(BTreeMap<String, i128>);

impl Sum {
    fn of(expression: Node<'_>) -> Self {
        let node = expression.without_parens();
        if let Some(number) = node.integer_value().filter(|it| i64::try_from(*it).is_ok()) {
            return Self(BTreeMap::from([(String::new(), 1)])).times(number);
        }
        if matches!(node.text(), "0.0" | "0d" | "0f" | "0.0d" | "0.0f") {
            return Self::default();
        }
        match (node.operation(), node.child(Role::Value)) {
            (Some((left, operator, right)), _) if is_additive(node, &operator) => {
                let sign = if operator == "-" { 1 } else { -1 };
                Self::of(left).minus(Self::of(right).times(sign))
            }
            (None, Some(operand)) if node.is(Kind::Unary) && node.text().starts_with('-') => {
                Self::of(operand).times(-1)
            }
            _ => Self(BTreeMap::from([(node.tokens().collect(), 1)])),
        }
    }

    fn times(&self, factor: i128) -> Self {
        let parts = self
            .0
            .iter()
            .map(|(code, count)| (code.clone(), count * factor));
        Self(parts.filter(|(_, count)| *count != 0).collect())
    }

    fn minus(mut self, other: Self) -> Self {
        for (code, count) in other.0 {
            *self.0.entry(code).or_default() -= count;
        }
        self.0.retain(|_, count| *count != 0);
        self
    }
}

/// Java's `+` also joins strings.
fn is_additive(operation: Node<'_>, operator: &str) -> bool {
    let has_number = operation.children().any(|it| it.integer_value().is_some());
    operator == "-" || operator == "+" && (has_number || operation.tree.language == Language::Rust)
}
