//! Orders the repairs by GreedyFlake, and measures that order against the baselines.

use std::collections::HashSet;

use serde::Serialize;

use super::costs::Costs;
use super::curves::{RepairStrategy, gains, judge, median_random};
use super::index::ElementIndex;
use super::mending::{GateOutlook, mend};
use super::orders::{RepairCandidate, by_total_gain, greedily};
use super::shortfalls::{JudgedGates, Shortfalls};
use super::tally::RepairTally;
use crate::coverage::{Criterion, Hits, MeasuredTest, Measurement};

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Ranking {
    pub criterion: Criterion,
    /// How many elements it takes a flaky test to cover. The gains add up to it.
    pub flakily_covered: u64,
    /// Every flaky test: those chosen for the gates, then the others in GreedyFlake's order.
    pub order: Vec<Repair>,
    /// How many at the head of `order` were chosen for the gates.
    pub for_gates: usize,
    /// The failing gates that leave out flaky tests.
    pub gates: Vec<GateOutlook>,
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
    rank_after(&Shortfalls::default(), measurement, criterion, costs)
}

/// The repairs that mend the failing gates come first. Each gain is still one of statements.
pub(crate) fn rank_for_gates(
    measurement: &Measurement,
    gates: JudgedGates,
    costs: &Costs,
) -> Ranking {
    let shortfalls = Shortfalls::of(measurement, gates);
    rank_after(&shortfalls, measurement, Criterion::Statement, costs)
}

fn rank_after(
    shortfalls: &Shortfalls,
    measurement: &Measurement,
    criterion: Criterion,
    costs: &Costs,
) -> Ranking {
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

    let mending = mend(shortfalls, &candidates, &robust_hits);
    let index = ElementIndex::new(measurement, criterion);
    let robust = RepairTally::new(&index, robust_hits);
    let greedy = greedy_flake(robust.clone(), &candidates);

    let flakily_covered = robust.missing();
    let mut strategies = Vec::new();
    if flakily_covered > 0 {
        strategies.push(judge("greedy-flake", &robust, &greedy));
        strategies.extend(baselines(&index, &robust, &candidates));
    }

    let chosen = match mending.repairs.as_slice() {
        [] => greedy,
        first => beginning_with(first, &robust, &candidates),
    };
    let mut order = Vec::new();
    for (candidate, gain) in chosen.iter().zip(gains(&robust, &chosen)) {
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
        for_gates: mending.repairs.len(),
        gates: mending.outlooks,
        strategies,
        without_cost,
    }
}

fn greedy_flake<'a>(
    tally: RepairTally,
    candidates: &'a [RepairCandidate<'a>],
) -> Vec<&'a RepairCandidate<'a>> {
    greedily(tally, candidates, |test| &test.flaky_hits, |test| test.cost)
}

/// The candidates at the positions `first`, and then the others by what they add to those.
fn beginning_with<'a>(
    first: &[usize],
    robust: &RepairTally,
    candidates: &'a [RepairCandidate<'a>],
) -> Vec<&'a RepairCandidate<'a>> {
    let mut order: Vec<&RepairCandidate> = first.iter().map(|&at| &candidates[at]).collect();
    let mut tally = robust.clone();
    for test in &order {
        tally.add(&test.flaky_hits);
    }
    let placed: HashSet<&str> = order.iter().map(|test| test.id).collect();
    let others = greedy_flake(tally, candidates).into_iter();
    order.extend(others.filter(|test| !placed.contains(test.id)));
    order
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
