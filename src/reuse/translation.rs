//! Carries hits from the slots of one build to those of another.

use std::collections::HashMap;

use super::results::TestResult;
use crate::coverage::{Hits, SlotOwner};

pub(crate) struct Translation {
    /// In the order of the earlier slots.
    runs: Vec<Run>,
}

/// Slots in a row that all move by the same distance.
struct Run {
    earlier: u32,
    present: u32,
    count: u32,
}

impl Translation {
    /// Only the slots of unchanged functions have a counterpart.
    pub fn new(earlier: &[SlotOwner], present: &[SlotOwner]) -> Self {
        let by_key: HashMap<&str, &SlotOwner> = present.iter().map(|it| (&*it.key, it)).collect();
        let mut runs: Vec<Run> = Vec::new();
        for old in earlier {
            let Some(new) = by_key.get(&*old.key).filter(|it| it.digest == old.digest) else {
                continue;
            };
            match runs.last_mut() {
                Some(run)
                    if run.earlier + run.count == old.first
                        && run.present + run.count == new.first =>
                {
                    run.count += old.count;
                }
                _ => runs.push(Run {
                    earlier: old.first,
                    present: new.first,
                    count: old.count,
                }),
            }
        }
        Self { runs }
    }

    pub fn of(&self, hits: &Hits) -> Hits {
        let mut translated = Hits::new();
        for run in &self.runs {
            let slots = hits.range(run.earlier..run.earlier + run.count);
            translated.extend(slots.map(|slot| slot - run.earlier + run.present));
        }
        translated
    }

    pub fn of_result(&self, result: &TestResult) -> TestResult {
        TestResult {
            hits: self.of(&result.hits),
            skipped_hits: self.of(&result.skipped_hits),
            initialised: self.of(&result.initialised),
            invocations: result.invocations.clone(),
            ..*result
        }
    }
}
