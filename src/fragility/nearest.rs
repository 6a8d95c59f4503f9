//! The existing test from which a missing one is best written.

use std::collections::HashMap;

use crate::coverage::{Case, CaseKind, Hits, MeasuredTest, Measurement};

/// Of the tests that come as far as a case, the nearest is one that isn't flaky, that is named after
/// the case's file if any is, and that enters the fewest functions.
pub(crate) struct NearestTests<'m> {
    /// The most focused first.
    tests: Vec<FocusedTest<'m>>,
    /// The first of `tests` that sets each slot.
    first_by_slot: HashMap<u32, usize>,
    /// The same, among the tests that are named after the slot's file.
    first_namesake_by_slot: HashMap<u32, usize>,
}

struct FocusedTest<'m> {
    test: &'m MeasuredTest,
    functions_entered: u64,
}

impl<'m> NearestTests<'m> {
    /// Only these `cases` may be asked about.
    pub fn new<'c>(measurement: &'m Measurement, cases: impl Iterator<Item = &'c Case>) -> Self {
        let wanted: Hits = cases.flat_map(|case| case.reached.0.clone()).collect();
        let mut nearest = Self {
            tests: Vec::new(),
            first_by_slot: HashMap::new(),
            first_namesake_by_slot: HashMap::new(),
        };
        if wanted.is_empty() {
            return nearest;
        }

        let entries = entry_slots(measurement);
        for test in &measurement.tests {
            let entered = test.passes.iter().map(|it| it.intersection_len(&entries));
            nearest.tests.push(FocusedTest {
                test,
                functions_entered: entered.max().unwrap_or(0),
            });
        }
        nearest
            .tests
            .sort_by_key(|it| (it.test.is_flaky(), it.functions_entered, &it.test.id));
        nearest.first_by_slot = nearest.first_to_set(wanted.clone(), 0..nearest.tests.len());

        let namesakes = nearest.by_subject();
        for file in &measurement.files {
            let Some(tests) = namesakes.get(&subject_of(&file.path)) else {
                continue;
            };
            let cases = file.cases.iter().flatten();
            let own: Hits = cases.flat_map(|case| case.reached.0.clone()).collect();
            let first = nearest.first_to_set(own & &wanted, tests.iter().copied());
            nearest.first_namesake_by_slot.extend(first);
        }
        nearest
    }

    /// For each slot, the first of the tests with these indices that sets it.
    fn first_to_set(
        &self,
        mut slots: Hits,
        indices: impl Iterator<Item = usize>,
    ) -> HashMap<u32, usize> {
        let mut first_by_slot = HashMap::new();
        for index in indices {
            for pass in &self.tests[index].test.passes {
                let reached = &slots & pass;
                slots -= &reached;
                first_by_slot.extend(reached.into_iter().map(|slot| (slot, index)));
            }
        }
        first_by_slot
    }

    /// The indices of the tests that aren't flaky, by each part of their ids: `ParserTest` and
    /// `test_parser` both stand under `parser`.
    fn by_subject(&self) -> HashMap<String, Vec<usize>> {
        let mut by_subject: HashMap<String, Vec<usize>> = HashMap::new();
        let indexed = self.tests.iter().map(|it| it.test).enumerate();
        for (index, test) in indexed.filter(|(_, test)| !test.is_flaky()) {
            for part in test.id.to_lowercase().split([':', '.', '#', '$']) {
                let subject = part.trim_start_matches("test").trim_end_matches("tests");
                let subject = subject.trim_end_matches("test").trim_matches('_');
                by_subject
                    .entry(subject.to_owned())
                    .or_default()
                    .push(index);
            }
        }
        by_subject
    }

    /// The id of the nearest test; `None` if no test comes as far as the case.
    pub fn to(&self, case: &Case) -> Option<&'m str> {
        Some(&self.nearest(case)?.test.id)
    }

    /// By the nearest test, in all.
    pub fn functions_entered_on_way_to(&self, case: &Case) -> Option<u64> {
        Some(self.nearest(case)?.functions_entered)
    }

    fn nearest(&self, case: &Case) -> Option<&FocusedTest<'m>> {
        let first_in = |by_slot: &HashMap<u32, usize>| {
            let slots = case.reached.0.iter();
            slots.filter_map(|it| by_slot.get(it)).min().copied()
        };
        let first =
            first_in(&self.first_namesake_by_slot).or_else(|| first_in(&self.first_by_slot));
        Some(&self.tests[first?])
    }
}

/// The name of the class or module in this file, in lower case.
fn subject_of(path: &str) -> String {
    let mut parts = path.trim_end_matches("/mod.rs").rsplit('/');
    let name = parts.next().unwrap_or_default();
    name.split('.').next().unwrap_or(name).to_lowercase()
}

fn entry_slots(measurement: &Measurement) -> Hits {
    let files = measurement.files.iter();
    files
        .flat_map(|file| file.cases.iter().flatten())
        .filter(|case| matches!(case.kind, CaseKind::Entry { .. }))
        .flat_map(|case| case.tried.0.clone())
        .collect()
}
