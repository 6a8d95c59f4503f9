//! Many jobs' outcomes in little memory.

use std::collections::{BTreeMap, HashMap};

use super::invocations::{InvocationId, InvocationIds, InvocationSet};
use super::junit::ReportedTest;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct SymptomId(pub u32);

/// One execution of a suite. A test that passed on a retry both passed and failed.
#[derive(Clone, Debug, Default)]
pub(crate) struct Job {
    pub passed: InvocationSet,
    pub failed: BTreeMap<InvocationId, JobFailure>,
    /// When it ran, in seconds since 1970.
    pub time: Option<i64>,
    /// The commit, or the digest of the sources, where it is known.
    pub code: Option<String>,
    /// The time of all its tests together.
    pub seconds: f64,
    /// How many more times it ran each test, as under `--reruns`.
    pub repeats: u32,
    /// How many of `passed` are fixtures, which no report names when they pass.
    pub fixtures_passed: u64,
    /// It is no part of the baseline, as the job of a pull request isn't.
    pub is_aside: bool,
}

/// How one invocation failed in one job.
#[derive(Clone, Debug, Default)]
pub(crate) struct JobFailure {
    /// Of its first try, where that is kept.
    pub symptom: Option<SymptomId>,
    pub message: String,
    /// How many tries failed, and how many passed.
    pub tries: u32,
    pub passes: u32,
    /// What the failed tries took.
    pub seconds: f64,
}

impl Job {
    /// A name that a report repeats may be another invocation. So it is no sign of a retry, and a
    /// failure under that name stands.
    pub fn add(&mut self, id: InvocationId, test: &ReportedTest, symptom: Option<SymptomId>) {
        self.seconds += test.seconds.unwrap_or(0.0);
        let earlier = self.failed.get(&id);
        let Some(words) = &test.symptom else {
            if test.ever_passed() && earlier.is_none() {
                self.passed.insert(id);
            }
            return;
        };
        if earlier.is_some_and(|earlier| earlier.passes == 0 || test.passed_on_retry) {
            return;
        }

        let failure = JobFailure {
            symptom,
            message: words.example.clone(),
            tries: test.failed_tries.max(1),
            passes: test.passed_on_retry.into(),
            seconds: test.failed_seconds,
        };
        self.failed.insert(id, failure);
        if test.passed_on_retry {
            self.passed.insert(id);
        } else {
            self.passed.remove(id);
        }
    }

    /// Adds another part of the same job.
    pub fn absorb(&mut self, other: Self) {
        self.passed.add_all(&other.passed);
        self.failed.extend(other.failed);
        self.time = self.time.max(other.time);
        self.seconds += other.seconds;
    }

    pub fn executed(&self) -> InvocationSet {
        let mut executed = self.passed.clone();
        for &id in self.failed.keys() {
            executed.insert(id);
        }
        executed
    }

    /// As its reports count them.
    pub fn executions(&self) -> u64 {
        self.executed().len() - self.fixtures_passed
    }

    pub fn symptoms(&self) -> impl Iterator<Item = SymptomId> {
        self.failed.values().filter_map(|failure| failure.symptom)
    }

    pub fn is_empty(&self) -> bool {
        self.passed.is_empty() && self.failed.is_empty()
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct JobHistory {
    pub invocations: InvocationIds,
    /// By pattern.
    pub symptoms: HashMap<String, SymptomId>,
    /// The oldest first.
    pub jobs: Vec<Job>,
}

impl JobHistory {
    /// The outcomes of `tests` under this history's ids. The job isn't added to `jobs`.
    pub fn job_of(&mut self, tests: &[ReportedTest]) -> Job {
        let mut job = Job::default();
        for test in tests {
            let id = self.invocations.get_or_add(&test.class, &test.name);
            let symptom = test
                .symptom
                .as_ref()
                .map(|symptom| self.symptom_id(&symptom.pattern));
            job.add(id, test, symptom);
        }
        job
    }

    fn symptom_id(&mut self, pattern: &str) -> SymptomId {
        // The store's ids begin at 1 and have no gaps.
        let next = SymptomId(self.symptoms.len() as u32 + 1);
        *self.symptoms.entry(pattern.to_owned()).or_insert(next)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::junit::ReportedOutcome;
    use crate::formats::symptom::Symptom;

    #[test]
    fn a_failure_stands_beside_a_pass_of_the_same_name() {
        let pass = ReportedTest::default();
        let failure = ReportedTest {
            outcome: ReportedOutcome::Failed,
            symptom: Some(Symptom::default()),
            ..ReportedTest::default()
        };
        for tests in [[pass.clone(), failure.clone()], [failure, pass]] {
            let job = JobHistory::default().job_of(&tests);
            assert!(job.passed.is_empty());
            assert_eq!(job.failed.len(), 1);
        }
    }
}
