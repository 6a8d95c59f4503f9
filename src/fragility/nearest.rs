//! The existing test from which a missing one is best written.

use std::collections::HashMap;

use crate::coverage::{Case, CaseKind, Hits, MeasuredFile, MeasuredTest, Measurement, Slots};

/// Of the tests that come as far as a case, the nearest is one that isn't flaky, that is named after
/// the case's file if any is, and that enters the fewest functions.
pub(crate) struct NearestTests<'m> {
    /// The most focused first.
    tests: Vec<FocusedTest<'m>>,
    /// The first of `tests` that sets each slot.
    first: TestBySlot,
    /// The same, among the tests that are named after the slot's file.
    first_namesake: TestBySlot,
}

/// Indices of tests. Slots are numbered without gaps, so a list is the quickest map.
#[derive(Default)]
struct TestBySlot(Vec<Option<u32>>);

impl TestBySlot {
    fn set(&mut self, slots: &Hits, test: usize) {
        let length = slots.max().map_or(0, |last| last as usize + 1);
        if self.0.len() < length {
            self.0.resize(length, None);
        }
        for slot in slots {
            self.0[slot as usize] = Some(test as u32);
        }
    }

    fn first_of(&self, slots: &Slots) -> Option<u32> {
        let tests = slots.0.iter().filter_map(|&it| *self.0.get(it as usize)?);
        tests.min()
    }
}

struct FocusedTest<'m> {
    test: &'m MeasuredTest,
    functions_entered: u64,
}

impl<'m> NearestTests<'m> {
    pub fn new(measurement: &'m Measurement) -> Self {
        let mut nearest = Self {
            tests: Vec::new(),
            first: TestBySlot::default(),
            first_namesake: TestBySlot::default(),
        };
        // Imported coverage has no case to ask about.
        if measurement.files.iter().all(|file| file.cases.is_none()) {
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

        let mut taken = Hits::new();
        for (index, focused) in nearest.tests.iter().enumerate() {
            for pass in &focused.test.passes {
                let new = pass - &taken;
                nearest.first.set(&new, index);
                taken |= new;
            }
        }

        let namesakes = nearest.by_subject();
        for file in &measurement.files {
            if let Some(tests) = namesakes.get(&subject_of(&file.path)) {
                nearest.add_namesakes(file, tests);
            }
        }
        nearest
    }

    /// `indices` are those of the tests that are named after `file`.
    fn add_namesakes(&mut self, file: &MeasuredFile, indices: &[usize]) {
        let cases = file.cases.iter().flatten();
        let mut open: Hits = cases.flat_map(|case| &case.reached.0).collect();
        for &index in indices {
            for pass in &self.tests[index].test.passes {
                let reached = &open & pass;
                open -= &reached;
                self.first_namesake.set(&reached, index);
            }
        }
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
        let namesake = self.first_namesake.first_of(&case.reached);
        let first = namesake.or_else(|| self.first.first_of(&case.reached))?;
        Some(&self.tests[first as usize])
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
