//! Judges a whole job: each of its clusters, and how many of them are new.

use std::cmp::Reverse;

use super::baseline::FailureHistory;
use super::cluster_judge::ClusterJudge;
use super::failures::{self, Retry};
use super::verdict::{
    BaselineSize, Cluster, Conclusion, NewClusters, Suspicious, Triage, TriageVerdict,
};
use crate::flaky::statistics::chance_of_at_least;
use crate::formats::{JobHistory, ReportedTest};

/// The share of clean jobs that each kind of statistical check may flag, at most.
const FALSE_ALARMS: f64 = 0.005;

/// Judges a job's `tests`, given the `retries` of its failures. Retries that the job's own report
/// holds count too.
pub(crate) fn triage(
    mut history: JobHistory,
    tests: &[ReportedTest],
    retries: &[ReportedTest],
) -> Triage {
    let job = history.job_of(tests);
    let retry = history.job_of(retries);
    let failures = failures::by_cluster(&history, tests, &job, &retry);

    let baseline = FailureHistory::new(&history.jobs);
    let executed = job.executed();
    let job_size = executed.len() as f64;
    let judge = ClusterJudge {
        baseline: &baseline,
        executed: &executed,
        share: job_size / (executed.len() + baseline.executions()).max(1) as f64,
        expected_new: baseline.clusters_of_one_job() as f64 * job_size
            / baseline.executions().max(1) as f64,
        // Each cluster is one more chance of a false alarm (Bonferroni's correction).
        significance: FALSE_ALARMS / failures.len().max(1) as f64,
    };

    let mut clusters: Vec<Cluster> = failures
        .iter()
        .map(|(&symptom, failures)| judge.judge(symptom, failures))
        .collect();
    clusters.sort_by_key(|cluster| {
        let is_noise = cluster.verdict == TriageVerdict::Pass;
        (is_noise, Reverse(cluster.tests.len()))
    });

    let new_clusters = NewClusters {
        found: clusters
            .iter()
            .filter(|cluster| cluster.baseline_failures == 0)
            .count() as u64,
        expected: judge.expected_new,
        allowed: new_clusters_allowed(&judge),
    };
    let why = conclude(&clusters, &new_clusters);
    let verdict = match why {
        Conclusion::Regression { .. } => TriageVerdict::Regression,
        Conclusion::NoFailure | Conclusion::OnlyNoise => TriageVerdict::Pass,
    };
    let not_retried = failures
        .values()
        .flatten()
        .filter(|failure| failure.retry == Retry::NotRun)
        .count();

    Triage {
        verdict,
        why,
        baseline: BaselineSize {
            jobs: baseline.jobs(),
            executions: baseline.executions(),
            clusters: baseline.clusters(),
            too_small: baseline.is_too_small(),
        },
        new_clusters,
        clusters,
        not_retried,
    }
}

/// The most new clusters that chance explains. One is always allowed.
fn new_clusters_allowed(judge: &ClusterJudge) -> Option<u64> {
    if judge.baseline.is_too_small() {
        return None;
    }
    let seen_once = judge.baseline.clusters_of_one_job();
    for count in 2..=judge.executed.len() {
        if chance_of_at_least(count, count + seen_once, judge.share) < FALSE_ALARMS {
            return Some(count - 1);
        }
    }
    Some(judge.executed.len())
}

fn conclude(clusters: &[Cluster], new: &NewClusters) -> Conclusion {
    if clusters.is_empty() {
        return Conclusion::NoFailure;
    }

    let mut signs = Vec::new();
    for cluster in clusters {
        if cluster.verdict == TriageVerdict::Regression {
            signs.push(Suspicious::Cluster {
                example: cluster.example.clone(),
                why: cluster.why.clone(),
            });
        }
    }
    if let Some(allowed) = new.allowed
        && new.found > allowed
    {
        signs.push(Suspicious::TooManyNewClusters {
            found: new.found,
            expected: new.expected,
            allowed,
        });
    }

    if signs.is_empty() {
        return Conclusion::OnlyNoise;
    }
    let first = signs.remove(0);
    Conclusion::Regression {
        first,
        further: signs.len(),
    }
}

#[cfg(test)]
mod tests {
    use std::ops::Range;

    use super::*;
    use crate::flaky::triage::verdict::ClusterReason;
    use crate::formats::{ReportedOutcome, Symptom};

    /// A hundred tests, of which those in `failing` fail with `pattern`.
    fn job(failing: Range<usize>, pattern: &str) -> Vec<ReportedTest> {
        let mut tests = vec![ReportedTest::default(); 100];
        for (number, test) in tests.iter_mut().enumerate() {
            test.name = format!("t{number}");
            if failing.contains(&number) {
                test.outcome = ReportedOutcome::Failed;
                test.symptom = Some(Symptom {
                    pattern: pattern.into(),
                    example: pattern.into(),
                });
            }
        }
        tests
    }

    /// Judges against twenty jobs, in every fourth of which the first test times out.
    fn reason(tests: &[ReportedTest], retries: &[ReportedTest]) -> ClusterReason {
        let mut history = JobHistory::default();
        for failures in [1, 0, 0, 0].repeat(5) {
            let job = history.job_of(&job(0..failures, "timeout"));
            history.jobs.push(job);
        }
        triage(history, tests, retries).clusters.remove(0).why
    }

    #[test]
    fn the_retry_decides_on_a_new_failure() {
        let failing = job(5..6, "overflow");
        let passing = job(0..0, "");
        assert_eq!(
            reason(&failing, &failing),
            ClusterReason::NewAndRepeats { test: "t5".into() }
        );
        assert_eq!(
            reason(&failing, &passing),
            ClusterReason::NewButDidNotRepeat
        );
        assert_eq!(reason(&failing, &[]), ClusterReason::NewInQuietSuite);
    }

    #[test]
    fn a_known_failure_is_noise_until_it_spreads() {
        assert_eq!(
            reason(&job(0..1, "timeout"), &[]),
            ClusterReason::KnownAndNoWorse {
                jobs: 5,
                baseline_jobs: 20
            }
        );
        assert_eq!(
            reason(&job(0..5, "timeout"), &[]),
            ClusterReason::Spread {
                new_tests: 4,
                baseline_tests: 1
            }
        );
    }
}
