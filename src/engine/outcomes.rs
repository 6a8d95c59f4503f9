//! What each test did over several executions.

use std::collections::{BTreeMap, BTreeSet};

use crate::coverage::{Hits, MeasuredTest, Scope};
use crate::project::{Outcome, TestRun};
use crate::store::TestOutcome;

#[derive(Default)]
struct Invocation {
    passes: Vec<Hits>,
    failures: u32,
    timed_out: bool,
    /// Whether any execution, even one that failed, reached a probe.
    reached_probes: bool,
    failure: Option<String>,
    seconds: f64,
}

impl Invocation {
    fn never_passed(&self) -> bool {
        self.passes.is_empty() && self.failures > 0
    }
}

#[derive(Default)]
pub(crate) struct Outcomes {
    /// By id, and then by invocation.
    tests: BTreeMap<String, (Scope, BTreeMap<String, Invocation>)>,
    pub outside_tests: Hits,
    pub shard_units: BTreeSet<String>,
    pub warnings: BTreeSet<String>,
}

impl Outcomes {
    /// A retry is no rerun: what has passed already gains nothing by it.
    pub fn add(&mut self, run: TestRun, is_retry: bool, timeout_seconds: u64) {
        self.outside_tests |= run.outside_tests;
        self.shard_units.extend(run.shard_units);
        self.warnings.extend(run.warnings);
        for execution in run.executions {
            let (scope, invocations) = self.tests.entry(execution.test).or_default();
            let invocation = invocations.entry(execution.invocation).or_default();
            *scope = execution.scope;
            invocation.reached_probes |= !execution.hits.is_empty();
            match execution.outcome {
                Outcome::Skipped => {}
                Outcome::Passed if is_retry && !invocation.passes.is_empty() => {}
                Outcome::Passed => {
                    invocation.passes.push(execution.hits);
                    invocation.seconds += execution.seconds;
                }
                Outcome::Failed(message) => {
                    (invocation.failures, invocation.failure) =
                        (invocation.failures + 1, Some(message))
                }
                Outcome::TimedOut => {
                    (invocation.failures, invocation.timed_out) = (invocation.failures + 1, true);
                    invocation.failure = Some(format!(
                        "it ran past the time-out of {timeout_seconds} s; --timeout sets that"
                    ));
                }
            }
        }
    }

    fn invocations(&self) -> impl Iterator<Item = (&String, &String, &Invocation)> {
        self.tests.iter().flat_map(|(test, (_, invocations))| {
            invocations
                .iter()
                .map(move |(name, invocation)| (test, name, invocation))
        })
    }

    /// The tests that are worth another try. One that hung would only hang again.
    pub fn to_retry(&self) -> BTreeSet<String> {
        self.invocations()
            .filter(|(_, _, it)| it.never_passed() && !it.timed_out)
            .map(|(test, ..)| test.clone())
            .collect()
    }

    /// Whether the tests that never passed would add no coverage if they did.
    pub fn fail_outside_measured_code(&self) -> bool {
        self.invocations()
            .all(|(_, _, it)| !it.never_passed() || !(it.reached_probes || it.timed_out))
    }

    /// Each test with an invocation that never passed, and why. With `before`, only those that passed there.
    pub fn failing(&self, before: Option<&Outcomes>) -> BTreeMap<String, String> {
        let passed_before = |test: &String, name: &String| {
            before.is_none_or(|before| before.has_passed(test, name))
        };
        let failing = self
            .invocations()
            .filter(|(test, name, it)| it.never_passed() && passed_before(test, name));
        failing
            .map(|(test, _, it)| (test.clone(), it.failure.clone().unwrap_or_default()))
            .collect()
    }

    fn has_passed(&self, test: &str, invocation: &str) -> bool {
        self.tests
            .get(test)
            .and_then(|(_, all)| all.get(invocation))
            .is_some_and(|it| !it.passes.is_empty())
    }

    /// For the store. What never passed is left out, since its cause may lie outside the code: a server that was
    /// down, or too short a time-out.
    pub fn to_record(&self) -> impl Iterator<Item = TestOutcome<'_>> {
        self.invocations()
            .filter(|(_, _, it)| !it.passes.is_empty())
            .flat_map(|(test, invocation, it)| {
                [true, false]
                    .into_iter()
                    .take(1 + usize::from(it.failures > 0))
                    .map(|passed| TestOutcome {
                        test,
                        invocation,
                        passed,
                    })
            })
    }

    pub fn slowest_seconds(&self) -> f64 {
        self.measured()
            .filter_map(|test| test.seconds)
            .fold(0.0, f64::max)
    }

    pub fn measured(&self) -> impl Iterator<Item = MeasuredTest> {
        self.tests.iter().map(|(id, (scope, invocations))| {
            let passing = || invocations.values().filter(|it| !it.passes.is_empty());
            let reruns = passing().map(|it| it.passes.len()).max().unwrap_or(0);
            let of_rerun = |rerun: usize| {
                passing().fold(Hits::new(), |all, it| {
                    all | &it.passes[rerun.min(it.passes.len() - 1)]
                })
            };
            MeasuredTest {
                id: id.clone(),
                scope: *scope,
                passes: (0..reruns).map(of_rerun).collect(),
                failures: invocations.values().map(|it| it.failures).sum(),
                failing_invocations: invocations.values().filter(|it| it.never_passed()).count()
                    as u32,
                failure: invocations
                    .values()
                    .max_by_key(|it| (it.never_passed(), it.failures))
                    .and_then(|it| it.failure.clone()),
                seconds: (reruns > 0).then(|| {
                    passing()
                        .map(|it| it.seconds / it.passes.len() as f64)
                        .sum()
                }),
                ..MeasuredTest::default()
            }
        })
    }
}
