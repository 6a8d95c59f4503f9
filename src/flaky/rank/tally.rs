//! Counts covered elements as tests are added one by one, looking only at what each test touches.

use crate::coverage::{Criterion, Guard, Hits, Measurement, Point};

/// Elements that are judged together.
enum Unit<'a> {
    Point(&'a Point),
    Guard(&'a Guard),
}

/// The elements of one criterion, found by slot.
pub(super) struct Index<'a> {
    criterion: Criterion,
    units: Vec<Unit<'a>>,
    /// Pairs of a slot and a unit that it bears on, sorted.
    by_slot: Vec<(u32, u32)>,
    /// How many elements of each unit all tests together cover.
    attainable: Vec<u32>,
}

impl<'a> Index<'a> {
    pub fn new(measurement: &'a Measurement, criterion: Criterion) -> Self {
        let mut units = Vec::new();
        for elements in measurement.files.iter().map(|file| &file.elements) {
            match criterion {
                Criterion::Statement => units.extend(elements.statements.iter().map(Unit::Point)),
                _ => units.extend(elements.guards.iter().map(Unit::Guard)),
            }
            if criterion == Criterion::Decision {
                units.extend(elements.arms.iter().map(Unit::Point));
            }
        }
        let mut by_slot = Vec::new();
        for (number, unit) in (0..).zip(&units) {
            match unit {
                Unit::Point(point) => {
                    by_slot.extend(point.slots.0.iter().map(|&slot| (slot, number)))
                }
                Unit::Guard(guard) => {
                    by_slot.extend(
                        guard
                            .vectors
                            .iter()
                            .flat_map(|vector| &vector.slots.0)
                            .map(|&slot| (slot, number)),
                    );
                }
            }
        }
        by_slot.sort_unstable();
        let mut index = Self {
            criterion,
            units,
            by_slot,
            attainable: Vec::new(),
        };
        index.attainable = index.tally(measurement.hits_of(|_| true)).covered;
        index
    }

    /// Starts a count from `hits`.
    pub fn tally(&self, hits: Hits) -> Tally<'_> {
        let covered = (0..self.units.len())
            .map(|unit| self.covered(unit, &hits))
            .collect();
        Tally {
            index: self,
            hits,
            covered,
        }
    }

    fn covered(&self, unit: usize, hits: &Hits) -> u32 {
        match self.units[unit] {
            Unit::Point(point) => point.slots.are_hit(hits).into(),
            Unit::Guard(guard) => {
                let mut judged = Vec::new();
                guard.judge(self.criterion, hits, &mut judged);
                judged.iter().map(|&(_, covered)| u32::from(covered)).sum()
            }
        }
    }

    fn touched_by(&self, slots: &Hits) -> Vec<usize> {
        let mut units = Vec::new();
        for slot in slots {
            let first = self.by_slot.partition_point(|&(other, _)| other < slot);
            let pairs = self.by_slot[first..]
                .iter()
                .take_while(|&&(other, _)| other == slot);
            units.extend(pairs.map(|&(_, unit)| unit as usize));
        }
        units.sort_unstable();
        units.dedup();
        units
    }
}

/// What adding one test would bring.
#[derive(Clone, Copy, Default)]
pub(super) struct Gain {
    pub now: u64,
    /// Whichever tests are added first. Only under MC/DC is it more: another test may bring the other half of a pair.
    pub at_most: u64,
}

/// The coverage of a growing set of tests.
#[derive(Clone)]
pub(super) struct Tally<'a> {
    index: &'a Index<'a>,
    hits: Hits,
    covered: Vec<u32>,
}

impl Tally<'_> {
    /// How many elements the other tests would add.
    pub fn missing(&self) -> u64 {
        self.index
            .attainable
            .iter()
            .zip(&self.covered)
            .map(|(all, now)| u64::from(all - now))
            .sum()
    }

    pub fn gain(&self, hits: &Hits) -> Gain {
        let new = hits - &self.hits;
        let mut gain = Gain::default();
        if new.is_empty() {
            return gain;
        }
        let joined = &self.hits | &new;
        for unit in self.index.touched_by(&new) {
            let after = self.index.covered(unit, &joined);
            let at_most = if self.index.criterion == Criterion::Mcdc {
                self.index.attainable[unit]
            } else {
                after
            };
            gain.now += u64::from(after - self.covered[unit]);
            gain.at_most += u64::from(at_most - self.covered[unit]);
        }
        gain
    }

    /// Adds a test, and tells how many elements that covers.
    pub fn add(&mut self, hits: &Hits) -> u64 {
        let new = hits - &self.hits;
        self.hits |= &new;
        let mut gain = 0;
        for unit in self.index.touched_by(&new) {
            let after = self.index.covered(unit, &self.hits);
            gain += u64::from(after - std::mem::replace(&mut self.covered[unit], after));
        }
        gain
    }
}
