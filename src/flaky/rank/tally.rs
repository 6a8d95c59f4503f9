//! Counts covered elements as tests are added one by one, looking only at what each test touches.

use super::index::ElementIndex;
use crate::coverage::{Criterion, Hits};

/// How many elements adding one test would bring.
#[derive(Clone, Copy, Default)]
pub(super) struct Gain {
    pub now: u64,
    /// Whichever tests are added first. It is more than `now` only under MC/DC, where another test
    /// may bring the other half of a pair.
    pub at_most: u64,
}

/// The coverage of a growing set of tests.
#[derive(Clone)]
pub(super) struct RepairTally<'a> {
    index: &'a ElementIndex<'a>,
    hits: Hits,
    /// How many elements of each group are covered.
    covered: Vec<u32>,
}

impl<'a> RepairTally<'a> {
    pub fn new(index: &'a ElementIndex<'a>, hits: Hits) -> Self {
        Self {
            index,
            covered: index.covered_in_each(&hits),
            hits,
        }
    }

    /// How many elements the other tests would add.
    pub fn missing(&self) -> u64 {
        let counts = self.index.attainable.iter().zip(&self.covered);
        counts
            .map(|(attainable, covered)| u64::from(attainable - covered))
            .sum()
    }

    pub fn gain(&self, hits: &Hits) -> Gain {
        let mut gain = Gain::default();
        let new_hits = hits - &self.hits;
        if new_hits.is_empty() {
            return gain;
        }

        let all_hits = &self.hits | &new_hits;
        for group in self.index.touched_by(&new_hits) {
            let before = self.covered[group.index()];
            let after = self.index.covered_in(group, &all_hits);
            let at_most = if self.index.criterion == Criterion::Mcdc {
                self.index.attainable[group.index()]
            } else {
                after
            };
            gain.now += u64::from(after - before);
            gain.at_most += u64::from(at_most - before);
        }
        gain
    }

    /// Adds a test, and tells how many more elements are covered now.
    pub fn add(&mut self, hits: &Hits) -> u64 {
        let new_hits = hits - &self.hits;
        self.hits |= &new_hits;

        let mut gain = 0;
        for group in self.index.touched_by(&new_hits) {
            let after = self.index.covered_in(group, &self.hits);
            gain += u64::from(after - self.covered[group.index()]);
            self.covered[group.index()] = after;
        }
        gain
    }
}
