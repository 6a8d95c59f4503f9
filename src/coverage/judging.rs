//! What the elements of each criterion are, and when each is covered.

use super::criteria::{AnyCriterion, Criterion};
use super::elements::{Elements, Guard, Hits, Place, Point, Vector};
use super::own_criteria::{ConditionVector, CoverageCriterion};

/// One element under one criterion. An element of a variant equals the one that it is a copy of.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Element {
    pub place: Place,
    pub part: Part,
}

impl Element {
    /// The outcome or value that it stands for, where there are two.
    pub fn value(self) -> Option<bool> {
        match self.part {
            Part::Value(value) => Some(value),
            Part::Whole | Part::Numbered { .. } => None,
        }
    }
}

/// Tells apart the elements at one place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Part {
    Whole,
    /// An outcome of a guard, or a value of a condition.
    Value(bool),
    /// One of those that a program's own criterion counts in a guard.
    Numbered {
        number: usize,
        among: usize,
    },
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Judged {
    pub element: Element,
    pub is_covered: bool,
}

impl Judged {
    fn new(place: Place, part: Part, is_covered: bool) -> Self {
        Self {
            element: Element { place, part },
            is_covered,
        }
    }
}

impl Elements {
    /// Each element of `criterion` and whether `hits` cover it, always in the same order.
    pub fn judge(&self, criterion: &AnyCriterion, hits: &Hits) -> Vec<Judged> {
        let mut judged = Vec::new();
        for guard in &self.guards {
            match criterion {
                AnyCriterion::BuiltIn(built_in) => guard.judge(*built_in, hits, &mut judged),
                AnyCriterion::Own(own) => guard.judge_own(own.as_ref(), hits, &mut judged),
            }
        }

        let points: &[Point] = match criterion {
            AnyCriterion::BuiltIn(Criterion::Statement) => &self.statements,
            AnyCriterion::BuiltIn(Criterion::Decision) => &self.arms,
            _ => &[],
        };
        for point in points {
            let is_covered = point.slots.are_hit(hits);
            judged.push(Judged::new(point.place, Part::Whole, is_covered));
        }
        judged
    }
}

impl Guard {
    /// Adds its elements under `criterion` to `judged`.
    pub fn judge(&self, criterion: Criterion, hits: &Hits, judged: &mut Vec<Judged>) {
        match criterion {
            Criterion::Statement => {}
            Criterion::Decision => {
                for outcome in [true, false] {
                    let is_covered = self.taken(hits).any(|vector| vector.outcome == outcome);
                    judged.push(Judged::new(self.place, Part::Value(outcome), is_covered));
                }
            }
            Criterion::Condition => {
                let taken: Vec<&Vector> = self.taken(hits).collect();
                for (condition, &place) in self.conditions.iter().enumerate() {
                    for value in [true, false] {
                        let is_covered = taken
                            .iter()
                            .any(|vector| vector.value(condition) == Some(value));
                        judged.push(Judged::new(place, Part::Value(value), is_covered));
                    }
                }
            }
            Criterion::Mcdc => {
                let shown = self.independent_conditions(hits);
                for (condition, &place) in self.conditions.iter().enumerate() {
                    let is_covered = shown & (1 << condition) != 0;
                    judged.push(Judged::new(place, Part::Whole, is_covered));
                }
            }
        }
    }

    fn judge_own(&self, criterion: &dyn CoverageCriterion, hits: &Hits, judged: &mut Vec<Judged>) {
        let mut possible = Vec::new();
        let mut taken = Vec::new();
        for vector in &self.vectors {
            possible.push(ConditionVector::of(self, vector));
            if vector.slots.are_hit(hits) {
                taken.push(ConditionVector::of(self, vector));
            }
        }

        let among = criterion.elements(&possible);
        for number in 0..among {
            let is_covered = criterion.is_covered(number, &possible, &taken);
            let part = Part::Numbered { number, among };
            judged.push(Judged::new(self.place, part, is_covered));
        }
    }

    fn taken<'g>(&'g self, hits: &'g Hits) -> impl Iterator<Item = &'g Vector> {
        let vectors = self.vectors.iter();
        vectors.filter(|vector| vector.slots.are_hit(hits))
    }

    /// A bit for each condition in which two vectors differ that differ in their outcome, and in no
    /// other condition that both evaluated.
    fn independent_conditions(&self, hits: &Hits) -> u128 {
        let (true_ways, false_ways): (Vec<&Vector>, Vec<&Vector>) =
            self.taken(hits).partition(|vector| vector.outcome);
        let mut shown = 0;
        for true_way in &true_ways {
            for false_way in &false_ways {
                let both_evaluated = true_way.evaluated & false_way.evaluated;
                let differing = (true_way.values ^ false_way.values) & both_evaluated;
                if differing.count_ones() == 1 {
                    shown |= differing;
                }
            }
        }
        shown
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::coverage::elements::Slots;

    /// `a && b`. Slot 0 is `a` false, slot 1 is `b` false, and slot 2 is both true.
    fn conjunction() -> Elements {
        let vector = |evaluated, values, outcome, slot| Vector {
            evaluated,
            values,
            outcome,
            slots: Slots::one(slot),
        };
        let guard = Guard {
            place: Place::default(),
            conditions: vec![Place::default(); 2],
            vectors: vec![
                vector(0b01, 0b00, false, 0),
                vector(0b11, 0b01, false, 1),
                vector(0b11, 0b11, true, 2),
            ],
        };
        Elements {
            guards: vec![guard],
            ..Elements::default()
        }
    }

    fn covered(criterion: Criterion, slots: &[u32]) -> Vec<bool> {
        let judged = conjunction().judge(&criterion.into(), &slots.iter().collect());
        judged.iter().map(|judged| judged.is_covered).collect()
    }

    #[test]
    fn a_skipped_condition_has_no_value() {
        assert_eq!(covered(Criterion::Decision, &[0]), [false, true]);
        assert_eq!(
            covered(Criterion::Condition, &[0]),
            [false, true, false, false]
        );
    }

    #[test]
    fn mcdc_takes_a_pair_with_both_outcomes() {
        assert_eq!(covered(Criterion::Mcdc, &[0, 1]), [false, false]);
        assert_eq!(covered(Criterion::Mcdc, &[0, 2]), [true, false]);
        assert_eq!(covered(Criterion::Mcdc, &[1, 2]), [false, true]);
    }
}
