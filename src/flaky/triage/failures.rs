//! The failures of the job that is judged, each with what its retry showed.

use std::collections::{BTreeMap, HashMap};

use crate::formats::{InvocationId, Job, JobHistory, ReportedOutcome, ReportedTest, SymptomId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Retry {
    NotRun,
    /// The test failed in the same way again.
    Repeated,
    /// It passed, or failed in another way.
    DidNotRepeat,
}

pub(super) struct Failure<'a> {
    pub invocation: InvocationId,
    pub test: &'a ReportedTest,
    pub retry: Retry,
}

impl Failure<'_> {
    pub fn repeats(&self) -> bool {
        self.retry == Retry::Repeated
    }

    pub fn test_name(&self) -> String {
        let ReportedTest { class, name, .. } = self.test;
        if class.is_empty() {
            name.clone()
        } else {
            format!("{class}#{name}")
        }
    }
}

/// `job` holds the outcomes of `tests`, and `retry` those of their retry, under `history`'s ids.
pub(super) fn by_cluster<'a>(
    history: &JobHistory,
    tests: &'a [ReportedTest],
    job: &Job,
    retry: &Job,
) -> BTreeMap<SymptomId, Vec<Failure<'a>>> {
    // Of several failures under one name, the first stands.
    let mut failed_tests: HashMap<InvocationId, &ReportedTest> = HashMap::new();
    for test in tests {
        if test.symptom.is_some()
            && let Some(invocation) = history.invocations.get(&test.class, &test.name)
        {
            failed_tests.entry(invocation).or_insert(test);
        }
    }

    let mut clusters: BTreeMap<SymptomId, Vec<Failure>> = BTreeMap::new();
    for (&invocation, &symptom) in &job.failed {
        let Some(symptom) = symptom else {
            continue;
        };
        let Some(&test) = failed_tests.get(&invocation) else {
            continue;
        };

        let passed_in_the_end = test.passed_on_retry && test.outcome == ReportedOutcome::Passed;
        let retry = if passed_in_the_end || retry.passed.contains(invocation) {
            Retry::DidNotRepeat
        } else if let Some(&second_symptom) = retry.failed.get(&invocation) {
            if second_symptom == Some(symptom) {
                Retry::Repeated
            } else {
                Retry::DidNotRepeat
            }
        } else {
            retry_within_report(test, symptom, history)
        };
        clusters.entry(symptom).or_default().push(Failure {
            invocation,
            test,
            retry,
        });
    }
    clusters
}

/// Surefire and nextest can retry by themselves, and tell of it in the job's own report.
fn retry_within_report(test: &ReportedTest, symptom: SymptomId, history: &JobHistory) -> Retry {
    if test.retry_symptoms.is_empty() && !test.passed_on_retry {
        return Retry::NotRun;
    }
    let repeats = test
        .retry_symptoms
        .iter()
        .any(|again| history.symptoms.get(&again.pattern) == Some(&symptom));
    if repeats {
        Retry::Repeated
    } else {
        Retry::DidNotRepeat
    }
}
