//! Which pairs of tests have been tried.
//!
//! Two tests are tried as *neighbours* when one runs right after the other. They are tried *on a static* when one
//! was the last to write it before the other used it; a fresh process counts as a writer too.

use std::collections::HashMap;

use roaring::RoaringBitmap;
use serde::Serialize;

use super::suite::{Number, Suite};

/// The last writer of a static; `None` in a fresh process.
pub(super) type Writer = Option<Number>;

/// What a new pair is worth, beside 1 for new neighbours. A test that writes the static too often sets it up itself.
const READER_WORTH: f64 = 1000.0;
const WRITER_WORTH: f64 = 10.0;

pub(super) struct Tried<'a> {
    suite: &'a Suite,
    followers: Vec<RoaringBitmap>,
    users: HashMap<(usize, Writer), RoaringBitmap>,
}

/// A place in an order.
pub(super) struct Walk {
    previous: Option<Number>,
    writers: Vec<Writer>,
}

impl Walk {
    pub fn new(suite: &Suite) -> Self {
        Self {
            previous: None,
            writers: vec![None; suite.statics.len()],
        }
    }

    pub fn pass(&mut self, suite: &Suite, test: Number) {
        self.previous = Some(test);
        let written = suite.test(test).touches.iter().filter(|touch| touch.writes);
        written.for_each(|touch| self.writers[touch.variable] = Some(test));
    }

    fn neighbour(&self, suite: &Suite, test: Number) -> Option<Number> {
        self.previous
            .filter(|&previous| suite.process(previous) == suite.process(test))
    }
}

/// How much of the search is done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Pairs {
    pub on_statics: Tally,
    /// Neighbours within one Java class, or one Rust test binary.
    pub close_neighbours: Tally,
    pub neighbours: Tally,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Tally {
    pub tried: u64,
    pub total: u64,
}

impl<'a> Tried<'a> {
    pub fn new(suite: &'a Suite) -> Self {
        Self {
            suite,
            followers: vec![RoaringBitmap::new(); suite.len()],
            users: HashMap::new(),
        }
    }

    /// `None` stands for a test that has since been removed.
    pub fn add(&mut self, order: impl IntoIterator<Item = Option<Number>>) {
        let mut walk = Walk::new(self.suite);
        for test in order {
            let Some(test) = test else {
                walk.previous = None;
                continue;
            };
            if let Some(previous) = walk.neighbour(self.suite, test) {
                self.followers[previous as usize].insert(test);
            }
            for touch in &self.suite.test(test).touches {
                self.users
                    .entry((touch.variable, walk.writers[touch.variable]))
                    .or_default()
                    .insert(test);
            }
            walk.pass(self.suite, test);
        }
    }

    /// The worth of the pairs that running `test` next would try for the first time.
    pub fn gain(&self, walk: &Walk, test: Number) -> f64 {
        let is_new = walk
            .neighbour(self.suite, test)
            .is_some_and(|previous| !self.followers[previous as usize].contains(test));
        let on_statics = self.suite.test(test).touches.iter().map(|touch| {
            let worth = if touch.writes {
                WRITER_WORTH
            } else {
                READER_WORTH
            };
            worth * self.promise(touch.variable, walk.writers[touch.variable], &[test])
        });
        f64::from(u8::from(is_new)) + on_statics.sum::<f64>()
    }

    pub fn gain_of_order(&self, order: &[Number]) -> f64 {
        let mut walk = Walk::new(self.suite);
        let step = |&test: &Number| {
            let gain = self.gain(&walk, test);
            walk.pass(self.suite, test);
            gain
        };
        order.iter().map(step).sum()
    }

    /// How many of `users` have yet to follow `writer`, made less for a writer that is like many others.
    pub fn promise(&self, variable: usize, writer: Writer, users: &[Number]) -> f64 {
        let tried = self.users.get(&(variable, writer));
        let untried = users
            .iter()
            .filter(|&&user| tried.is_none_or(|tried| !tried.contains(user)))
            .count();
        untried as f64
            / writer.map_or(1, |writer| self.suite.statics[variable].writers[&writer]) as f64
    }

    pub fn pairs(&self) -> Pairs {
        let mut pairs = Pairs::default();
        pairs.on_statics.tried = self.users.values().map(RoaringBitmap::len).sum();
        for shared in &self.suite.statics {
            let (writers, readers) = (shared.writers.len() as u64, shared.readers.len() as u64);
            pairs.on_statics.total += (writers + 1) * readers + writers * writers;
        }
        let (mut processes, mut classes) = (
            HashMap::<_, RoaringBitmap>::new(),
            HashMap::<_, RoaringBitmap>::new(),
        );
        for (number, test) in (0..).zip(&self.suite.tests) {
            processes
                .entry(test.groups.first())
                .or_default()
                .insert(number);
            classes
                .entry(test.groups.last())
                .or_default()
                .insert(number);
        }
        for (tally, groups) in [
            (&mut pairs.neighbours, processes),
            (&mut pairs.close_neighbours, classes),
        ] {
            for group in groups.values() {
                tally.tried += group
                    .iter()
                    .map(|test| self.followers[test as usize].intersection_len(group))
                    .sum::<u64>();
                tally.total += group.len() * (group.len() - 1);
            }
        }
        pairs
    }
}
