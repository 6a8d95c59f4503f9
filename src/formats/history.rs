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
    /// With the symptom of each failure, where it is kept.
    pub failed: BTreeMap<InvocationId, Option<SymptomId>>,
}

impl Job {
    /// A name that a report repeats may be another invocation. So it is no sign of a retry, and a
    /// failure under that name stands.
    pub fn add(&mut self, id: InvocationId, test: &ReportedTest, symptom: Option<SymptomId>) {
        let has_failed = self.failed.contains_key(&id);
        if symptom.is_none() {
            if test.ever_passed() && !has_failed {
                self.passed.insert(id);
            }
            return;
        }

        let has_failed_outright = has_failed && !self.passed.contains(id);
        self.failed.entry(id).or_insert(symptom);
        if test.passed_on_retry && !has_failed_outright {
            self.passed.insert(id);
        } else {
            self.passed.remove(id);
        }
    }

    pub fn executed(&self) -> InvocationSet {
        let mut executed = self.passed.clone();
        for &id in self.failed.keys() {
            executed.insert(id);
        }
        executed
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
