//! The countable parts of one file, and the slots that record them.

use roaring::RoaringBitmap;
use serde::{Deserialize, Serialize, Serializer};
use smallvec::SmallVec;

/// A set of slots. A slot is one thing that a probe can record: a statement begun, or one vector of
/// a guard.
pub(crate) type Hits = RoaringBitmap;

/// The slots that show that something happened: any one of them will do.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct Slots(pub SmallVec<[u32; 2]>);

impl Slots {
    pub fn one(slot: u32) -> Self {
        Self(smallvec::smallvec![slot])
    }

    pub fn are_hit(&self, hits: &Hits) -> bool {
        self.0.iter().any(|&slot| hits.contains(slot))
    }
}

/// A stretch of the user's own file, also for an element of a variant: there it is the origin of
/// the copy.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
pub(crate) struct Place {
    /// Byte offsets into [`crate::coverage::MeasuredFile::text`].
    pub start: u32,
    pub end: u32,
    /// From 1, inclusive. A statement's lines end before the first block inside it.
    pub line: u32,
    pub last_line: u32,
}

impl Place {
    pub fn holds_start_of(self, other: Self) -> bool {
        (self.start..self.end).contains(&other.start)
    }

    /// The code at this place of a file's `text`; none if the text is unknown.
    pub fn of(self, text: &str) -> &str {
        text.get(self.start as usize..self.end as usize)
            .unwrap_or_default()
    }
}

/// A statement, or an arm of a `switch` or `match`.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub(crate) struct Point {
    pub place: Place,
    pub slots: Slots,
}

/// The guard of an `if`, a loop and the like.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub(crate) struct Guard {
    pub place: Place,
    pub conditions: Vec<Place>,
    /// Every way through its conditions.
    pub vectors: Vec<Vector>,
}

/// One way through a guard. Bit `i` speaks of condition `i`; a guard has at most 128.
#[derive(Clone, Debug, PartialEq, Deserialize)]
pub(crate) struct Vector {
    pub evaluated: u128,
    /// Zero where a condition isn't evaluated.
    pub values: u128,
    pub outcome: bool,
    pub slots: Slots,
}

impl Guard {
    /// Those of the vectors that are `chosen`.
    pub fn slots_where(&self, chosen: impl Fn(&Vector) -> bool) -> Slots {
        let vectors = self.vectors.iter().filter(|vector| chosen(vector));
        Slots(
            vectors
                .flat_map(|vector| vector.slots.0.iter().copied())
                .collect(),
        )
    }

    pub fn slots_of_outcome(&self, outcome: bool) -> Slots {
        self.slots_where(|vector| vector.outcome == outcome)
    }
}

impl Vector {
    /// `None` for a condition that isn't evaluated.
    pub fn value(&self, condition: usize) -> Option<bool> {
        let bit = 1 << condition;
        (self.evaluated & bit != 0).then_some(self.values & bit != 0)
    }
}

/// All that is counted in one file, as written or as one rule rewrote it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Elements {
    pub statements: Vec<Point>,
    pub guards: Vec<Guard>,
    pub arms: Vec<Point>,
}

// A measurement has millions of these four, and the names of their fields would be most of its
// bytes. So they are stored as lists, in the order of their fields, which must therefore stay.
// A derived `Deserialize` reads a list as well as names.

impl Serialize for Place {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.start, self.end, self.line, self.last_line).serialize(serializer)
    }
}

impl Serialize for Point {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.place, &self.slots).serialize(serializer)
    }
}

impl Serialize for Guard {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.place, &self.conditions, &self.vectors).serialize(serializer)
    }
}

impl Serialize for Vector {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        // A `u128` always takes 18 bytes, and is read from a shorter number too.
        match (u64::try_from(self.evaluated), u64::try_from(self.values)) {
            (Ok(evaluated), Ok(values)) => {
                (evaluated, values, self.outcome, &self.slots).serialize(serializer)
            }
            _ => (self.evaluated, self.values, self.outcome, &self.slots).serialize(serializer),
        }
    }
}
