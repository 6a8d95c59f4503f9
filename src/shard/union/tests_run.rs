//! The tests of two builds. A test that both have is one test.

use std::collections::BTreeMap;
use std::mem;

use super::add_new;
use crate::coverage::{Hits, MeasuredTest};

pub(super) fn add_tests(known: &mut Vec<MeasuredTest>, more: Vec<MeasuredTest>) {
    let mut by_id: BTreeMap<String, MeasuredTest> = BTreeMap::new();
    for test in mem::take(known).into_iter().chain(more) {
        match by_id.get_mut(&test.id) {
            Some(same) => {
                add_outcomes(same, &test);
                same.passes = joined_by_round(&same.passes, &test.passes);
            }
            None => {
                by_id.insert(test.id.clone(), test);
            }
        }
    }
    known.extend(by_id.into_values());
}

/// Adds all but the passes. Passing in one build and failing in another is no sign of flakiness,
/// since the code differs.
pub(in crate::shard) fn add_outcomes(known: &mut MeasuredTest, test: &MeasuredTest) {
    if known.passes.is_empty() && !test.passes.is_empty() {
        known.scope = test.scope;
    }
    known.failures += test.failures;
    known.failing_invocations += test.failing_invocations;
    known.is_listed |= test.is_listed;
    known.failure = known.failure.take().or(test.failure.clone());
    known.seconds = known.seconds.or(test.seconds);
    add_new(&mut known.evidence, test.evidence.clone());
}

/// One after the other, the passes of two builds would look like reruns that disagree.
fn joined_by_round(one: &[Hits], other: &[Hits]) -> Vec<Hits> {
    let in_round = |passes: &[Hits], round: usize| {
        let pass = passes.get(round).or(passes.last());
        pass.cloned().unwrap_or_default()
    };
    let rounds = 0..one.len().max(other.len());
    rounds
        .map(|round| in_round(one, round) | in_round(other, round))
        .collect()
}
