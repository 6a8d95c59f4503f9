//! Orders the repairs by GreedyFlake, and measures that order against the baselines.

use serde::Serialize;

use super::costs::Costs;
use super::curves::{RepairStrategy, gains, judge, median_random};
use super::index::ElementIndex;
use super::orders::{RepairCandidate, by_total_gain, greedily};
use super::tally::RepairTally;
use crate::coverage::{Criterion, Hits, MeasuredTest, Measurement};

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Ranking {
    pub criterion: Criterion,
    /// How many elements it takes a flaky test to cover. The gains add up to it.
    pub flakily_covered: u64,
    /// Every flaky test, in GreedyFlake's order.
    pub order: Vec<Repair>,
    /// GreedyFlake, then the baselines. Empty if nothing is flakily covered.
    pub strategies: Vec<RepairStrategy>,
    /// The flaky tests without a known cost, which were given the median of the others.
    pub without_cost: Vec<String>,
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Repair {
    pub test: String,
    /// The elements that turn robust when it is repaired, after those above it.
    pub gain: u64,
    pub cost: f64,
}

pub(crate) fn rank(measurement: &Measurement, criterion: Criterion, costs: &Costs) -> Ranking {
    let mut flaky: Vec<&MeasuredTest> = measurement
        .tests
        .iter()
        .filter(|test| test.is_flaky())
        .collect();
    flaky.sort_by_key(|test| &test.id);

    let robust_hits = measurement.hits_of(|test| !test.is_flaky());
    let fallback_cost = costs.fallback(&flaky);
    let mut candidates = Vec::new();
    let mut without_cost = Vec::new();
    for test in flaky {
        let cost = costs.of(test);
        if cost.is_none() {
            without_cost.push(test.id.clone());
        }
        let hits = test.hits();
        candidates.push(RepairCandidate {
            id: &test.id,
            flaky_hits: &hits - &robust_hits,
            hits,
            cost: cost.unwrap_or(fallback_cost),
        });
    }

    let index = ElementIndex::new(measurement, criterion);
    let robust = RepairTally::new(&index, robust_hits);
    let greedy = greedily(
        robust.clone(),
        &candidates,
        |test| &test.flaky_hits,
        |test| test.cost,
    );

    let flakily_covered = robust.missing();
    let mut strategies = Vec::new();
    if flakily_covered > 0 {
        strategies.push(judge("greedy-flake", &robust, &greedy));
        strategies.extend(baselines(&index, &robust, &candidates));
    }

    let mut order = Vec::new();
    for (candidate, gain) in greedy.iter().zip(gains(&robust, &greedy)) {
        order.push(Repair {
            test: candidate.id.to_owned(),
            gain,
            cost: candidate.cost,
        });
    }
    Ranking {
        criterion,
        flakily_covered,
        order,
        strategies,
        without_cost,
    }
}

/// Only the first knows what is robustly covered already. None of them weighs costs.
fn baselines(
    index: &ElementIndex,
    robust: &RepairTally,
    candidates: &[RepairCandidate],
) -> [RepairStrategy; 4] {
    let nothing = RepairTally::new(index, Hits::new());
    let by_flaky_coverage = by_total_gain(robust, candidates, |test| &test.flaky_hits);
    let by_added_coverage = greedily(nothing.clone(), candidates, |test| &test.hits, |_| 1.0);
    let by_coverage = by_total_gain(&nothing, candidates, |test| &test.hits);
    [
        judge("total-flaky-coverage", robust, &by_flaky_coverage),
        judge("additional-coverage", robust, &by_added_coverage),
        judge("total-coverage", robust, &by_coverage),
        median_random(robust, candidates),
    ]
}
