//! What the baseline's jobs say of failures in general, and of one cluster.

use std::collections::{BTreeMap, HashMap, HashSet};

use roaring::RoaringBitmap;
use serde::Serialize;
use statrs::distribution::{Binomial, DiscreteCDF};

use crate::formats::Job;

/// A burst is at least this many failures in one job.
const BURST: u64 = 5;
/// A cluster that was seen fewer times shows no pattern.
const FEWEST_FOR_A_SIGNATURE: u64 = 3;

/// How a cluster discovers the tests that it hits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Signature {
    /// It keeps to a few tests, and soon has hit them all.
    Decreasing,
    /// It hits new tests at an even rate.
    Constant,
    /// It is absent for many jobs, then hits many tests at once.
    System,
}

pub(super) struct Baseline {
    /// The tests that each job ran.
    executed: Vec<RoaringBitmap>,
    /// Each cluster's failures, as job and case, by job.
    failures: HashMap<u32, Vec<(usize, u32)>>,
}

/// The past of one cluster.
pub(super) struct Past {
    pub failures: u64,
    pub jobs: usize,
    pub tests: RoaringBitmap,
    /// The tests that it hit exactly once. As many new ones are to be expected of as many executions again.
    pub tests_hit_once: u64,
    pub signature: Option<Signature>,
    /// For each job that it hit: its failures, and the executions that were exposed to it.
    by_job: Vec<(u64, u64)>,
    pub exposed: u64,
    /// How often its own tests fail with it.
    pub rate_in_its_tests: f64,
}

impl Baseline {
    pub fn new(jobs: &[Job]) -> Self {
        let mut failures: HashMap<u32, Vec<(usize, u32)>> = HashMap::new();
        for (index, job) in jobs.iter().enumerate() {
            for (&case, symptom) in &job.failed {
                symptom
                    .iter()
                    .for_each(|&symptom| failures.entry(symptom).or_default().push((index, case)));
            }
        }
        Self {
            executed: jobs.iter().map(Job::executed).collect(),
            failures,
        }
    }

    pub fn executions(&self) -> u64 {
        self.executed.iter().map(RoaringBitmap::len).sum()
    }

    pub fn clusters(&self) -> usize {
        self.failures.len()
    }

    /// The clusters that one job alone has. Averaged over all orders of the jobs, the discovery curve's last step
    /// is this number divided by the number of jobs.
    pub fn clusters_of_one_job(&self) -> u64 {
        let of_one_job =
            |failures: &&Vec<(usize, u32)>| failures.iter().all(|(job, _)| *job == failures[0].0);
        self.failures.values().filter(of_one_job).count() as u64
    }

    pub fn past(&self, cluster: u32) -> Option<Past> {
        let failures = self.failures.get(&cluster)?;
        let (mut by_job, mut by_test) =
            (BTreeMap::<usize, u64>::new(), BTreeMap::<u32, u64>::new());
        for &(job, case) in failures {
            *by_job.entry(job).or_default() += 1;
            *by_test.entry(case).or_default() += 1;
        }
        let tests: RoaringBitmap = by_test.keys().copied().collect();
        let total = failures.len() as u64;
        let tests_hit_once = by_test.values().filter(|&&count| count == 1).count() as u64;
        // Jobs may run different tests, so each is weighed by how many of the cluster's tests it ran.
        let own: Vec<u64> = self
            .executed
            .iter()
            .map(|executed| executed.intersection_len(&tests))
            .collect();
        let all_own: u64 = own.iter().sum();
        let is_burst = |job: usize, count: u64| {
            count >= BURST && chance(count, total, own[job] as f64 / all_own as f64) < 0.01
        };
        let in_bursts: u64 = by_job
            .iter()
            .filter(|(job, count)| is_burst(**job, **count))
            .map(|(_, count)| count)
            .sum();
        let signature = if 3 * in_bursts >= 2 * total {
            Some(Signature::System)
        } else if total < FEWEST_FOR_A_SIGNATURE {
            None
        } else {
            Some(if 2 * tests_hit_once > total {
                Signature::Constant
            } else {
                Signature::Decreasing
            })
        };
        let is_local = signature == Some(Signature::Decreasing);
        let exposed_in = |job: usize| {
            if is_local {
                own[job]
            } else {
                self.executed[job].len()
            }
        };
        Some(Past {
            failures: total,
            jobs: by_job.len(),
            tests,
            tests_hit_once,
            signature,
            by_job: by_job
                .iter()
                .map(|(&job, &count)| (count, exposed_in(job)))
                .collect(),
            exposed: if is_local { all_own } else { self.executions() },
            rate_in_its_tests: total as f64 / all_own as f64,
        })
    }
}

impl Past {
    /// The most failures that any baseline job had with it, among no more than `exposed` executions.
    pub fn worst(&self, exposed: u64) -> f64 {
        let scaled =
            |&(count, then): &(u64, u64)| count as f64 * (exposed as f64 / then as f64).min(1.0);
        self.by_job.iter().map(scaled).fold(0.0, f64::max)
    }
}

/// The chance of `count` or more successes in `trials`.
pub(super) fn chance(count: u64, trials: u64, rate: f64) -> f64 {
    match (count, Binomial::new(rate.clamp(0.0, 1.0), trials)) {
        (1.., Ok(binomial)) => binomial.sf(count - 1),
        _ => 1.0,
    }
}

/// Pairs of executions so far and clusters known by then: after each job, or after evenly spaced ones of many.
pub(crate) fn discovery_curve(jobs: &[Job]) -> Vec<[u64; 2]> {
    const MOST_POINTS: usize = 200;
    let (mut executions, mut known) = (0, HashSet::new());
    let after = |stretch: &[Job]| {
        for job in stretch {
            executions += job.executed().len();
            known.extend(job.failed.values().flatten().copied());
        }
        [executions, known.len() as u64]
    };
    jobs.chunks(jobs.len().div_ceil(MOST_POINTS).max(1))
        .map(after)
        .collect()
}
