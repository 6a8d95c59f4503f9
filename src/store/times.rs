//! How long the tests took in the latest runs.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::database::Store;
use super::runs::{LATER_PART, LATEST, StoredRun};
use crate::packing::in_parts;

/// The part of a measurement that has the times.
#[derive(Deserialize)]
struct TimedTests {
    #[serde(with = "in_parts")]
    tests: Vec<TimedTest>,
}

#[derive(Deserialize)]
struct TimedTest {
    id: String,
    #[serde(default)]
    seconds: Option<f64>,
}

impl Store {
    /// By id. They only make a run quicker, so one that can't be read has none.
    pub fn recorded_seconds(&self) -> BTreeMap<String, f64> {
        let whole: Option<TimedTests> = self.document(LATEST).unwrap_or_default();
        let part: Option<StoredRun<TimedTests>> = self.document(LATER_PART).unwrap_or_default();
        let runs = whole.into_iter().chain(part.map(|run| run.measurement));
        let tests = runs.flat_map(|run| run.tests);
        tests
            .filter_map(|test| Some((test.id, test.seconds?)))
            .collect()
    }
}
