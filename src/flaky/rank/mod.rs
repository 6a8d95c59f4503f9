//! Which flaky test to repair first: GreedyFlake, beside its four baselines (Vysali, McIntosh and Adams).

mod orders;
mod tally;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;

use serde::Serialize;

use crate::coverage::{Criterion, Hits, MeasuredTest, Measurement};
use tally::{Index, Tally};

/// The paper's random baseline is the median of this many orders.
const RANDOM_ORDERS: usize = 100;

/// Test reports round to the millisecond, and a time of zero would make any gain endless.
const LEAST_SECONDS: f64 = 0.001;

/// What repairing a test is taken to cost.
#[derive(Clone, Debug, Default)]
pub(crate) enum Costs {
    #[default]
    Equal,
    /// Its measured time, as a repair is proved by running it many times.
    Times,
    /// Positive numbers by test id.
    Given(BTreeMap<String, f64>),
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct Ranking {
    pub criterion: Criterion,
    /// How many elements it takes a flaky test to cover. The gains add up to it.
    pub flakily_covered: u64,
    /// Every flaky test, in GreedyFlake's order.
    pub order: Vec<Repair>,
    /// GreedyFlake, then the baselines. Empty if nothing is flakily covered.
    pub strategies: Vec<Strategy>,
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

/// How well one way to order the repairs does.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct Strategy {
    pub name: &'static str,
    /// The area under `curve`.
    pub aucec: f64,
    /// The corners of its Alberg curve, from (0, 0) to (1, 1): the share of the cost spent, and the share of the
    /// flakily covered elements that have turned robust.
    pub curve: Vec<[f64; 2]>,
}

pub(crate) fn rank(measurement: &Measurement, criterion: Criterion, costs: &Costs) -> Ranking {
    let mut flaky: Vec<&MeasuredTest> = measurement
        .tests
        .iter()
        .filter(|test| test.is_flaky())
        .collect();
    flaky.sort_by_key(|test| &test.id);
    let (costs, without_cost) = costs.of(&flaky);
    let index = Index::new(measurement, criterion);
    let robust_hits = measurement.hits_of(|test| !test.is_flaky());
    let hits: Vec<Hits> = flaky.iter().map(|test| test.hits()).collect();
    let own_hits: Vec<Hits> = hits.iter().map(|hits| hits - &robust_hits).collect();
    let robust = index.tally(robust_hits);
    let flakily_covered = robust.missing();
    let repairs = Repairs {
        robust: &robust,
        hits: &own_hits,
        costs: &costs,
    };

    let greedy = orders::greedily(robust.clone(), &own_hits, |test| costs[test]);
    let mut strategies = Vec::new();
    if flakily_covered > 0 {
        let nothing = index.tally(Hits::new());
        strategies = vec![
            repairs.judge("greedy-flake", &greedy),
            repairs.judge(
                "total-flaky-coverage",
                &orders::by_total(&robust, &own_hits),
            ),
            repairs.judge(
                "additional-coverage",
                &orders::greedily(nothing.clone(), &hits, |_| 1.0),
            ),
            repairs.judge("total-coverage", &orders::by_total(&nothing, &hits)),
            repairs.median_random(),
        ];
    }
    let repair = |(&test, gain): (&usize, u64)| Repair {
        test: flaky[test].id.clone(),
        gain,
        cost: costs[test],
    };
    let order = greedy
        .iter()
        .zip(repairs.gains(&greedy))
        .map(repair)
        .collect();
    Ranking {
        criterion,
        flakily_covered,
        order,
        strategies,
        without_cost,
    }
}

impl Costs {
    /// The cost of each test, and the ids of those whose cost is a guess.
    fn of(&self, tests: &[&MeasuredTest]) -> (Vec<f64>, Vec<String>) {
        let cost = |test: &MeasuredTest| match self {
            Self::Equal => Some(1.0),
            Self::Times => test.seconds.map(|seconds| seconds.max(LEAST_SECONDS)),
            Self::Given(costs) => costs.get(&test.id).copied(),
        };
        let median =
            super::statistics::median(tests.iter().filter_map(|test| cost(test)).collect())
                .unwrap_or(1.0);
        let guessed = tests
            .iter()
            .filter(|test| cost(test).is_none())
            .map(|test| test.id.clone());
        (
            tests
                .iter()
                .map(|test| cost(test).unwrap_or(median))
                .collect(),
            guessed.collect(),
        )
    }
}

/// The flaky tests, and the coverage that their repairs add to.
struct Repairs<'a> {
    robust: &'a Tally<'a>,
    hits: &'a [Hits],
    costs: &'a [f64],
}

impl Repairs<'_> {
    fn gains(&self, order: &[usize]) -> Vec<u64> {
        let mut tally = self.robust.clone();
        order
            .iter()
            .map(|&test| tally.add(&self.hits[test]))
            .collect()
    }

    fn judge(&self, name: &'static str, order: &[usize]) -> Strategy {
        let gains = self.gains(order);
        let all_gain = gains.iter().sum::<u64>() as f64;
        let all_cost: f64 = order.iter().map(|&test| self.costs[test]).sum();
        let (mut spent, mut gained, mut curve) = (0.0, 0, vec![[0.0, 0.0]]);
        for (step, &test) in order.iter().enumerate() {
            spent += self.costs[test];
            gained += gains[step];
            let within_flat_stretch = gains[step] == 0 && gains.get(step + 1) == Some(&0);
            if !within_flat_stretch {
                curve.push([spent / all_cost, gained as f64 / all_gain]);
            }
        }
        let aucec = curve
            .array_windows()
            .map(|[[x0, y0], [x1, y1]]| (x1 - x0) * (y0 + y1) / 2.0)
            .sum();
        Strategy { name, aucec, curve }
    }

    fn median_random(&self) -> Strategy {
        let mut random = fastrand::Rng::with_seed(0);
        let mut order: Vec<usize> = (0..self.hits.len()).collect();
        let shuffled = |_| {
            random.shuffle(&mut order);
            self.judge("random", &order)
        };
        let mut tried: Vec<Strategy> = (0..RANDOM_ORDERS).map(shuffled).collect();
        tried.sort_by(|a, b| a.aucec.total_cmp(&b.aucec));
        tried.swap_remove(RANDOM_ORDERS / 2)
    }
}
