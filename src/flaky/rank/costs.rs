//! What repairing a test is taken to cost.

use std::collections::BTreeMap;

use crate::coverage::MeasuredTest;
use crate::flaky::statistics::median;

/// Test reports round to the millisecond, and a time of zero would make any gain endless.
const LEAST_SECONDS: f64 = 0.001;

#[derive(Clone, Debug, Default)]
pub(crate) enum Costs {
    #[default]
    Equal,
    /// Its measured time, as a repair is proved by running it many times.
    Times,
    /// Positive numbers by test id.
    Given(BTreeMap<String, f64>),
}

impl Costs {
    pub(super) fn of(&self, test: &MeasuredTest) -> Option<f64> {
        match self {
            Self::Equal => Some(1.0),
            Self::Times => test.seconds.map(|seconds| seconds.max(LEAST_SECONDS)),
            Self::Given(costs) => costs.get(&test.id).copied(),
        }
    }

    /// What a test without a known cost counts as: the median of the others.
    pub(super) fn fallback(&self, tests: &[&MeasuredTest]) -> f64 {
        let known = tests.iter().filter_map(|test| self.of(test)).collect();
        median(known).unwrap_or(1.0)
    }
}
