//! One test's own history. It tells the times when the test was broken from those when it flaked.

use std::collections::HashSet;

use super::rate::Rate;
use crate::formats::{InvocationId, Job, JobFailure, SymptomId};

/// Failures in a row that are less likely than this are not put down to flakiness.
pub(crate) const UNLIKELY: f64 = 0.025;

/// A test that fails this often in a row is broken, however flaky it has been.
pub(crate) const MOST_TRIES: u32 = 10;

/// A breakage is over once the test has passed in this many jobs in a row.
const JOBS_TO_MEND: usize = 3;

/// What a test did in one job.
pub(crate) struct JobResult<'a> {
    pub job: &'a Job,
    /// Of the invocation that did worst.
    pub failure: Option<&'a JobFailure>,
    /// It failed, and in this job or another it passed on the same code.
    pub is_flake: bool,
    /// It failed in so many tries running that its rate at other times doesn't explain them.
    pub is_in_breakage: bool,
}

impl JobResult<'_> {
    fn failures(&self) -> u64 {
        self.failure.map_or(0, |failure| failure.tries.into())
    }

    fn passes(&self) -> u64 {
        let usual = u64::from(self.job.repeats) + 1;
        self.failure.map_or(usual, |failure| failure.passes.into())
    }

    pub fn never_passed(&self) -> bool {
        self.passes() == 0
    }

    fn may_be_broken(&self) -> bool {
        self.never_passed() && !self.is_flake
    }

    fn has(&self, symptom: SymptomId) -> bool {
        self.failure.is_some_and(|it| it.symptom == Some(symptom))
    }
}

pub(crate) struct TestRecord<'a> {
    /// The oldest first. A failure outside the baseline is left out unless it is a flake, since the
    /// change under test may have caused it.
    pub results: Vec<JobResult<'a>>,
    /// In how many of the baseline's latest jobs it is broken.
    pub broken_for: usize,
}

impl<'a> TestRecord<'a> {
    /// `jobs` are the oldest first.
    pub fn of(jobs: impl IntoIterator<Item = &'a Job>, invocations: &[InvocationId]) -> Self {
        let mut results = Vec::new();
        let mut passed_on = HashSet::new();
        for job in jobs {
            let failures = invocations.iter().filter_map(|id| job.failed.get(id));
            let failure = failures.min_by_key(|failure| failure.passes);
            if failure.is_none() && !invocations.iter().any(|&id| job.passed.contains(id)) {
                continue;
            }
            let result = JobResult {
                job,
                failure,
                is_flake: false,
                is_in_breakage: false,
            };
            if !result.never_passed() {
                passed_on.extend(job.code.as_deref());
            }
            results.push(result);
        }

        for result in results.iter_mut().filter(|it| it.failure.is_some()) {
            let code = result.job.code.as_deref();
            result.is_flake =
                !result.never_passed() || code.is_some_and(|code| passed_on.contains(code));
        }
        results.retain(|result| !(result.job.is_aside && result.may_be_broken()));

        let mut record = Self {
            results,
            broken_for: 0,
        };
        record.mark_breakages();
        record
    }

    fn mark_breakages(&mut self) {
        let all = self.rate();
        let results = self.results.iter_mut();
        let mut baseline: Vec<&mut JobResult> = results.filter(|it| !it.job.is_aside).collect();

        let mut start = 0;
        while start < baseline.len() {
            let (earlier, rest) = baseline.split_at_mut(start);
            let length = rest.iter().take_while(|it| it.may_be_broken()).count();
            start += length.max(1);
            let (streak, later) = rest.split_at_mut(length);
            if streak.is_empty() {
                continue;
            }

            let is_lasting = later.is_empty();
            let mending = later.iter().take_while(|it| !it.never_passed());
            let passes_since = mending.take(JOBS_TO_MEND).count();
            // A change that was just reverted may land again before that many jobs have run.
            let calm = earlier.iter().rev().take_while(|it| !it.never_passed());
            let is_just_mended =
                passes_since == later.len() && calm.take(JOBS_TO_MEND).count() == JOBS_TO_MEND;
            let is_mended = passes_since == JOBS_TO_MEND || is_just_mended;
            let tries: u64 = streak.iter().map(|it| it.failures()).sum();
            if (is_lasting || is_mended) && is_breakage(tries, all, is_lasting) {
                for result in streak {
                    result.is_in_breakage = true;
                }
                if is_lasting {
                    self.broken_for = length;
                }
            }
        }
    }

    fn outside_breakages(&self) -> impl Iterator<Item = &JobResult<'a>> {
        self.results.iter().filter(|result| !result.is_in_breakage)
    }

    /// Its failures while it wasn't broken, the oldest first.
    pub fn flaky_failures(&self) -> impl Iterator<Item = &JobResult<'a>> {
        self.outside_breakages().filter(|it| it.failure.is_some())
    }

    /// How often it fails while it isn't broken.
    pub fn rate(&self) -> Rate {
        let mut rate = Rate::default();
        for result in self.outside_breakages() {
            rate.add(result.failures(), result.passes());
        }
        rate
    }

    /// The same for one way to fail.
    pub fn rate_of(&self, symptom: SymptomId) -> Rate {
        let alike = self.outside_breakages().filter(|it| it.has(symptom));
        Rate {
            failures: alike.map(JobResult::failures).sum(),
            tries: self.rate().tries,
        }
    }

    fn latest_in_baseline(&self) -> impl Iterator<Item = &JobResult<'a>> {
        self.results.iter().rev().filter(|it| !it.job.is_aside)
    }

    /// Whether it is still broken in this way.
    pub fn is_broken_with(&self, symptom: SymptomId) -> bool {
        let mut breakage = self.latest_in_baseline().take(self.broken_for);
        breakage.any(|result| result.has(symptom))
    }

    /// Whether it has failed in this way, but only while it was broken.
    pub fn was_only_broken_with(&self, symptom: SymptomId) -> bool {
        let mut alike = self.results.iter().filter(|it| it.has(symptom)).peekable();
        alike.peek().is_some() && alike.all(|result| result.is_in_breakage)
    }

    pub fn failed_in_latest_job(&self) -> bool {
        let latest = self.latest_in_baseline().next();
        latest.is_some_and(JobResult::never_passed)
    }

    /// How often it began to fail in the baseline, breakages aside.
    pub fn episodes(&self) -> usize {
        let mut episodes = 0;
        let mut was_failing = false;
        for result in self.results.iter().filter(|it| !it.job.is_aside) {
            let is_failing = result.failure.is_some() && !result.is_in_breakage;
            episodes += usize::from(is_failing && !was_failing);
            was_failing = is_failing;
        }
        episodes
    }
}

/// `tries` of `all` have failed in a row. The first of them is what drew attention, so only the
/// others are evidence.
fn is_breakage(tries: u64, all: Rate, is_lasting: bool) -> bool {
    let at_other_times = Rate {
        failures: all.failures - tries,
        tries: all.tries - tries,
    };
    let has_never_passed = all.failures == all.tries;
    at_other_times.chance_of_failing(tries - 1) < UNLIKELY
        || (is_lasting && (has_never_passed || tries >= MOST_TRIES.into()))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `.` passes, `x` fails, and `r` fails and then passes on a retry.
    fn judged(pattern: &str) -> (u64, usize, usize) {
        let id = InvocationId(1);
        let mut jobs = Vec::new();
        for letter in pattern.chars() {
            let mut job = Job::default();
            if letter != 'x' {
                job.passed.insert(id);
            }
            if letter != '.' {
                let failure = JobFailure {
                    tries: 1,
                    passes: (letter == 'r').into(),
                    ..JobFailure::default()
                };
                job.failed.insert(id, failure);
            }
            jobs.push(job);
        }
        let record = TestRecord::of(&jobs, &[id]);
        (record.rate().failures, record.episodes(), record.broken_for)
    }

    #[test]
    fn failures_in_a_row_are_a_breakage_and_scattered_ones_are_flakes() {
        let calm = ".".repeat(30);
        assert_eq!(judged(&format!("{calm}xxx...")), (0, 0, 0));
        assert_eq!(judged(&format!("{calm}xxx.")), (0, 0, 0));
        assert_eq!(judged(&format!("{calm}xxx")), (0, 0, 3));
        assert_eq!(judged(&format!("{calm}x.x.x")), (3, 3, 0));
        assert_eq!(judged(&format!("{calm}rrr")), (3, 1, 0));
        assert_eq!(judged("xxxx"), (0, 0, 4));
    }

    #[test]
    fn one_pass_does_not_mend_a_test_that_nearly_always_fails() {
        assert_eq!(judged(&format!("{}.", "x".repeat(30))), (30, 1, 0));
    }
}
