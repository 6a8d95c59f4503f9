//! Sets of tests that must stay together. Tests are known by their index.

use std::collections::{BTreeMap, HashMap};

/// Something that tests share.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Tie<'a> {
    Class(&'a str),
    Context(&'a str),
    Group(usize),
    Resource(&'a str),
    Strand(&'a str),
    Turn(&'a str),
}

pub(super) struct Links<'a> {
    /// Each leads towards the lowest index of its set.
    parents: Vec<usize>,
    first_holders: HashMap<Tie<'a>, usize>,
}

impl<'a> Links<'a> {
    pub fn new(tests: usize) -> Self {
        Self {
            parents: (0..tests).collect(),
            first_holders: HashMap::new(),
        }
    }

    /// Joins the test with all others that have this tie.
    pub fn tie(&mut self, test: usize, tie: Tie<'a>) {
        let first_holder = *self.first_holders.entry(tie).or_insert(test);
        let one = self.first_of_set(test);
        let other = self.first_of_set(first_holder);
        self.parents[one.max(other)] = one.min(other);
    }

    /// Sorts `items` by the set of the test that stands for each. The sets come in the order of
    /// their first tests.
    pub fn gather<Item>(
        &mut self,
        items: impl IntoIterator<Item = Item>,
        test_of: impl Fn(&Item) -> usize,
    ) -> Vec<Vec<Item>> {
        let mut sets: BTreeMap<usize, Vec<Item>> = BTreeMap::new();
        for item in items {
            let first = self.first_of_set(test_of(&item));
            sets.entry(first).or_default().push(item);
        }
        sets.into_values().collect()
    }

    fn first_of_set(&mut self, mut test: usize) -> usize {
        while self.parents[test] != test {
            self.parents[test] = self.parents[self.parents[test]];
            test = self.parents[test];
        }
        test
    }
}
