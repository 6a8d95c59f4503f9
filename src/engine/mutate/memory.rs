//! Keeps what each test made of each fault, for `--reuse`.
//!
//! With a fault on, a test may stray into code that it otherwise never runs, and that may have
//! changed. So a result is kept only if the test stayed within its own functions, and it holds for
//! as long as no change reaches that test.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::lab::Lab;
use super::standing::Standing;
use super::suite::Suite;
use super::task::{Task, Verdict};
use crate::coverage::{CaseId, Killer, Sign};
use crate::error::Result;
use crate::store::{Kept, Store};

/// By the id of a fault.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct TrialMemory(BTreeMap<CaseId, KeptTrials>);

/// Tests go by their ids.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct KeptTrials {
    killer: Option<(String, Sign)>,
    passed: BTreeSet<String>,
}

impl TrialMemory {
    /// What still holds.
    pub fn recall(store: &Store, suite: &Suite) -> Result<Self> {
        if !suite.tests.iter().any(|test| test.is_reused) {
            return Ok(Self::default());
        }
        let mut memory: Self = store.kept(Kept::Trials)?.unwrap_or_default();
        let is_reused = |id: &str| {
            suite
                .index_of(id)
                .is_some_and(|it| suite.test(it).is_reused)
        };
        memory.0.retain(|_, kept| {
            kept.killer.take_if(|(test, _)| !is_reused(test));
            kept.passed.retain(|test| is_reused(test));
            kept.killer.is_some() || !kept.passed.is_empty()
        });
        Ok(memory)
    }

    pub fn save(&self, store: &Store) -> Result<()> {
        store.keep(Kept::Trials, self)
    }

    /// It has a status only if the fault is known to be killed.
    pub fn known_of(&self, task: &Task, lab: &Lab<'_>) -> Verdict {
        let Some(kept) = self.0.get(&task.fault.id) else {
            return Verdict::default();
        };
        let index_of = |id: &String| {
            let test = lab.suite.index_of(id)?;
            (lab.standing_of(test) != Standing::Flaky).then_some(test)
        };
        let mut verdict = Verdict {
            unnoticed_by: kept.passed.iter().filter_map(index_of).collect(),
            is_reused: true,
            ..Verdict::default()
        };
        verdict.has_struck = !verdict.unnoticed_by.is_empty();
        verdict.lasting = verdict.unnoticed_by.clone();

        if let Some((id, sign)) = &kept.killer
            && let Some(test) = index_of(id)
        {
            verdict.lasting.insert(test);
            return verdict.killed_by(Killer { test, sign: *sign }, false);
        }
        verdict
    }

    pub fn keep(&mut self, fault: &CaseId, verdict: &Verdict, suite: &Suite) {
        let id_of = |test| suite.test(test).id.clone();
        // A time-out depends on the machine.
        let is_lasting =
            |it: &Killer| verdict.lasting.contains(it.test) && it.sign != Sign::Timeout;
        let killer = verdict.killer.filter(is_lasting);
        let passed = &verdict.lasting & &verdict.unnoticed_by;
        let kept = KeptTrials {
            killer: killer.map(|it| (id_of(it.test), it.sign)),
            passed: passed.iter().map(id_of).collect(),
        };
        self.0.insert(fault.clone(), kept);
    }
}
