//! What a flaky test has cost.

use serde::Serialize;

use super::rate::Rate;
use super::record::TestRecord;

/// The times when the test was broken are no part of it.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Harm {
    #[serde(flatten)]
    pub tries: Rate,
    /// `None` if no try of it is known.
    pub rate: Option<f64>,
    /// The jobs in which it failed, and no retry passed.
    pub jobs_broken: usize,
    /// Its failed tries, and all tests of the jobs that it broke, which had to run again.
    pub seconds_lost: f64,
    /// Also one of a breakage.
    pub last_failure: Option<LastFailure>,
    /// In how many of the baseline's latest jobs it is broken.
    pub broken_for: usize,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct LastFailure {
    /// In seconds since 1970.
    pub time: Option<i64>,
    /// Empty where the store didn't keep it.
    pub message: String,
}

impl Harm {
    pub fn of(record: &TestRecord) -> Self {
        let tries = record.rate();
        let mut harm = Self {
            tries,
            rate: tries.fraction(),
            broken_for: record.broken_for,
            ..Self::default()
        };
        for result in record.flaky_failures() {
            let own_seconds = result.failure.map_or(0.0, |failure| failure.seconds);
            if result.never_passed() {
                harm.jobs_broken += 1;
                harm.seconds_lost += own_seconds.max(result.job.seconds);
            } else {
                harm.seconds_lost += own_seconds;
            }
        }
        harm.last_failure = record.results.iter().rev().find_map(|result| {
            Some(LastFailure {
                time: result.job.time,
                message: result.failure?.message.clone(),
            })
        });
        harm
    }

    /// The worst first: by the jobs broken, then the time lost, then the rate.
    pub fn order(&self, other: &Self) -> std::cmp::Ordering {
        let rate = |harm: &Self| harm.rate.unwrap_or(0.0);
        other
            .jobs_broken
            .cmp(&self.jobs_broken)
            .then(other.seconds_lost.total_cmp(&self.seconds_lost))
            .then(rate(other).total_cmp(&rate(self)))
    }
}
