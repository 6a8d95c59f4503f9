//! The existing test from which a missing one is best written.

use std::collections::HashMap;

use crate::coverage::{Case, CaseKind, Hits, MeasuredTest, Measurement};

/// Of the tests that come as far as a case, the nearest is one that isn't flaky and that enters the
/// fewest functions.
pub(crate) struct NearestTests<'m> {
    /// The most focused first.
    tests: Vec<FocusedTest<'m>>,
    /// The first of `tests` that sets each slot.
    first_by_slot: HashMap<u32, usize>,
}

struct FocusedTest<'m> {
    test: &'m MeasuredTest,
    functions_entered: u64,
}

impl<'m> NearestTests<'m> {
    /// Only these `cases` may be asked about.
    pub fn new<'c>(measurement: &'m Measurement, cases: impl Iterator<Item = &'c Case>) -> Self {
        let mut wanted: Hits = cases.flat_map(|case| case.reached.0.clone()).collect();
        let mut nearest = Self {
            tests: Vec::new(),
            first_by_slot: HashMap::new(),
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
        for (index, FocusedTest { test, .. }) in nearest.tests.iter().enumerate() {
            for pass in &test.passes {
                let reached = &wanted & pass;
                wanted -= &reached;
                let slots = reached.into_iter().map(|slot| (slot, index));
                nearest.first_by_slot.extend(slots);
            }
        }
        nearest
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
        let slots = case.reached.0.iter();
        let first = slots.filter_map(|it| self.first_by_slot.get(it)).min()?;
        Some(&self.tests[*first])
    }
}

fn entry_slots(measurement: &Measurement) -> Hits {
    let files = measurement.files.iter();
    files
        .flat_map(|file| file.cases.iter().flatten())
        .filter(|case| matches!(case.kind, CaseKind::Entry { .. }))
        .flat_map(|case| case.tried.0.clone())
        .collect()
}
