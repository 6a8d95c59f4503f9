//! Which pairs of tests have been tried.
//!
//! Two tests are tried as *neighbours* when one runs right after the other. They are tried *on a
//! static* when one was the last to write it before the other used it. A fresh process counts as a
//! writer too.

use std::collections::HashMap;

use roaring::RoaringBitmap;
use serde::Serialize;

use super::suite::{GroupId, StaticId, Suite, SuiteTest, TestIndex};

/// What a new pair on a static is worth, beside 1 for new neighbours. A test that writes the static
/// too often sets it up itself, and so is worth less.
const READER_WORTH: f64 = 1000.0;
const WRITER_WORTH: f64 = 10.0;

/// A static as one writer left it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct StaticState {
    pub variable: StaticId,
    /// `None` in a fresh process.
    pub writer: Option<TestIndex>,
}

/// How things stand at one place in an order.
pub(super) struct Cursor<'a> {
    suite: &'a Suite,
    previous: Option<TestIndex>,
    /// By static.
    last_writers: Vec<Option<TestIndex>>,
}

impl<'a> Cursor<'a> {
    pub fn at_start(suite: &'a Suite) -> Self {
        Self {
            suite,
            previous: None,
            last_writers: vec![None; suite.statics.len()],
        }
    }

    pub fn move_past(&mut self, test: TestIndex) {
        self.previous = Some(test);
        for touch in &self.suite.test(test).touches {
            if touch.writes {
                self.last_writers[touch.variable.0] = Some(test);
            }
        }
    }

    /// The test that `next` would follow in its own process.
    fn neighbour_of(&self, next: TestIndex) -> Option<TestIndex> {
        self.previous
            .filter(|&previous| self.suite.process(previous) == self.suite.process(next))
    }

    fn state_of(&self, variable: StaticId) -> StaticState {
        StaticState {
            variable,
            writer: self.last_writers[variable.0],
        }
    }
}

/// How much of the search is done.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub(crate) struct PairCounts {
    pub on_statics: PairCount,
    /// Neighbours within one Java class, or one Rust test binary.
    pub close_neighbours: PairCount,
    pub neighbours: PairCount,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub(crate) struct PairCount {
    pub tried: u64,
    pub total: u64,
}

pub(super) struct TriedPairs<'a> {
    suite: &'a Suite,
    /// For each test, those that have run right after it.
    followers: Vec<RoaringBitmap>,
    /// The tests that have used a static in that state.
    users: HashMap<StaticState, RoaringBitmap>,
}

impl<'a> TriedPairs<'a> {
    pub fn new(suite: &'a Suite) -> Self {
        Self {
            suite,
            followers: vec![RoaringBitmap::new(); suite.len()],
            users: HashMap::new(),
        }
    }

    /// `None` stands for a test that has since been removed.
    pub fn add(&mut self, order: impl IntoIterator<Item = Option<TestIndex>>) {
        let mut cursor = Cursor::at_start(self.suite);
        for test in order {
            let Some(test) = test else {
                cursor.previous = None;
                continue;
            };
            if let Some(previous) = cursor.neighbour_of(test) {
                self.followers[previous.position()].insert(test.0);
            }
            for touch in &self.suite.test(test).touches {
                let state = cursor.state_of(touch.variable);
                self.users.entry(state).or_default().insert(test.0);
            }
            cursor.move_past(test);
        }
    }

    /// The worth of the pairs that running `test` next would try for the first time.
    pub fn gain(&self, cursor: &Cursor, test: TestIndex) -> f64 {
        let mut gain = 0.0;
        for touch in &self.suite.test(test).touches {
            let worth = if touch.writes {
                WRITER_WORTH
            } else {
                READER_WORTH
            };
            gain += worth * self.promise(cursor.state_of(touch.variable), &[test]);
        }
        if let Some(previous) = cursor.neighbour_of(test)
            && !self.followers[previous.position()].contains(test.0)
        {
            gain += 1.0;
        }
        gain
    }

    pub fn gain_of_order(&self, order: &[TestIndex]) -> f64 {
        let mut cursor = Cursor::at_start(self.suite);
        let mut gain = 0.0;
        for &test in order {
            gain += self.gain(&cursor, test);
            cursor.move_past(test);
        }
        gain
    }

    /// How many of `users` have yet to meet this state, made less for a writer that is like many
    /// others.
    pub fn promise(&self, state: StaticState, users: &[TestIndex]) -> f64 {
        let untried = match self.users.get(&state) {
            Some(tried) => users.iter().filter(|user| !tried.contains(user.0)).count(),
            None => users.len(),
        };
        let alike = match state.writer {
            Some(writer) => self.suite.shared(state.variable).writers[&writer],
            None => 1,
        };
        untried as f64 / alike as f64
    }

    pub fn counts(&self) -> PairCounts {
        PairCounts {
            on_statics: self.count_on_statics(),
            close_neighbours: self.count_neighbours(SuiteTest::innermost_group),
            neighbours: self.count_neighbours(SuiteTest::process),
        }
    }

    fn count_on_statics(&self) -> PairCount {
        let mut total = 0;
        for shared in &self.suite.statics {
            let writers = shared.writers.len() as u64;
            let readers = shared.readers.len() as u64;
            // Each user can follow a fresh process, or any writer but itself.
            total += readers * (writers + 1) + writers * writers;
        }
        PairCount {
            tried: self.users.values().map(RoaringBitmap::len).sum(),
            total,
        }
    }

    /// Of the ordered pairs of tests that share a group.
    fn count_neighbours(&self, group_of: fn(&SuiteTest) -> GroupId) -> PairCount {
        let mut groups: HashMap<GroupId, RoaringBitmap> = HashMap::new();
        for test in self.suite.indices() {
            let group = group_of(self.suite.test(test));
            groups.entry(group).or_default().insert(test.0);
        }

        let mut count = PairCount::default();
        for members in groups.values() {
            count.total += members.len() * (members.len() - 1);
            for member in members {
                count.tried += self.followers[member as usize].intersection_len(members);
            }
        }
        count
    }
}
