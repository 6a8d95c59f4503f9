//! How well an order of repairs does: its Alberg curve, and the area under that.

use serde::Serialize;

use super::orders::RepairCandidate;
use super::tally::RepairTally;

/// The paper's random baseline is the median of this many orders.
const RANDOM_ORDERS: usize = 100;

#[derive(Clone, Debug, Serialize)]
pub(crate) struct RepairStrategy {
    pub name: &'static str,
    /// The area under `curve`.
    pub aucec: f64,
    /// The corners of its Alberg curve, from (0, 0) to (1, 1): the share of the cost spent, and the
    /// share of the flakily covered elements that have turned robust.
    pub curve: Vec<[f64; 2]>,
}

/// How many elements each repair adds to `robust`, after those before it.
pub(super) fn gains(robust: &RepairTally, order: &[&RepairCandidate]) -> Vec<u64> {
    let mut tally = robust.clone();
    order
        .iter()
        .map(|test| tally.add(&test.flaky_hits))
        .collect()
}

pub(super) fn judge(
    name: &'static str,
    robust: &RepairTally,
    order: &[&RepairCandidate],
) -> RepairStrategy {
    let gains = gains(robust, order);
    let total_gain: u64 = gains.iter().sum();
    let total_cost: f64 = order.iter().map(|test| test.cost).sum();

    let mut curve = vec![[0.0, 0.0]];
    let mut spent = 0.0;
    let mut gained = 0;
    for (step, test) in order.iter().enumerate() {
        spent += test.cost;
        gained += gains[step];
        let is_within_flat_stretch = gains[step] == 0 && gains.get(step + 1) == Some(&0);
        if !is_within_flat_stretch {
            curve.push([spent / total_cost, gained as f64 / total_gain as f64]);
        }
    }

    RepairStrategy {
        name,
        aucec: area_under(&curve),
        curve,
    }
}

fn area_under(curve: &[[f64; 2]]) -> f64 {
    let mut area = 0.0;
    for [[left, left_height], [right, right_height]] in curve.array_windows() {
        area += (right - left) * (left_height + right_height) / 2.0;
    }
    area
}

pub(super) fn median_random(
    robust: &RepairTally,
    candidates: &[RepairCandidate],
) -> RepairStrategy {
    let mut random = fastrand::Rng::with_seed(0);
    let mut order: Vec<&RepairCandidate> = candidates.iter().collect();
    let mut tried = Vec::new();
    for _ in 0..RANDOM_ORDERS {
        random.shuffle(&mut order);
        tried.push(judge("random", robust, &order));
    }

    tried.sort_by(|one, other| one.aucec.total_cmp(&other.aucec));
    tried.swap_remove(RANDOM_ORDERS / 2)
}
