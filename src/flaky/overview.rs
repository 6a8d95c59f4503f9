//! The history as a whole: its trend, its clusters, and how large a baseline it needs.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::Serialize;

use super::triage::{FEWEST_JOBS, discovery_curve};
use crate::formats::{InvocationId, Job, SymptomId};

const MOST_PERIODS: usize = 40;
const RATE_BINS: usize = 10;

/// A test that ran less often has no rate worth showing.
pub(crate) const FEWEST_TRIES: u64 = 5;

/// A baseline is long enough if one twice as long knows no more than this share of clusters besides.
const NEGLIGIBLE: f64 = 0.05;

#[derive(Serialize)]
pub(crate) struct Overview {
    pub jobs: usize,
    pub executions: u64,
    /// The oldest first, each with the same number of jobs but for the last.
    pub periods: Vec<Period>,
    /// Those that hit the most jobs first.
    pub clusters: Vec<ClusterOverTime>,
    /// How many pairs of a test and a cluster fail in each tenth of the tries, from the lowest.
    pub repeat_rates: [usize; RATE_BINS],
    /// Points of executions so far and clusters known by then.
    pub discovery: Vec<[u64; 2]>,
    pub baselines: Vec<BaselineReach>,
    /// `None` if more jobs would still help, or too few are known to tell.
    pub enough_jobs: Option<usize>,
}

#[derive(Serialize)]
pub(crate) struct Period {
    /// Of its first and last job, in seconds since 1970.
    pub from: Option<i64>,
    pub to: Option<i64>,
    pub jobs: usize,
    /// The jobs with a test that never passed.
    pub failed: usize,
    /// The other jobs with a failure: a retry saved them.
    pub retried: usize,
}

#[derive(Serialize)]
pub(crate) struct ClusterOverTime {
    /// The words of its latest failure.
    pub example: String,
    pub jobs: usize,
    pub tests: usize,
    /// The jobs that it hit in each period.
    pub by_period: Vec<usize>,
}

/// What a baseline of the `jobs` just before a job knows of that job's clusters.
#[derive(Serialize)]
pub(crate) struct BaselineReach {
    pub jobs: usize,
    pub known: f64,
}

impl Overview {
    /// `jobs` are the oldest first.
    pub fn of(jobs: &[Job]) -> Self {
        let jobs_a_period = jobs.len().div_ceil(MOST_PERIODS).max(1);
        let baselines = baseline_reaches(jobs);
        Self {
            jobs: jobs.len(),
            executions: jobs.iter().map(Job::executions).sum(),
            periods: jobs.chunks(jobs_a_period).map(Period::of).collect(),
            clusters: clusters_over_time(jobs, jobs_a_period),
            repeat_rates: repeat_rates(jobs),
            discovery: discovery_curve(jobs),
            enough_jobs: enough_jobs(&baselines),
            baselines: thinned(baselines),
        }
    }
}

impl Period {
    fn of(jobs: &[Job]) -> Self {
        let has_failed = |job: &&Job| job.failed.values().any(|failure| failure.passes == 0);
        let failed = jobs.iter().filter(has_failed).count();
        Self {
            from: jobs.first().and_then(|job| job.time),
            to: jobs.last().and_then(|job| job.time),
            jobs: jobs.len(),
            failed,
            retried: jobs.iter().filter(|job| !job.failed.is_empty()).count() - failed,
        }
    }
}

#[derive(Default)]
struct Sightings<'a> {
    example: &'a str,
    jobs: BTreeSet<usize>,
    tests: BTreeSet<InvocationId>,
}

fn clusters_over_time(jobs: &[Job], jobs_a_period: usize) -> Vec<ClusterOverTime> {
    let mut by_symptom: BTreeMap<SymptomId, Sightings> = BTreeMap::new();
    for (position, job) in jobs.iter().enumerate() {
        for (&invocation, failure) in &job.failed {
            if let Some(symptom) = failure.symptom {
                let sightings = by_symptom.entry(symptom).or_default();
                sightings.example = &failure.message;
                sightings.jobs.insert(position);
                sightings.tests.insert(invocation);
            }
        }
    }

    let mut clusters = Vec::new();
    for sightings in by_symptom.into_values() {
        let mut by_period = vec![0; jobs.len().div_ceil(jobs_a_period)];
        for position in &sightings.jobs {
            by_period[position / jobs_a_period] += 1;
        }
        clusters.push(ClusterOverTime {
            example: sightings.example.to_owned(),
            jobs: sightings.jobs.len(),
            tests: sightings.tests.len(),
            by_period,
        });
    }
    clusters.sort_by_key(|cluster| Reverse(cluster.jobs));
    clusters
}

fn repeat_rates(jobs: &[Job]) -> [usize; RATE_BINS] {
    let mut failures: HashMap<(InvocationId, Option<SymptomId>), u64> = HashMap::new();
    let mut tries: HashMap<InvocationId, u64> = HashMap::new();
    for (&id, failure) in jobs.iter().flat_map(|job| &job.failed) {
        *failures.entry((id, failure.symptom)).or_default() += u64::from(failure.tries);
        *tries.entry(id).or_default() += u64::from(failure.tries) + u64::from(failure.passes);
    }
    for job in jobs {
        for id in job.passed.iter().filter(|id| !job.failed.contains_key(id)) {
            if let Some(tries) = tries.get_mut(&id) {
                *tries += u64::from(job.repeats) + 1;
            }
        }
    }

    let mut bins = [0; RATE_BINS];
    for ((id, _), failures) in failures {
        if tries[&id] >= FEWEST_TRIES {
            let bin = (failures * RATE_BINS as u64 / tries[&id]) as usize;
            bins[bin.min(RATE_BINS - 1)] += 1;
        }
    }
    bins
}

/// Replays the later half of the jobs with a baseline of each length that the earlier half allows.
/// Unlike a curve over shuffled jobs, that shows how old failures go out of date.
fn baseline_reaches(jobs: &[Job]) -> Vec<BaselineReach> {
    let longest = jobs.len() / 2;
    let mut last_seen: HashMap<SymptomId, usize> = HashMap::new();
    let mut by_distance = vec![0_u64; longest + 1];
    let mut judged = 0_u64;
    for (position, job) in jobs.iter().enumerate() {
        for symptom in BTreeSet::from_iter(job.symptoms()) {
            let earlier = last_seen.insert(symptom, position);
            if position < longest {
                continue;
            }
            judged += 1;
            if let Some(count) = earlier.and_then(|it| by_distance.get_mut(position - it)) {
                *count += 1;
            }
        }
    }
    if judged == 0 {
        return Vec::new();
    }

    let mut reaches = Vec::new();
    let mut known = 0;
    for (jobs, count) in by_distance.into_iter().enumerate().skip(1) {
        known += count;
        reaches.push(BaselineReach {
            jobs,
            known: known as f64 / judged as f64,
        });
    }
    reaches
}

/// `reaches` has each length from 1. The curve may be level for a while before it rises, so it must
/// also have come near its end.
fn enough_jobs(reaches: &[BaselineReach]) -> Option<usize> {
    let longest = reaches.last()?;
    let is_enough = |reach: &&BaselineReach| {
        let doubled = reaches.get(2 * reach.jobs - 1);
        doubled.is_some_and(|doubled| doubled.known - reach.known <= NEGLIGIBLE)
            && longest.known - reach.known <= 2.0 * NEGLIGIBLE
    };
    let enough = reaches.iter().skip(FEWEST_JOBS - 1).find(is_enough)?;
    Some(enough.jobs)
}

fn thinned(reaches: Vec<BaselineReach>) -> Vec<BaselineReach> {
    const MOST_POINTS: usize = 200;
    let longest = reaches.len();
    let step = longest.div_ceil(MOST_POINTS).max(1);
    let is_kept = |reach: &BaselineReach| (longest - reach.jobs).is_multiple_of(step);
    reaches.into_iter().filter(is_kept).collect()
}
