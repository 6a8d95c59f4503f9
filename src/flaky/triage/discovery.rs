//! How the number of known clusters grows with the number of executions.

use std::collections::HashSet;

use crate::formats::Job;

const MOST_POINTS: usize = 200;

/// Points of executions so far and clusters known by then. There is one after each job, or with
/// many jobs after evenly spaced ones.
pub(crate) fn discovery_curve(jobs: &[Job]) -> Vec<[u64; 2]> {
    let jobs_a_point = jobs.len().div_ceil(MOST_POINTS).max(1);

    let mut curve = Vec::new();
    let mut executions = 0;
    let mut known = HashSet::new();
    for stretch in jobs.chunks(jobs_a_point) {
        for job in stretch {
            executions += job.executions();
            known.extend(job.symptoms());
        }
        curve.push([executions, known.len() as u64]);
    }
    curve
}
