//! The four criteria: what their elements are, and when each is covered.

use std::fmt::{self, Display};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::{Elements, Guard, Hits, Place, Point, Vector};
use crate::error::Error;

/// A way to count coverage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Criterion {
    /// Each statement begins.
    Statement,
    /// Each guard is true and false, and each arm is taken.
    Decision,
    /// Each condition of a guard is true and false.
    Condition,
    /// Each condition is shown to decide its guard.
    Mcdc,
}

impl Criterion {
    pub(crate) const ALL: [Self; 4] =
        [Self::Statement, Self::Decision, Self::Condition, Self::Mcdc];

    pub(crate) fn name(self) -> &'static str {
        ["statement", "decision", "condition", "mcdc"][self as usize]
    }
}

impl Display for Criterion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Criterion {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let found = Self::ALL
            .into_iter()
            .find(|criterion| criterion.name() == name);
        found.ok_or_else(|| Error::unknown("criterion", name, Self::ALL.map(Self::name)))
    }
}

/// One element under one criterion. An element of a variant equals the element that it is a copy of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Element {
    pub place: Place,
    /// The outcome or value that it stands for, where there are two.
    pub value: Option<bool>,
}

impl Elements {
    /// Each element of `criterion` and whether `hits` cover it, always in the same order.
    pub fn judge(&self, criterion: Criterion, hits: &Hits) -> Vec<(Element, bool)> {
        let point = |point: &Point| {
            (
                Element {
                    place: point.place,
                    value: None,
                },
                point.slots.are_hit(hits),
            )
        };
        if criterion == Criterion::Statement {
            return self.statements.iter().map(point).collect();
        }
        let mut judged = Vec::new();
        for guard in &self.guards {
            guard.judge(criterion, hits, &mut judged);
        }
        if criterion == Criterion::Decision {
            judged.extend(self.arms.iter().map(point));
        }
        judged
    }
}

impl Guard {
    pub fn judge(&self, criterion: Criterion, hits: &Hits, judged: &mut Vec<(Element, bool)>) {
        let seen: Vec<&Vector> = self
            .vectors
            .iter()
            .filter(|vector| vector.slots.are_hit(hits))
            .collect();
        let conditions = self
            .conditions
            .iter()
            .enumerate()
            .map(|(index, &place)| (1u128 << index, place));
        match criterion {
            Criterion::Statement => {}
            Criterion::Decision => judged.extend([true, false].map(|outcome| {
                let taken = seen.iter().any(|vector| vector.outcome == outcome);
                (
                    Element {
                        place: self.place,
                        value: Some(outcome),
                    },
                    taken,
                )
            })),
            Criterion::Condition => judged.extend(conditions.flat_map(|(bit, place)| {
                [true, false].map(|value| {
                    let had = seen
                        .iter()
                        .any(|v| v.evaluated & bit != 0 && (v.values & bit != 0) == value);
                    (
                        Element {
                            place,
                            value: Some(value),
                        },
                        had,
                    )
                })
            })),
            Criterion::Mcdc => {
                let shown = independent_conditions(&seen);
                judged.extend(
                    conditions
                        .map(|(bit, place)| (Element { place, value: None }, shown & bit != 0)),
                );
            }
        }
    }
}

/// The conditions for which two vectors differ in the outcome, and in no other condition that both evaluated.
fn independent_conditions(seen: &[&Vector]) -> u128 {
    let with = |outcome: bool| seen.iter().filter(move |vector| vector.outcome == outcome);
    with(true)
        .flat_map(|yes| {
            with(false).map(move |no| (yes.values ^ no.values) & yes.evaluated & no.evaluated)
        })
        .filter(|differing| differing.count_ones() == 1)
        .fold(0, |shown, bit| shown | bit)
}
