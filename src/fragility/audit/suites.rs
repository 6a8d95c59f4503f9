//! The tests of two revisions, and which of them are the same.

use std::collections::{HashMap, HashSet};

use roaring::RoaringBitmap;

use crate::coverage::{Hits, Measurement, Slots};

/// A test has one number in both revisions.
pub(super) type TestSet = RoaringBitmap;

/// The number of what runs outside any test. It counts as a test that is the same in both.
const OUTSIDE_TESTS: u32 = 0;

#[derive(Clone)]
pub(crate) struct Revision {
    pub measurement: Measurement,
    /// By test id, a digest of the test's code without its name. A test whose source wasn't found
    /// has none.
    pub test_digests: HashMap<String, String>,
}

/// The tests of one revision.
pub(super) struct Suite<'a> {
    tests: Vec<NumberedTest<'a>>,
    pub hits: Hits,
    /// The tests that the other revision has too, edited or not.
    pub in_both: TestSet,
    /// Those of them whose code is the same.
    pub same: TestSet,
    pub hits_in_both: Hits,
    pub hits_of_same: Hits,
}

struct NumberedTest<'a> {
    number: u32,
    id: Option<&'a str>,
    hits: Hits,
}

impl<'a> Suite<'a> {
    /// That of the base, and that of the head.
    pub fn both(base: &'a Revision, head: &'a Revision) -> [Self; 2] {
        let base_ids = passing_ids(base);
        let head_ids = passing_ids(head);
        let base_numbers: HashMap<&str, u32> = base_ids.iter().copied().zip(1..).collect();
        let mut gone = gone_by_digest(base, &base_ids, &head_ids);

        let mut head_numbers = HashMap::new();
        let mut in_both = TestSet::from([OUTSIDE_TESTS]);
        let mut same = in_both.clone();
        for (id, unused_number) in head_ids.into_iter().zip(base_ids.len() as u32 + 1..) {
            let digest = head.test_digests.get(id);
            let earlier_id = if base_numbers.contains_key(id) {
                Some(id)
            } else {
                digest.and_then(|digest| gone.get_mut(digest.as_str())?.pop())
            };
            let number = earlier_id.map_or(unused_number, |id| base_numbers[id]);
            head_numbers.insert(id, number);
            if let Some(earlier_id) = earlier_id {
                in_both.insert(number);
                if base.test_digests.get(earlier_id) == digest {
                    same.insert(number);
                }
            }
        }
        [(base, base_numbers), (head, head_numbers)]
            .map(|(revision, numbers)| Self::new(&revision.measurement, &numbers, &in_both, &same))
    }

    fn new(
        measurement: &'a Measurement,
        numbers: &HashMap<&str, u32>,
        in_both: &TestSet,
        same: &TestSet,
    ) -> Self {
        let mut tests = Vec::new();
        for test in &measurement.tests {
            if let Some(&number) = numbers.get(test.id.as_str()) {
                tests.push(NumberedTest {
                    number,
                    id: Some(&test.id),
                    hits: test.hits(),
                });
            }
        }
        tests.push(NumberedTest {
            number: OUTSIDE_TESTS,
            id: None,
            hits: measurement.outside_tests.clone(),
        });

        let hits_of = |chosen: &TestSet| {
            let tests = tests.iter().filter(|test| chosen.contains(test.number));
            tests.fold(Hits::new(), |all, test| all | &test.hits)
        };
        Self {
            hits: measurement.hits_of(|_| true),
            hits_in_both: hits_of(in_both),
            hits_of_same: hits_of(same),
            in_both: in_both.clone(),
            same: same.clone(),
            tests,
        }
    }

    pub fn tests_that_hit(&self, slots: &Slots) -> TestSet {
        let hitters = self.tests.iter().filter(|test| slots.are_hit(&test.hits));
        hitters.map(|test| test.number).collect()
    }

    /// A test that hits one of `slots`: if possible, one that was added, removed or edited.
    pub fn witness(&self, slots: &Slots) -> Option<&'a str> {
        let hitters = self.tests.iter().filter(|test| slots.are_hit(&test.hits));
        hitters.min_by_key(|it| self.same.contains(it.number))?.id
    }

    /// Likewise, but if possible one that is the same in both revisions.
    pub fn old_witness(&self, slots: &Slots) -> Option<&'a str> {
        let hitters = self.tests.iter().filter(|test| slots.are_hit(&test.hits));
        hitters.min_by_key(|it| !self.same.contains(it.number))?.id
    }

    /// How many of its tests the other revision lacks.
    pub fn own_tests(&self) -> usize {
        self.tests.len() - self.in_both.len() as usize
    }

    pub fn edited_tests(&self) -> usize {
        (self.in_both.len() - self.same.len()) as usize
    }
}

/// A test that is skipped or never passes tries nothing, so it might as well be absent.
fn passing_ids(revision: &Revision) -> Vec<&str> {
    let tests = revision.measurement.tests.iter();
    let passing = tests.filter(|test| !test.passes.is_empty());
    let mut ids: Vec<&str> = passing.map(|test| test.id.as_str()).collect();
    ids.sort_unstable();
    ids
}

/// The base's tests whose id the head lacks. A new id with the same code is one of them, renamed.
fn gone_by_digest<'a>(
    base: &'a Revision,
    base_ids: &[&'a str],
    head_ids: &[&str],
) -> HashMap<&'a str, Vec<&'a str>> {
    let remaining: HashSet<&str> = head_ids.iter().copied().collect();
    let mut gone: HashMap<&str, Vec<&str>> = HashMap::new();
    for &id in base_ids.iter().rev().filter(|id| !remaining.contains(*id)) {
        if let Some(digest) = base.test_digests.get(id) {
            gone.entry(digest).or_default().push(id);
        }
    }
    gone
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::coverage::MeasuredTest;

    /// Each test is an id and a digest, and hits the slot of its position.
    fn revision(tests: &[(&str, &str)]) -> Revision {
        let mut measurement = Measurement::default();
        for (slot, (id, _)) in (0..).zip(tests) {
            measurement.tests.push(MeasuredTest {
                id: id.to_string(),
                passes: vec![Hits::from([slot])],
                ..MeasuredTest::default()
            });
        }
        let digests = tests.iter().map(|&(id, code)| (id.into(), code.into()));
        Revision {
            measurement,
            test_digests: digests.collect(),
        }
    }

    #[test]
    fn a_renamed_test_is_the_same_but_an_edited_or_a_copied_one_is_not() {
        let base = revision(&[("kept", "a"), ("old name", "b"), ("edited", "c")]);
        let head = revision(&[
            ("kept", "a"),
            ("new name", "b"),
            ("edited", "d"),
            ("copy", "a"),
        ]);
        let [_, head] = Suite::both(&base, &head);
        assert_eq!(head.hits_of_same, Hits::from([0, 1]));
        assert_eq!(head.hits_in_both, Hits::from([0, 1, 2]));
        assert_eq!((head.own_tests(), head.edited_tests()), (1, 1));
    }
}
