//! From a test's failure to the tests that cause it, or to the news that it fails at random.

use super::runner::OrderRunner;
use super::suite::{Suite, TestIndex};
use crate::error::Result;

/// Past this many culprits, what is left of the order isn't shrunk further.
const MOST_CULPRITS: usize = 6;

/// Whether each confirming run has the culprits. It has no short period, so that a test that fails
/// every second or third time can't match it.
const CONFIRMATION: [bool; 6] = [true, true, false, false, false, true];

/// Runs one test after chosen others. If its class declares an order, the methods that are declared
/// to come first always do, even when the test runs "alone".
pub(super) struct Experiment<'a> {
    pub suite: &'a Suite,
    pub runner: &'a dyn OrderRunner,
    pub test: TestIndex,
}

impl Experiment<'_> {
    /// Whether it passes after each of these lists of tests; `None` where it didn't run.
    pub fn passes_after(&self, lists: &[&[TestIndex]]) -> Result<Vec<Option<bool>>> {
        let id = &self.suite.test(self.test).id;
        let orders: Vec<Vec<String>> = lists.iter().map(|list| self.order_after(list)).collect();

        let mut outcomes = Vec::new();
        for ran in self.runner.run(&orders)? {
            let own = ran.iter().find(|test| test.id == *id);
            outcomes.push(own.map(|test| test.passed));
        }
        Ok(outcomes)
    }

    fn order_after(&self, before: &[TestIndex]) -> Vec<String> {
        let declared = self.suite.declared_order_of(self.test);
        let mut order = before.to_vec();
        order.retain(|test| !declared.contains(test));
        order.extend(declared.iter().take_while(|&&test| test != self.test));
        order.push(self.test);
        self.suite.ids(&order)
    }

    /// The shortest order in which it fails.
    pub fn failing_order(&self, culprits: &[TestIndex], passes_alone: bool) -> Vec<String> {
        self.order_after(if passes_alone { culprits } else { &[] })
    }

    /// The fewest of `before` that turn its outcome from what it is alone; `None` if that doesn't
    /// hold when it is repeated. `suspects` are tried first, which mostly spares the search.
    pub fn culprits(
        &self,
        before: &[TestIndex],
        passes_alone: bool,
        suspects: &[TestIndex],
    ) -> Result<Option<Vec<TestIndex>>> {
        let culprits = if let Some(culprit) = self.first_guilty(suspects, passes_alone)? {
            vec![culprit]
        } else if !before.is_empty() && self.turns_after(before, passes_alone)? {
            shrink(before, |tests| self.turns_after(tests, passes_alone))?
        } else {
            return Ok(None);
        };

        let is_confirmed = self.confirm(&culprits, passes_alone)?;
        Ok(is_confirmed.then_some(culprits))
    }

    /// Whether its outcome after `before` is the opposite of that alone.
    fn turns_after(&self, before: &[TestIndex], passes_alone: bool) -> Result<bool> {
        Ok(self.passes_after(&[before])? == [Some(!passes_alone)])
    }

    fn first_guilty(
        &self,
        suspects: &[TestIndex],
        passes_alone: bool,
    ) -> Result<Option<TestIndex>> {
        for &suspect in suspects {
            if self.turns_after(&[suspect], passes_alone)? {
                return Ok(Some(suspect));
            }
        }
        Ok(None)
    }

    fn confirm(&self, culprits: &[TestIndex], passes_alone: bool) -> Result<bool> {
        let mut lists: Vec<&[TestIndex]> = Vec::new();
        let mut expected = Vec::new();
        for with_culprits in CONFIRMATION {
            if with_culprits {
                lists.push(culprits);
                expected.push(Some(!passes_alone));
            } else {
                lists.push(&[]);
                expected.push(Some(passes_alone));
            }
        }
        Ok(self.passes_after(&lists)? == expected)
    }
}

/// Bisects for the shortest end of the order that still turns the outcome, whose first test must be
/// a culprit. Halving the order itself would go astray, since the first half may hold a culprit
/// that a later test undid.
fn shrink(
    mut rest: &[TestIndex],
    turns: impl Fn(&[TestIndex]) -> Result<bool>,
) -> Result<Vec<TestIndex>> {
    let mut culprits = Vec::new();
    while culprits.len() < MOST_CULPRITS {
        let mut early_enough = 0;
        let mut too_late = rest.len();
        while too_late - early_enough > 1 {
            let middle = usize::midpoint(early_enough, too_late);
            if turns(&[&culprits, &rest[middle..]].concat())? {
                early_enough = middle;
            } else {
                too_late = middle;
            }
        }

        culprits.push(rest[early_enough]);
        rest = &rest[early_enough + 1..];
        if rest.is_empty() || turns(&culprits)? {
            return Ok(culprits);
        }
    }
    culprits.extend(rest);
    Ok(culprits)
}
