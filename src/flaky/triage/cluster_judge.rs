//! Decides whether one cluster of a job's failures is a regression.

use super::baseline::{ClusterPast, FailureHistory, Signature};
use super::failures::{Failure, Retry};
use super::verdict::{Cluster, ClusterReason};
use crate::flaky::statistics::chance_of_at_least;
use crate::formats::{InvocationSet, SymptomId};

/// A cluster in fewer tests is not called frequent, however large the baseline.
const FREQUENT: u64 = 3;

/// Below this many new clusters a job, a new failure is unusual enough to count without a retry.
const QUIET: f64 = 0.1;

/// A failure is steady if its tests fail with it at least this often.
const STEADY_RATE: f64 = 0.5;

/// What is the same for each cluster of a job.
pub(super) struct ClusterJudge<'a> {
    pub baseline: &'a FailureHistory,
    /// The tests that the job ran.
    pub executed: &'a InvocationSet,
    /// The job's part of all executions, the baseline's and its own.
    pub share: f64,
    /// How many new clusters a job of this size usually has.
    pub expected_new: f64,
    /// What is less likely than this is not put down to chance.
    pub significance: f64,
}

impl ClusterJudge<'_> {
    /// `failures` are those of the job with this symptom. There is at least one.
    pub fn judge(&self, symptom: SymptomId, failures: &[Failure]) -> Cluster {
        let past = self.baseline.past_of(symptom);
        let why = match &past {
            Some(past) => self.judge_known(failures, past),
            None => self.judge_new(failures),
        };

        let symptom = failures[0].test.symptom.clone().unwrap_or_default();
        Cluster {
            pattern: symptom.pattern,
            example: symptom.example,
            signature: past.as_ref().and_then(|past| past.signature),
            baseline_failures: past.map_or(0, |past| past.failures),
            tests: failures.iter().map(Failure::test_name).collect(),
            repeated: failures
                .iter()
                .filter(|failure| failure.repeats())
                .map(Failure::test_name)
                .collect(),
            verdict: why.verdict(),
            why,
        }
    }

    /// Whether `count` out of `trials` is too many for chance, if each has the chance `rate`.
    fn is_too_many(&self, count: u64, trials: u64, rate: f64) -> bool {
        !self.baseline.is_too_small()
            && count >= FREQUENT
            && chance_of_at_least(count, trials, rate) < self.significance
    }

    fn judge_new(&self, failures: &[Failure]) -> ClusterReason {
        if let Some(failure) = failures.iter().find(|failure| failure.repeats()) {
            return ClusterReason::NewAndRepeats {
                test: failure.test_name(),
            };
        }
        let tests = failures.len() as u64;
        if self.is_too_many(tests, tests, self.share) {
            return ClusterReason::NewAndFrequent {
                tests,
                baseline_jobs: self.baseline.jobs(),
            };
        }

        if failures
            .iter()
            .all(|failure| failure.retry != Retry::NotRun)
        {
            ClusterReason::NewButDidNotRepeat
        } else if self.expected_new < QUIET {
            ClusterReason::NewInQuietSuite
        } else {
            ClusterReason::NewAndNotRetried
        }
    }

    fn judge_known(&self, failures: &[Failure], past: &ClusterPast) -> ClusterReason {
        let jobs = past.jobs();
        let baseline_jobs = self.baseline.jobs();
        if past.signature == Some(Signature::System) {
            return ClusterReason::KnownOutage {
                jobs,
                baseline_jobs,
            };
        }

        self.now_repeats(failures, past)
            .or_else(|| self.has_spread(failures, past))
            .or_else(|| self.has_worsened(failures, past))
            .unwrap_or(ClusterReason::KnownAndNoWorse {
                jobs,
                baseline_jobs,
            })
    }

    /// A steady failure in one more test, or a flaky one that has turned steady.
    fn now_repeats(&self, failures: &[Failure], past: &ClusterPast) -> Option<ClusterReason> {
        if past.rate_in_its_tests >= STEADY_RATE {
            let failure = failures
                .iter()
                .find(|failure| failure.repeats() && !past.tests.contains(failure.invocation))?;
            return Some(ClusterReason::RepeatsInNewTest {
                test: failure.test_name(),
            });
        }

        let repeated = count(failures, |failure| failure.repeats());
        let retried = count(failures, |failure| failure.retry != Retry::NotRun);
        if !self.is_too_many(repeated, retried, past.rate_in_its_tests) {
            return None;
        }
        Some(ClusterReason::NowRepeats { repeated, retried })
    }

    fn has_spread(&self, failures: &[Failure], past: &ClusterPast) -> Option<ClusterReason> {
        if past.signature != Some(Signature::Decreasing) {
            return None;
        }
        let new_tests = count(failures, |failure| !past.tests.contains(failure.invocation));
        if !self.is_too_many(new_tests, new_tests + past.tests_hit_once, self.share) {
            return None;
        }
        Some(ClusterReason::Spread {
            new_tests,
            baseline_tests: past.tests.len(),
        })
    }

    fn has_worsened(&self, failures: &[Failure], past: &ClusterPast) -> Option<ClusterReason> {
        let mut tests = failures.len() as u64;
        let mut exposed = self.executed.len();
        if past.signature == Some(Signature::Decreasing) {
            tests = count(failures, |failure| past.tests.contains(failure.invocation));
            exposed = self.executed.count_shared_with(&past.tests);
        }

        // Real failures come in clumps, so a count that the baseline has reached is never too many.
        if tests as f64 <= past.most_failures_among(exposed) {
            return None;
        }
        let share = exposed as f64 / (exposed + past.exposed) as f64;
        if !self.is_too_many(tests, tests + past.failures, share) {
            return None;
        }
        let usual = past.failures as f64 * exposed as f64 / past.exposed as f64;
        Some(ClusterReason::Worsened { tests, usual })
    }
}

fn count(failures: &[Failure], is_counted: impl Fn(&Failure) -> bool) -> u64 {
    failures
        .iter()
        .filter(|failure| is_counted(failure))
        .count() as u64
}
