//! Pairs the conditions that only the base has with those that only the head has, where the normal
//! form doesn't show that they are one.

use std::collections::BTreeSet;

use super::matching::has_own_body;
use crate::fragility::audit::outline::{Condition, Form, Outline};
use crate::fragility::audit::suites::{Suite, TestSet};

/// Gives the positions of those that were reworded, but not one to one.
pub(super) fn find(
    outlines: &mut [Outline; 2],
    unmatched: &[Vec<usize>; 2],
    suite: &Suite,
) -> [Vec<usize>; 2] {
    let mut links = Vec::new();
    for &old in &unmatched[0] {
        for &new in &unmatched[1] {
            let pair = [&outlines[0].conditions[old], &outlines[1].conditions[new]];
            if are_related(pair, suite) {
                links.push([old, new]);
            }
        }
    }

    let mut reworded = [BTreeSet::new(), BTreeSet::new()];
    for &link in &links {
        let [old, new] = [0, 1].map(|side| &outlines[side].conditions[link[side]]);
        let rivals = links
            .iter()
            .filter(|it| it[0] == link[0] || it[1] == link[1]);
        if rivals.count() == 1 && old.form == Form::Operand && new.form == Form::Operand {
            if let Some(is_flipped) = polarity([old, new], suite) {
                let fact = old.fact.clone();
                adopt(&mut outlines[1].conditions[link[1]], fact, is_flipped);
            }
        } else if !has_own_body(old, &outlines[0], &outlines[1])
            && !has_own_body(new, &outlines[1], &outlines[0])
        {
            reworded[0].insert(link[0]);
            reworded[1].insert(link[1]);
        }
    }
    reworded.map(Vec::from_iter)
}

fn adopt(condition: &mut Condition, fact: String, is_flipped: bool) {
    condition.fact = fact;
    if is_flipped {
        condition.cases.reverse();
        condition.tests.reverse();
    }
}

/// They name a variable in common, or the tests of both revisions can't tell them apart.
fn are_related([old, new]: [&Condition; 2], suite: &Suite) -> bool {
    if !old.variables.is_disjoint(&new.variables) {
        return true;
    }
    let [before, mut after] = [old, new].map(|it| among(it, &suite.in_both));
    let is_evaluated = before.iter().any(|tests| !tests.is_empty());
    let is_alike = before == after;
    after.reverse();
    is_evaluated && (is_alike || before == after)
}

/// Whether the new fact is true where the old one is false. `None` if an unedited test shows that
/// they ask different things.
fn polarity([old, new]: [&Condition; 2], suite: &Suite) -> Option<bool> {
    let evaluating = |condition: &Condition| &condition.tests[0] | &condition.tests[1];
    let witnesses = evaluating(old) & evaluating(new) & &suite.same;
    let mut best = None;
    for is_flipped in [false, true] {
        let mut is_contradicted = false;
        let mut agreement = 0;
        for (value, before) in old.tests.iter().enumerate() {
            let after = &new.tests[value ^ usize::from(is_flipped)];
            is_contradicted |= (before & &witnesses) != (after & &witnesses);
            agreement += (before & after).len() + u64::from(before.is_empty() == after.is_empty());
        }
        if !is_contradicted && best.is_none_or(|(most, _)| agreement > most) {
            best = Some((agreement, is_flipped));
        }
    }
    best.map(|(_, is_flipped)| is_flipped)
}

fn among(condition: &Condition, chosen: &TestSet) -> [TestSet; 2] {
    condition.tests.each_ref().map(|tests| tests & chosen)
}
