//! The tests that passed in the recording run, and what each of them ran.

use std::collections::HashMap;

use roaring::RoaringBitmap;

use super::listing::Listed;
use super::recording::Recording;
use crate::coverage::{Hits, SlotOwner};

/// An index into [`Suite::tests`].
pub(super) type TestIndex = u32;
pub(super) type Tests = RoaringBitmap;

pub(super) struct RecordedTest {
    pub id: String,
    pub seconds: f64,
    pub invocations: usize,
    pub is_flaky: bool,
    /// No change can reach it, so it didn't run this time.
    pub is_reused: bool,
    /// All slots of each function that it ran, with the static initialisers that it set off.
    pub functions: Hits,
    pub function_count: usize,
}

pub(super) struct Suite {
    pub tests: Vec<RecordedTest>,
    /// What ran outside any test.
    pub outside: Hits,
    by_id: HashMap<String, TestIndex>,
    /// For the slots of the listed faults.
    by_slot: HashMap<u32, Tests>,
}

impl Suite {
    pub fn of(recording: &Recording, faults: &[Listed]) -> Self {
        let (measurement, outcomes) = (&recording.measurement, &recording.baseline.outcomes);
        let mut wanted = Hits::new();
        for slots in faults.iter().map(|it| it.switch.slots) {
            wanted.extend([slots.reached, slots.changes_a_value]);
        }

        let mut suite = Self {
            tests: Vec::new(),
            outside: measurement.outside_tests.clone(),
            by_id: HashMap::new(),
            by_slot: HashMap::new(),
        };
        let results = outcomes.results();
        let passing = measurement.tests.iter().filter(|it| !it.passes.is_empty());
        for (index, test) in (0..).zip(passing) {
            let hits = test.hits() | &results[&test.id].initialised;
            for slot in &hits & &wanted {
                suite.by_slot.entry(slot).or_default().insert(index);
            }
            let (functions, function_count) = whole_functions(&hits, &measurement.slot_owners);
            suite.by_id.insert(test.id.clone(), index);
            suite.tests.push(RecordedTest {
                id: test.id.clone(),
                seconds: test.seconds.unwrap_or(0.0),
                invocations: results[&test.id].invocations.len(),
                is_flaky: test.is_flaky(),
                is_reused: outcomes.is_reused(&test.id),
                functions,
                function_count,
            });
        }
        suite
    }

    pub fn test(&self, index: TestIndex) -> &RecordedTest {
        &self.tests[index as usize]
    }

    pub fn index_of(&self, id: &str) -> Option<TestIndex> {
        self.by_id.get(id).copied()
    }

    pub fn all(&self) -> Tests {
        (0..self.tests.len() as TestIndex).collect()
    }

    pub fn tests_hitting(&self, slot: u32) -> Tests {
        self.by_slot.get(&slot).cloned().unwrap_or_default()
    }
}

/// The slots of the functions that have any of `hits`, and how many those are.
fn whole_functions(hits: &Hits, owners: &[SlotOwner]) -> (Hits, usize) {
    let mut slots = Hits::new();
    let mut count = 0;
    let mut next = hits.min();
    while let Some(hit) = next {
        let owner = &owners[owners.partition_point(|it| it.first <= hit) - 1];
        let end = owner.first + owner.count;
        slots.insert_range(owner.first..end);
        count += 1;
        next = hits.range(end.max(hit + 1)..).next();
    }
    (slots, count)
}
