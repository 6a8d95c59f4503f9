//! Symbolic values, and the ranges in which integers lie.

use std::collections::HashMap;

use crate::ids::NodeId;

/// Stands for one value that the running function has had in hand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Value {
    /// An integer or a character. A boolean is 0 or 1.
    Number(i128),
    Symbol(u32),
}

/// Stands for the state of all memory but the followed variables. Any call may change that state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Heap(Value);

/// How a value comes about. Equal terms are equal values.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Term<'t> {
    /// A variable that is never assigned, by its binding.
    Variable(NodeId),
    /// Rust's `self`, or a constant whose declaration is out of sight.
    Named(&'t str),
    /// A Java field of this object, by its binding.
    OwnField(NodeId, Heap),
    Field(Value, &'t str, Heap),
    /// Without a heap, the length can never change.
    Length(Value, Option<Heap>),
    IsNull(Value),
    IsInstance(Value, &'t str),
    /// Of integers whose type has these limits.
    Arithmetic(Value, String, Value, Limits),
    /// Of values that may be no integers, so nothing follows from it but itself.
    Comparison(Value, &'static str, Value, Heap),
}

#[derive(Default)]
pub(super) struct Values<'t> {
    count: u32,
    by_term: HashMap<Term<'t>, Value>,
}

impl<'t> Values<'t> {
    /// A value of which nothing is known.
    pub fn fresh(&mut self) -> Value {
        self.count += 1;
        Value::Symbol(self.count)
    }

    pub fn fresh_heap(&mut self) -> Heap {
        Heap(self.fresh())
    }

    pub fn of(&mut self, term: Term<'t>) -> Value {
        let unused = self.fresh();
        *self.by_term.entry(term).or_insert(unused)
    }
}

/// The least and the greatest value of an integer type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Limits {
    pub least: i128,
    pub greatest: i128,
}

impl Limits {
    /// Of an integer whose type the source doesn't show.
    pub const UNKNOWN: Self = Self::new(i128::MIN, i128::MAX);

    pub const fn new(least: i128, greatest: i128) -> Self {
        Self { least, greatest }
    }
}

/// What the source shows of an expression's type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sort {
    Integer(Limits),
    Boolean,
    /// A standard string, array or collection.
    Sequence(Sequence),
    /// A written type that is none of those.
    Other,
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sequence {
    /// Its length never changes.
    Fixed,
    /// Only this thread can change its length.
    Growable,
    /// Another thread may change its length at any time.
    Shared,
}

/// What an expression evaluates to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Typed {
    pub value: Value,
    pub sort: Sort,
}

/// Why something is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(in crate::cases::doubts) enum Ground {
    /// This condition, assignment or declaration came before.
    Code(NodeId),
    /// By its type or its form, this expression is at least so much.
    Least(NodeId, i128),
    Greatest(NodeId, i128),
    /// This `cfg!` has one value in the build.
    Build(NodeId),
}

/// One end of a range. A literal needs no ground.
#[derive(Clone, Copy, Debug)]
pub(super) struct End {
    pub at: i128,
    pub ground: Option<Ground>,
}

/// Both ends belong to it. The limits of `i128` stand for no end.
#[derive(Clone, Copy, Debug)]
pub(super) struct Range {
    pub low: End,
    pub high: End,
}

impl Range {
    pub const ANY: Self = Self::new(i128::MIN, i128::MAX, None);

    pub const fn new(low: i128, high: i128, ground: Option<Ground>) -> Self {
        Self {
            low: End { at: low, ground },
            high: End { at: high, ground },
        }
    }

    pub fn only(number: i128, ground: Ground) -> Self {
        Self::new(number, number, Some(ground))
    }

    /// The range that `expression` has by its type or its form.
    pub fn inherent(limits: Limits, expression: NodeId) -> Self {
        let mut range = Self::new(limits.least, limits.greatest, None);
        range.low.ground = Some(Ground::Least(expression, limits.least));
        range.high.ground = Some(Ground::Greatest(expression, limits.greatest));
        range
    }

    pub fn lies_within(self, limits: Limits) -> bool {
        limits.least <= self.low.at && self.high.at <= limits.greatest
    }

    /// What lies in both. It is empty if its ends have crossed.
    pub fn narrowed(mut self, other: Self) -> Self {
        if other.low.at > self.low.at {
            self.low = other.low;
        }
        if other.high.at < self.high.at {
            self.high = other.high;
        }
        self
    }

    /// The least range that holds both.
    pub fn widened(mut self, other: Self) -> Self {
        if other.low.at < self.low.at {
            self.low = other.low;
        }
        if other.high.at > self.high.at {
            self.high = other.high;
        }
        self
    }

    /// Gives a ground to each end that has none.
    pub fn grounded(mut self, ground: Ground) -> Self {
        self.low.ground.get_or_insert(ground);
        self.high.ground.get_or_insert(ground);
        self
    }
}
