//! The two ways to order tests by what they cover: once and for all, or anew after each choice.

use std::cmp::{Ordering, Reverse};
use std::collections::BinaryHeap;

use super::tally::Tally;
use crate::coverage::Hits;

/// By what each test alone adds to `tally`, most first.
pub(super) fn by_total(tally: &Tally, tests: &[Hits]) -> Vec<usize> {
    let mut order: Vec<usize> = (0..tests.len()).collect();
    order.sort_by_cached_key(|&test| Reverse(tally.gain(&tests[test]).now));
    order
}

/// Always the test that adds most for its cost to those before it; of equals, the first.
///
/// A test is weighed again only while its last upper bound could still beat the best one found, so that a step
/// seldom looks at more than a few.
pub(super) fn greedily(
    mut tally: Tally,
    tests: &[Hits],
    cost: impl Fn(usize) -> f64,
) -> Vec<usize> {
    let mut waiting: BinaryHeap<Worth> = (0..tests.len())
        .map(|test| Worth::bound(f64::INFINITY, test))
        .collect();
    let mut order = Vec::with_capacity(tests.len());
    loop {
        let mut weighed: Vec<Worth> = Vec::new();
        let mut best: Option<Worth> = None;
        while let Some(Worth { test, .. }) = pop_above(&mut waiting, best) {
            let gain = tally.gain(&tests[test]);
            let worth = Worth {
                now: gain.now as f64 / cost(test),
                at_most: gain.at_most as f64 / cost(test),
                test,
            };
            best = best.max(Some(worth));
            weighed.push(worth);
        }
        let Some(best) = best else { return order };
        let others = weighed.into_iter().filter(|worth| worth.test != best.test);
        waiting.extend(others.map(|worth| Worth::bound(worth.at_most, worth.test)));
        tally.add(&tests[best.test]);
        order.push(best.test);
    }
}

fn pop_above(waiting: &mut BinaryHeap<Worth>, best: Option<Worth>) -> Option<Worth> {
    if waiting.peek() > best.as_ref() {
        waiting.pop()
    } else {
        None
    }
}

/// A test's gain for its cost.
#[derive(Clone, Copy)]
struct Worth {
    now: f64,
    at_most: f64,
    test: usize,
}

impl Worth {
    fn bound(at_most: f64, test: usize) -> Self {
        Self {
            now: at_most,
            at_most,
            test,
        }
    }
}

impl Ord for Worth {
    fn cmp(&self, other: &Self) -> Ordering {
        self.now
            .total_cmp(&other.now)
            .then(self.at_most.total_cmp(&other.at_most))
            .then(other.test.cmp(&self.test))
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
