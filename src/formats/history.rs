//! Many jobs' outcomes in little memory: cases and symptoms go by number.

use std::collections::{BTreeMap, HashMap};

use roaring::RoaringBitmap;

use super::TestCase;

/// Numbers the invocations of tests, by class and name.
#[derive(Clone, Debug, Default)]
pub(crate) struct CaseNumbers {
    numbers: HashMap<String, HashMap<String, u32>>,
    highest: u32,
}

impl CaseNumbers {
    pub fn get(&self, class: &str, name: &str) -> Option<u32> {
        self.numbers.get(class)?.get(name).copied()
    }

    pub fn insert(&mut self, class: String, name: String, number: u32) {
        self.highest = self.highest.max(number);
        self.numbers.entry(class).or_default().insert(name, number);
    }

    fn number(&mut self, class: &str, name: &str) -> u32 {
        self.get(class, name).unwrap_or_else(|| {
            self.insert(class.to_owned(), name.to_owned(), self.highest + 1);
            self.highest
        })
    }
}

/// One execution of a suite. A case that passed on a retry both passed and failed.
#[derive(Clone, Debug, Default)]
pub(crate) struct Job {
    pub passed: RoaringBitmap,
    /// The symptom of each case that failed, where it is kept.
    pub failed: BTreeMap<u32, Option<u32>>,
}

impl Job {
    /// A name that a report repeats may be another invocation, so it is no sign of a retry: the failure stands.
    pub fn add(&mut self, number: u32, case: &TestCase, symptom: Option<u32>) {
        if symptom.is_some() {
            let failed_outright =
                self.failed.contains_key(&number) && !self.passed.contains(number);
            self.failed.entry(number).or_insert(symptom);
            if case.passed_on_retry && !failed_outright {
                self.passed.insert(number);
            } else {
                self.passed.remove(number);
            }
        } else if case.ever_passed() && !self.failed.contains_key(&number) {
            self.passed.insert(number);
        }
    }

    pub fn executed(&self) -> RoaringBitmap {
        let mut executed = self.passed.clone();
        executed.extend(self.failed.keys());
        executed
    }

    pub fn is_empty(&self) -> bool {
        self.passed.is_empty() && self.failed.is_empty()
    }
}

/// Jobs, the oldest first.
#[derive(Clone, Debug, Default)]
pub(crate) struct History {
    pub cases: CaseNumbers,
    /// By pattern.
    pub symptoms: HashMap<String, u32>,
    pub jobs: Vec<Job>,
}

impl History {
    /// Adds `cases` to `job`, under this history's numbers.
    pub fn fill(&mut self, job: &mut Job, cases: &[TestCase]) {
        for case in cases {
            let symptom = case.symptom.as_ref().map(|symptom| {
                // The store's numbers begin at 1 and have no gaps.
                let next = self.symptoms.len() as u32 + 1;
                *self.symptoms.entry(symptom.pattern.clone()).or_insert(next)
            });
            job.add(self.cases.number(&case.class, &case.name), case, symptom);
        }
    }
}
