//! Tells a regression from flaky noise, by Robinson and Sexton's method: a baseline of jobs, and one rerun.

mod baseline;
mod reruns;

use std::collections::{BTreeMap, HashMap};

use roaring::RoaringBitmap;
use serde::Serialize;

use crate::formats::{History, Job, TestCase, Verdict};
use baseline::{Baseline, Past, chance};
pub(crate) use baseline::{Signature, discovery_curve};
pub(crate) use reruns::{for_nextest, for_surefire};

/// With fewer jobs, rates and the discovery curve mean nothing.
pub(crate) const FEWEST_JOBS: usize = 5;
/// The share of clean jobs that each kind of statistical check may flag, at most.
const FALSE_ALARMS: f64 = 0.005;
/// A new cluster in fewer tests is not called frequent, however large the baseline.
const FREQUENT: u64 = 3;
/// Below this many new clusters a job, a new failure is unusual enough to count without a rerun.
const QUIET: f64 = 0.1;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Outcome {
    Pass,
    Regression,
}

#[derive(Debug, Serialize)]
pub(crate) struct Triage {
    pub verdict: Outcome,
    pub why: String,
    pub baseline: BaselineSize,
    pub new_clusters: NewClusters,
    /// Those of the job, regressions first.
    pub clusters: Vec<Cluster>,
    /// Failed tests of which there is no second execution.
    pub not_rerun: usize,
}

#[derive(Debug, Serialize)]
pub(crate) struct BaselineSize {
    pub jobs: usize,
    pub executions: u64,
    pub clusters: usize,
    pub too_small: bool,
}

#[derive(Debug, Serialize)]
pub(crate) struct NewClusters {
    pub found: u64,
    pub expected: f64,
    /// `None` for a baseline that is too small.
    pub allowed: Option<u64>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Cluster {
    pub pattern: String,
    pub example: String,
    /// `None` for one that the baseline has too seldom to tell.
    pub signature: Option<Signature>,
    pub baseline_failures: u64,
    pub tests: Vec<String>,
    /// The tests that failed in this way again on the rerun.
    pub repeated: Vec<String>,
    pub verdict: Outcome,
    pub why: String,
}

/// One test's failure in the job.
struct Hit<'a> {
    case: u32,
    test: &'a TestCase,
    /// `None` if it wasn't rerun.
    repeats: Option<bool>,
}

impl Hit<'_> {
    fn name(&self) -> String {
        let TestCase { class, name, .. } = self.test;
        if class.is_empty() {
            name.clone()
        } else {
            format!("{class}#{name}")
        }
    }
}

/// What is the same for each cluster of a job.
struct Judge {
    jobs: usize,
    too_small: bool,
    executed: RoaringBitmap,
    /// The job's part of all executions, the baseline's and its own.
    share: f64,
    expected_new: f64,
    /// The level of each test, made stricter for the number of clusters tested.
    level: f64,
}

/// Judges `job`, and the `rerun` of its failures. Retries that the job's own report holds serve as a rerun too.
pub(crate) fn triage(mut history: History, job: &[TestCase], rerun: &[TestCase]) -> Triage {
    let (mut first, mut second) = (Job::default(), Job::default());
    history.fill(&mut first, job);
    history.fill(&mut second, rerun);
    let hits = hits_by_cluster(&history, job, &first, &second);
    let baseline = Baseline::new(&history.jobs);
    let (executed, executions, jobs) =
        (first.executed(), baseline.executions(), history.jobs.len());
    let size = BaselineSize {
        jobs,
        executions,
        clusters: baseline.clusters(),
        too_small: jobs < FEWEST_JOBS,
    };
    let seen_once = baseline.clusters_of_one_job();
    let judge = Judge {
        jobs,
        too_small: size.too_small,
        share: executed.len() as f64 / (executed.len() + executions).max(1) as f64,
        expected_new: seen_once as f64 * executed.len() as f64 / executions.max(1) as f64,
        level: FALSE_ALARMS / hits.len().max(1) as f64,
        executed,
    };
    let mut clusters: Vec<Cluster> = hits
        .iter()
        .map(|(&cluster, hits)| judge.cluster(hits, baseline.past(cluster)))
        .collect();
    clusters.sort_by_key(|cluster| {
        (
            cluster.verdict == Outcome::Pass,
            std::cmp::Reverse(cluster.tests.len()),
        )
    });
    let is_too_many =
        |count: u64| count > 1 && chance(count, count + seen_once, judge.share) < FALSE_ALARMS;
    let new_clusters = NewClusters {
        found: clusters
            .iter()
            .filter(|cluster| cluster.baseline_failures == 0)
            .count() as u64,
        expected: judge.expected_new,
        allowed: (!size.too_small).then(|| {
            (1..=judge.executed.len())
                .take_while(|&count| !is_too_many(count))
                .count() as u64
        }),
    };
    let (verdict, why) = conclude(&clusters, &new_clusters);
    let not_rerun = hits
        .values()
        .flatten()
        .filter(|hit| hit.repeats.is_none())
        .count();
    Triage {
        verdict,
        why,
        baseline: size,
        new_clusters,
        clusters,
        not_rerun,
    }
}

fn hits_by_cluster<'a>(
    history: &History,
    job: &'a [TestCase],
    first: &Job,
    second: &Job,
) -> BTreeMap<u32, Vec<Hit<'a>>> {
    let mut failed: HashMap<u32, &TestCase> = HashMap::new();
    for test in job.iter().filter(|test| test.symptom.is_some()) {
        history
            .cases
            .get(&test.class, &test.name)
            .map(|case| failed.entry(case).or_insert(test));
    }
    let mut hits: BTreeMap<u32, Vec<Hit>> = BTreeMap::new();
    for (&case, &symptom) in &first.failed {
        let (Some(cluster), Some(&test)) = (symptom, failed.get(&case)) else {
            continue;
        };
        let repeats = if test.passed_on_retry && test.verdict == Verdict::Passed
            || second.passed.contains(case)
        {
            Some(false)
        } else if let Some(&again) = second.failed.get(&case) {
            Some(again == symptom)
        } else if test.retry_symptoms.is_empty() {
            test.passed_on_retry.then_some(false)
        } else {
            Some(
                test.retry_symptoms
                    .iter()
                    .any(|again| history.symptoms.get(&again.pattern) == Some(&cluster)),
            )
        };
        hits.entry(cluster).or_default().push(Hit {
            case,
            test,
            repeats,
        });
    }
    hits
}

fn conclude(clusters: &[Cluster], new: &NewClusters) -> (Outcome, String) {
    let regressions = clusters
        .iter()
        .filter(|cluster| cluster.verdict == Outcome::Regression);
    let mut reasons: Vec<String> = regressions
        .map(|cluster| format!("{}. {}", cluster.example, cluster.why))
        .collect();
    if let Some(allowed) = new.allowed.filter(|&allowed| new.found > allowed) {
        let NewClusters {
            found, expected, ..
        } = new;
        let reason = format!(
            "{found} clusters are new, where the discovery curve expects {expected:.1} and allows {allowed}."
        );
        reasons.push(reason);
    }
    match reasons.as_slice() {
        [] if clusters.is_empty() => (Outcome::Pass, "No test failed.".into()),
        [] => (
            Outcome::Pass,
            "No new failure is shown to repeat, and the rest are what the baseline leads one to expect.".into(),
        ),
        [only] => (Outcome::Regression, only.clone()),
        [first, more @ ..] => (Outcome::Regression, format!("{first} There are further reasons: {}.", more.len())),
    }
}

impl Judge {
    fn cluster(&self, hits: &[Hit], past: Option<Past>) -> Cluster {
        let (verdict, why) = past.as_ref().map_or_else(
            || self.new_cluster(hits),
            |past| self.known_cluster(hits, past),
        );
        let symptom = hits[0].test.symptom.clone();
        let (pattern, example) = symptom
            .map(|symptom| (symptom.pattern, symptom.example))
            .unwrap_or_default();
        Cluster {
            pattern,
            example,
            signature: past.as_ref().and_then(|past| past.signature),
            baseline_failures: past.map_or(0, |past| past.failures),
            tests: hits.iter().map(Hit::name).collect(),
            repeated: hits
                .iter()
                .filter(|hit| hit.repeats == Some(true))
                .map(Hit::name)
                .collect(),
            verdict,
            why,
        }
    }

    fn new_cluster(&self, hits: &[Hit]) -> (Outcome, String) {
        let count = hits.len() as u64;
        let is_unconfirmed = hits.iter().any(|hit| hit.repeats.is_none());
        let why = if let Some(hit) = hits.iter().find(|hit| hit.repeats == Some(true)) {
            format!(
                "It is new, and {} failed this way again on the rerun.",
                hit.name()
            )
        } else if !self.too_small
            && count >= FREQUENT
            && chance(count, count, self.share) < self.level
        {
            format!(
                "It is new and hit {count} tests, too many for {} baseline jobs to have missed by chance.",
                self.jobs
            )
        } else if is_unconfirmed && self.expected_new < QUIET {
            "It is new, as failures here seldom are, and no rerun shows it to be flaky.".into()
        } else if is_unconfirmed {
            return (
                Outcome::Pass,
                "It is new, but only a rerun can tell whether it repeats.".into(),
            );
        } else {
            return (
                Outcome::Pass,
                "It is new, but didn't repeat on the rerun.".into(),
            );
        };
        (Outcome::Regression, why)
    }

    fn known_cluster(&self, hits: &[Hit], past: &Past) -> (Outcome, String) {
        if past.signature == Some(Signature::System) {
            let why = format!(
                "It is an outage that the baseline knows, from {} of its {} jobs.",
                past.jobs, self.jobs
            );
            return (Outcome::Pass, why);
        }
        let statistical = || {
            self.spread(hits, past)
                .or_else(|| self.worsened(hits, past))
                .filter(|_| !self.too_small)
        };
        match self.now_repeats(hits, past).or_else(statistical) {
            Some(why) => (Outcome::Regression, why),
            None => (
                Outcome::Pass,
                format!(
                    "The baseline has it in {} of its {} jobs, and it is no worse.",
                    past.jobs, self.jobs
                ),
            ),
        }
    }

    /// A steady failure in one more test, or a flaky one that has turned steady.
    fn now_repeats(&self, hits: &[Hit], past: &Past) -> Option<String> {
        let repeated: Vec<&Hit> = hits
            .iter()
            .filter(|hit| hit.repeats == Some(true))
            .collect();
        if past.rate_in_its_tests >= 0.5 {
            let hit = repeated.iter().find(|hit| !past.tests.contains(hit.case))?;
            return Some(format!(
                "It is new to {}, which failed this way again on the rerun.",
                hit.name()
            ));
        }
        let (count, rerun) = (
            repeated.len() as u64,
            hits.iter().filter(|hit| hit.repeats.is_some()).count() as u64,
        );
        (!self.too_small
            && count >= FREQUENT
            && chance(count, rerun, past.rate_in_its_tests) < self.level)
            .then(|| {
                format!("It is flaky in the baseline, but now repeats in {count} of {rerun} tests.")
            })
    }

    fn spread(&self, hits: &[Hit], past: &Past) -> Option<String> {
        let count = hits
            .iter()
            .filter(|hit| !past.tests.contains(hit.case))
            .count() as u64;
        let is_unlikely = count >= FREQUENT
            && chance(count, count + past.tests_hit_once, self.share) < self.level;
        (past.signature == Some(Signature::Decreasing) && is_unlikely).then(|| {
            format!(
                "It has spread to {count} new tests, having kept to {} in the baseline.",
                past.tests.len()
            )
        })
    }

    fn worsened(&self, hits: &[Hit], past: &Past) -> Option<String> {
        let (count, exposed) = if past.signature == Some(Signature::Decreasing) {
            let in_its_tests = hits
                .iter()
                .filter(|hit| past.tests.contains(hit.case))
                .count();
            (
                in_its_tests as u64,
                self.executed.intersection_len(&past.tests),
            )
        } else {
            (hits.len() as u64, self.executed.len())
        };
        let share = exposed as f64 / (exposed + past.exposed) as f64;
        // Real failures come in clumps, so a count that the baseline has reached is never held against a job.
        let is_record = count >= FREQUENT && count as f64 > past.worst(exposed);
        let usual = past.failures as f64 * exposed as f64 / past.exposed as f64;
        (is_record && chance(count, count + past.failures, share) < self.level)
            .then(|| format!("It has worsened: it hit {count} tests, where {usual:.1} is usual."))
    }
}
