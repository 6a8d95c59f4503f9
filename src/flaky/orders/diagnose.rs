//! From a test's failure to the tests that cause it, or to the news that it fails at random.

use super::Runner;
use super::suite::{Number, Suite};
use crate::error::Result;

/// Past this many culprits, what is left of the order isn't shrunk further.
const MOST_CULPRITS: usize = 6;

/// Whether each confirming run has the culprits. It has no short period, so that a test that fails every second or
/// third time can't match it.
const CONFIRMATION: [bool; 6] = [true, true, false, false, false, true];

/// Experiments on one test.
pub(super) struct Patient<'a> {
    pub suite: &'a Suite,
    pub runner: &'a dyn Runner,
    pub test: Number,
}

impl Patient<'_> {
    /// Whether it passes after each of these lists of tests; `None` where it didn't run.
    pub fn passes_after(&self, lists: &[&[Number]]) -> Result<Vec<Option<bool>>> {
        let orders: Vec<_> = lists
            .iter()
            .map(|before| self.suite.ids(&[before, &[self.test][..]].concat()))
            .collect();
        let id = &self.suite.test(self.test).id;
        let outcome = |ran: Vec<(String, bool)>| {
            ran.into_iter()
                .find(|(test, _)| test == id)
                .map(|(_, passed)| passed)
        };
        Ok(self.runner.run(&orders)?.into_iter().map(outcome).collect())
    }

    /// The fewest of `before` that turn its outcome from what it is alone; `None` if that doesn't hold on reruns.
    /// `suspects` are tried first, which mostly spares the search.
    pub fn culprits(
        &self,
        before: &[Number],
        passes_alone: bool,
        suspects: &[Number],
    ) -> Result<Option<Vec<Number>>> {
        let turns = |before: &[Number]| Ok(self.passes_after(&[before])? == [Some(!passes_alone)]);
        let mut culprits = Vec::new();
        for &suspect in suspects {
            if turns(&[suspect])? {
                culprits.push(suspect);
                break;
            }
        }
        if culprits.is_empty() {
            if before.is_empty() || !turns(before)? {
                return Ok(None);
            }
            culprits = shrink(before, turns)?;
        }
        let outcomes = self
            .passes_after(&CONFIRMATION.map(|with| if with { culprits.as_slice() } else { &[] }))?;
        Ok((outcomes == CONFIRMATION.map(|with| Some(with != passes_alone))).then_some(culprits))
    }
}

/// Bisects for the shortest end of the order that still turns the outcome, whose first test must be a culprit.
/// Halving the order itself would go astray, since the first half may hold a culprit that a later test undid.
fn shrink(mut rest: &[Number], turns: impl Fn(&[Number]) -> Result<bool>) -> Result<Vec<Number>> {
    let mut culprits = Vec::new();
    while culprits.len() < MOST_CULPRITS {
        let (mut enough, mut too_little) = (0, rest.len());
        while too_little - enough > 1 {
            let middle = usize::midpoint(enough, too_little);
            if turns(&[&culprits, &rest[middle..]].concat())? {
                enough = middle;
            } else {
                too_little = middle;
            }
        }
        culprits.push(rest[enough]);
        rest = &rest[enough + 1..];
        if rest.is_empty() || turns(&culprits)? {
            return Ok(culprits);
        }
    }
    Ok([&culprits, rest].concat())
}
