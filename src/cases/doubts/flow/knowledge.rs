//! What is known of values at one point of a function.

use std::cmp::Ordering::{self, Equal, Greater, Less};
use std::collections::BTreeMap;

use super::values::{Ground, Range, Value};

/// Each branch copies what is known, so that is kept small. The oldest values are forgotten first.
const MOST_FACTS: usize = 96;

pub(super) const ORDERINGS: [Ordering; 3] = [Less, Equal, Greater];

/// For each way in which two integers may compare, why they don't.
#[derive(Clone, Copy, Default)]
pub(super) struct Exclusions([Option<Ground>; 3]);

impl Exclusions {
    pub fn of(self, ordering: Ordering) -> Option<Ground> {
        self.0[(ordering as isize + 1) as usize]
    }

    fn from_fn(ground: impl FnMut(Ordering) -> Option<Ground>) -> Self {
        Self(ORDERINGS.map(ground))
    }

    fn reversed(self) -> Self {
        Self::from_fn(|ordering| self.of(ordering.reverse()))
    }
}

/// A value with all that is known of its range, its type's limits included.
#[derive(Clone, Copy)]
pub(super) struct Ranged {
    pub value: Value,
    pub range: Range,
}

#[derive(Clone, Default)]
pub(super) struct Knowledge {
    ranges: BTreeMap<Value, Range>,
    /// The greater key of each pair stands first.
    orders: BTreeMap<(Value, Value), Exclusions>,
    /// Whether no run comes here.
    is_unreachable: bool,
    /// Why none does. There is no ground after a plain `return`.
    pub contradiction: Option<Ground>,
}

impl Knowledge {
    pub fn is_unreachable(&self) -> bool {
        self.is_unreachable
    }

    pub fn end(&mut self, contradiction: Option<Ground>) {
        if !self.is_unreachable {
            self.is_unreachable = true;
            self.contradiction = contradiction;
        }
    }

    pub fn range(&self, value: Value) -> Range {
        match value {
            Value::Number(number) => Range::new(number, number, None),
            Value::Symbol(_) => self.ranges.get(&value).copied().unwrap_or(Range::ANY),
        }
    }

    pub fn narrow(&mut self, value: Value, range: Range) {
        let known = self.range(value);
        let narrowed = known.narrowed(range);
        if known.low.at > range.high.at {
            self.end(known.low.ground.or(range.high.ground));
        } else if known.high.at < range.low.at {
            self.end(known.high.ground.or(range.low.ground));
        } else if matches!(value, Value::Symbol(_)) {
            self.ranges.insert(value, narrowed);
            if self.ranges.len() > MOST_FACTS {
                self.ranges.pop_first();
            }
        }
    }

    /// `comparison` is the ground where both sides are plain to see.
    pub fn exclusions(&self, left: Ranged, right: Ranged, comparison: Ground) -> Exclusions {
        let noted = self.noted(left.value, right.value);
        let (one, other) = (left.range, right.range);
        let by_low = Some(one.low.ground.or(other.high.ground).unwrap_or(comparison));
        let by_high = Some(one.high.ground.or(other.low.ground).unwrap_or(comparison));
        let by_ranges = |ordering| match ordering {
            Less | Greater if left.value == right.value => Some(comparison),
            Less if one.low.at >= other.high.at => by_low,
            Equal if one.low.at > other.high.at => by_low,
            Equal if one.high.at < other.low.at => by_high,
            Greater if one.high.at <= other.low.at => by_high,
            _ => None,
        };
        Exclusions::from_fn(|ordering| noted.of(ordering).or_else(|| by_ranges(ordering)))
    }

    /// Takes it that the two integers compare in one of the `allowed` ways.
    pub fn order(&mut self, left: Ranged, allowed: &[Ordering], right: Ranged, ground: Ground) {
        let before = self.exclusions(left, right, ground);
        if allowed.iter().all(|&it| before.of(it).is_some()) {
            // Of several grounds, the reader can see a type's own, but must be shown a check.
            let grounds = allowed.iter().filter_map(|&it| before.of(it));
            self.end(grounds.min_by_key(|it| !matches!(it, Ground::Code(_))));
            return;
        }
        let newly = |ordering| (!allowed.contains(&ordering)).then_some(ground);
        let after = Exclusions::from_fn(|it| before.of(it).or(newly(it)));
        self.note(left.value, right.value, after);
        self.narrow_beside(left, right.range, after, ground);
        self.narrow_beside(right, left.range, after.reversed(), ground);
    }

    fn narrow_beside(&mut self, own: Ranged, other: Range, excluded: Exclusions, ground: Ground) {
        let gap = i128::from(excluded.of(Equal).is_some());
        let mut range = Range::ANY.grounded(ground);
        if excluded.of(Less).is_some() && other.low.at > i128::MIN {
            range.low.at = other.low.at.saturating_add(gap);
        }
        if excluded.of(Greater).is_some() && other.high.at < i128::MAX {
            range.high.at = other.high.at.saturating_sub(gap);
        }
        self.narrow(own.value, range);
    }

    fn noted(&self, left: Value, right: Value) -> Exclusions {
        if left < right {
            return self.noted(right, left).reversed();
        }
        self.orders.get(&(left, right)).copied().unwrap_or_default()
    }

    fn note(&mut self, left: Value, right: Value, excluded: Exclusions) {
        if left < right {
            return self.note(right, left, excluded.reversed());
        }
        self.orders.insert((left, right), excluded);
        if self.orders.len() > MOST_FACTS {
            self.orders.pop_first();
        }
    }

    /// Adds all that `other` knows.
    pub fn learn(&mut self, other: &Self) {
        if other.is_unreachable {
            return self.end(other.contradiction);
        }
        for (&value, &range) in &other.ranges {
            self.narrow(value, range);
        }
        for (&(left, right), more) in &other.orders {
            let known = self.noted(left, right);
            let both = Exclusions::from_fn(|it| known.of(it).or(more.of(it)));
            self.note(left, right, both);
            if ORDERINGS.iter().all(|&it| both.of(it).is_some()) {
                self.end(both.of(Equal));
            }
        }
    }

    /// Keeps only what `other` knows too. Both are reachable.
    pub fn keep_shared(&mut self, other: &Self) {
        self.ranges.retain(|value, range| {
            let theirs = other.ranges.get(value);
            *range = range.widened(theirs.copied().unwrap_or(Range::ANY));
            theirs.is_some()
        });
        self.orders.retain(|pair, excluded| {
            let theirs = other.orders.get(pair).copied().unwrap_or_default();
            *excluded = Exclusions::from_fn(|it| theirs.of(it).and(excluded.of(it)));
            excluded.0.iter().any(Option::is_some)
        });
    }
}
