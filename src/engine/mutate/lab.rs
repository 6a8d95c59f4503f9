//! Runs tests with one fault on or with none, within budgets that come from the runs with none.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::order::Kills;
use super::standing::Standings;
use super::suite::{Suite, TestIndex, Tests};
use super::task::{Task, Verdict};
use super::turns::Turns;
use crate::coverage::{Killer, Sign};
use crate::error::Result;
use crate::probe::AddressMap;
use crate::project::{Outcome, Tester, Testers, Trial, TrialResult};

/// With a fault on, a test may take so many times its own steps, and so many more.
const STEP_FACTOR: u64 = 10;
const SPARE_STEPS: u64 = 200_000;
/// The same for its time, which ends what takes no steps, such as a deadlock.
const TIME_FACTOR: u32 = 5;
const SPARE_TIME: Duration = Duration::from_secs(3);

/// What all testers share.
pub(super) struct Lab<'l> {
    pub suite: &'l Suite,
    pub testers: &'l dyn Testers,
    /// Undoes what tests have done to the sandbox's files.
    pub restore: &'l (dyn Fn() -> Result<()> + Sync),
    pub kills: Kills,
    pub standings: Standings,
    addresses: &'l AddressMap,
    address_of_slot: BTreeMap<u32, u32>,
    /// The user's, for one test.
    timeout: Duration,
    costs: Mutex<Costs>,
    turns: Turns,
    /// The tests that have passed twice in a row after a failure.
    repeatable: Mutex<Tests>,
}

/// The most that was taken without a fault.
#[derive(Default)]
struct Costs {
    by_test: HashMap<TestIndex, Cost>,
    of_any: Cost,
}

#[derive(Clone, Copy, Default)]
struct Cost {
    steps: u64,
    time: Duration,
}

impl Cost {
    fn or_more(self, other: Self) -> Self {
        Self {
            steps: self.steps.max(other.steps),
            time: self.time.max(other.time),
        }
    }
}

/// Whether the tests have run in this process before.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Start {
    Warm,
    /// Any of them may be the first to need something, and pay for it.
    Cold,
}

/// What some tests did with a fault on.
#[derive(Default)]
pub(super) struct Attempt {
    pub failure: Option<Killer>,
    passed: Tests,
    /// Those in which the fault changed a value.
    pub struck: Tests,
    lasting: Tests,
    /// It changed one in a static initialiser, which won't run again in that process.
    pub has_struck_for_good: bool,
}

impl Attempt {
    pub fn add_to(&self, verdict: &mut Verdict) {
        verdict.unnoticed_by |= &self.passed;
        verdict.has_struck |= !self.struck.is_empty();
        verdict.lasting |= &self.lasting;
    }
}

impl<'l> Lab<'l> {
    pub fn new(
        suite: &'l Suite,
        testers: &'l dyn Testers,
        restore: &'l (dyn Fn() -> Result<()> + Sync),
        addresses: &'l AddressMap,
        timeout: Duration,
    ) -> Self {
        Self {
            suite,
            testers,
            restore,
            kills: Kills::default(),
            standings: Standings::default(),
            addresses,
            address_of_slot: addresses.addresses(),
            timeout,
            costs: Mutex::default(),
            turns: Turns::default(),
            repeatable: Mutex::default(),
        }
    }

    fn costs(&self) -> MutexGuard<'_, Costs> {
        self.costs.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn ids_of(&self, tests: &[TestIndex]) -> Vec<&str> {
        let tests = tests.iter().map(|&test| self.suite.test(test));
        tests.map(|test| test.id.as_str()).collect()
    }

    pub fn address_of(&self, task: &Task) -> u32 {
        self.address_of_slot[&task.slots.reached]
    }

    /// Has each test run once without a fault, where it shares a process in that process. That gives
    /// its budget, and fills the caches that it uses. Gives a test that doesn't pass.
    pub fn warm_up(
        &self,
        tester: &mut dyn Tester,
        tests: &[TestIndex],
    ) -> Result<Option<TestIndex>> {
        let mut new = tests.to_vec();
        if self.testers.share_processes() {
            new.retain(|&test| !tester.has_run(&self.suite.test(test).id));
        } else {
            let costs = self.costs();
            new.retain(|test| !costs.by_test.contains_key(test));
        }
        if new.is_empty() {
            return Ok(None);
        }
        self.control(tester, &new)
    }

    /// Runs the tests without a fault. Gives one that doesn't pass.
    pub fn control(
        &self,
        tester: &mut dyn Tester,
        tests: &[TestIndex],
    ) -> Result<Option<TestIndex>> {
        let is_known = |test| self.costs().by_test.contains_key(test);
        let timeout = if tests.iter().all(is_known) {
            self.allowance(tests, Start::Cold).time
        } else {
            self.timeout
        };
        let allowance = Cost {
            steps: u64::MAX,
            time: timeout,
        };
        let (results, time) = self.run(tester, None, tests, allowance)?;

        let mut missing: Tests = tests.iter().collect();
        let mut failed = None;
        let mut costs = self.costs();
        for (test, result) in self.indexed(results) {
            // One that wasn't asked for is a test that the others depend on.
            let is_asked_for = missing.remove(test);
            if result.outcome.is_failure() {
                failed.get_or_insert(if is_asked_for { test } else { tests[0] });
                continue;
            }
            let steps = result.steps;
            let own = costs.by_test.entry(test).or_default();
            *own = own.or_more(Cost { steps, time });
            costs.of_any = costs.of_any.or_more(Cost { steps, time });
        }
        Ok(failed.or(missing.min()))
    }

    /// As [`Self::control`], after `failed` has. The first time it runs twice, since a test that
    /// passes and fails by turns would look as if it followed the fault.
    pub fn control_after_failure(
        &self,
        tester: &mut dyn Tester,
        tests: &[TestIndex],
        failed: TestIndex,
    ) -> Result<Option<TestIndex>> {
        let repeatable = || {
            self.repeatable
                .lock()
                .unwrap_or_else(PoisonError::into_inner)
        };
        let rounds = if repeatable().contains(failed) { 1 } else { 2 };
        for _ in 0..rounds {
            if let Some(test) = self.control(tester, tests)? {
                return Ok(Some(test));
            }
        }
        repeatable().insert(failed);
        Ok(None)
    }

    fn allowance(&self, tests: &[TestIndex], start: Start) -> Cost {
        let costs = self.costs();
        let mut most = match start {
            Start::Warm => Cost::default(),
            Start::Cold => costs.of_any,
        };
        for test in tests {
            let recorded = Cost {
                steps: 0,
                time: Duration::from_secs_f64(self.suite.test(*test).seconds),
            };
            let known = costs.by_test.get(test).unwrap_or(&costs.of_any);
            most = most.or_more(recorded).or_more(*known);
        }
        Cost {
            steps: most.steps.saturating_mul(STEP_FACTOR) + SPARE_STEPS,
            time: self.timeout.min(most.time * TIME_FACTOR + SPARE_TIME),
        }
    }

    /// Runs the tests with the task's fault on.
    pub fn attempt(
        &self,
        tester: &mut dyn Tester,
        task: &Task,
        tests: &[TestIndex],
        start: Start,
    ) -> Result<Attempt> {
        let allowance = self.allowance(tests, start);
        let (results, _) = self.run(tester, Some(self.address_of(task)), tests, allowance)?;

        let change = self.address_of_slot[&task.slots.changes_a_value];
        let mut attempt = Attempt::default();
        for (test, mut result) in self.indexed(results) {
            let sign = match result.outcome {
                _ if result.steps > allowance.steps => Some(Sign::Steps),
                Outcome::TimedOut => Some(Sign::Timeout),
                Outcome::Failed(_) => Some(Sign::Failure),
                Outcome::Passed | Outcome::Skipped => None,
            };
            match sign {
                Some(sign) => attempt.failure = attempt.failure.or(Some(Killer { test, sign })),
                None => attempt.passed.extend([test]),
            }

            attempt.has_struck_for_good |= result.initialised.contains(change);
            if result.hits.contains(change) {
                attempt.struck.insert(test);
                self.addresses.translate(&mut result.hits);
                let has_strayed = !result.hits.is_subset(&self.suite.test(test).functions);
                if start == Start::Warm && !has_strayed && !result.has_lost_hits {
                    attempt.lasting.insert(test);
                }
            }
        }
        Ok(attempt)
    }

    /// Also gives the time that it took.
    fn run(
        &self,
        tester: &mut dyn Tester,
        fault: Option<u32>,
        tests: &[TestIndex],
        allowance: Cost,
    ) -> Result<(Vec<TrialResult>, Duration)> {
        let trial = Trial {
            fault,
            tests: &self.ids_of(tests),
            most_steps: allowance.steps,
            timeout: allowance.time,
        };
        self.turns.run(&tests.iter().collect(), || {
            let began = Instant::now();
            Ok((tester.run(&trial)?, began.elapsed()))
        })
    }

    fn indexed(&self, results: Vec<TrialResult>) -> impl Iterator<Item = (TestIndex, TrialResult)> {
        let results = results.into_iter();
        results.filter_map(|result| Some((self.suite.index_of(&result.test)?, result)))
    }
}
