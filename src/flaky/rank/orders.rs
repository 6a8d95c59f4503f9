//! The two ways to order tests by what they cover: once and for all, or anew after each choice.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

use super::tally::RepairTally;
use crate::coverage::Hits;

/// A flaky test that could be repaired.
pub(super) struct RepairCandidate<'a> {
    pub id: &'a str,
    pub hits: Hits,
    /// Those of its hits that no robust test has.
    pub flaky_hits: Hits,
    pub cost: f64,
}

/// Chooses which of a candidate's hits count.
type HitsOf = for<'c> fn(&'c RepairCandidate<'_>) -> &'c Hits;

/// By what each test alone adds to `tally`, most first.
pub(super) fn by_total_gain<'a>(
    tally: &RepairTally,
    candidates: &'a [RepairCandidate<'a>],
    hits_of: HitsOf,
) -> Vec<&'a RepairCandidate<'a>> {
    let mut order: Vec<&RepairCandidate> = candidates.iter().collect();
    order.sort_by_cached_key(|test| Reverse(tally.gain(hits_of(test)).now));
    order
}

/// Always the test that adds most for its cost to those before it; of equals, the first.
///
/// A test is weighed again only while its last upper bound could still beat the best one found, so
/// a step seldom looks at more than a few.
pub(super) fn greedily<'a>(
    mut tally: RepairTally,
    candidates: &'a [RepairCandidate<'a>],
    hits_of: HitsOf,
    cost_of: fn(&RepairCandidate) -> f64,
) -> Vec<&'a RepairCandidate<'a>> {
    let mut waiting = BinaryHeap::new();
    for position in 0..candidates.len() {
        waiting.push(Worth::upper_bound(f64::INFINITY, position));
    }

    let mut order = Vec::with_capacity(candidates.len());
    loop {
        let mut weighed = Vec::new();
        let mut best: Option<Worth> = None;
        while waiting.peek() > best.as_ref()
            && let Some(Worth { position, .. }) = waiting.pop()
        {
            let test = &candidates[position];
            let gain = tally.gain(hits_of(test));
            let worth = Worth {
                now: gain.now as f64 / cost_of(test),
                at_most: gain.at_most as f64 / cost_of(test),
                position,
            };
            best = best.max(Some(worth));
            weighed.push(worth);
        }
        let Some(best) = best else {
            return order;
        };

        for worth in weighed {
            if worth.position != best.position {
                waiting.push(Worth::upper_bound(worth.at_most, worth.position));
            }
        }
        let chosen = &candidates[best.position];
        tally.add(hits_of(chosen));
        order.push(chosen);
    }
}

/// A test's gain for its cost.
#[derive(Clone, Copy)]
struct Worth {
    now: f64,
    at_most: f64,
    /// Among the candidates. It decides between equals.
    position: usize,
}

impl Worth {
    fn upper_bound(at_most: f64, position: usize) -> Self {
        Self {
            now: at_most,
            at_most,
            position,
        }
    }
}

impl Ord for Worth {
    fn cmp(&self, other: &Self) -> Ordering {
        self.now
            .total_cmp(&other.now)
            .then(self.at_most.total_cmp(&other.at_most))
            .then(other.position.cmp(&self.position))
    }
}

impl PartialOrd for Worth {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for Worth {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for Worth {}
