//! The extension point for coverage criteria.

use std::fmt;

use super::elements::{Guard, Vector};

/// A coverage criterion of your own, over the guards of `if`s, loops and the like. Its figures
/// appear in a report beside those of the four built-in criteria, with its own loss under each
/// rule.
///
/// ```
/// use firmcov::{ConditionVector, CoverageCriterion};
///
/// /// Each guard has been true at least once.
/// struct Entry;
///
/// impl CoverageCriterion for Entry {
///     fn name(&self) -> &str {
///         "entry"
///     }
///
///     fn elements(&self, _possible: &[ConditionVector]) -> usize {
///         1
///     }
///
///     fn is_covered(&self, _: usize, _: &[ConditionVector], taken: &[ConditionVector]) -> bool {
///         taken.iter().any(ConditionVector::outcome)
///     }
/// }
/// ```
pub trait CoverageCriterion: Send + Sync {
    /// Its name in reports, which no other criterion may have.
    fn name(&self) -> &str;

    /// How many elements it counts in a guard that has these `possible` ways through it.
    fn elements(&self, possible: &[ConditionVector]) -> usize;

    /// Whether tests that went the `taken` ways cover the guard's `element`, numbered from 0.
    ///
    /// It is asked of several groups of tests, such as those that aren't flaky. What a group
    /// covers, a larger group should cover too.
    fn is_covered(
        &self,
        element: usize,
        possible: &[ConditionVector],
        taken: &[ConditionVector],
    ) -> bool;
}

impl fmt::Debug for dyn CoverageCriterion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

/// One way through a guard: the value of each condition that is evaluated, and the outcome.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ConditionVector {
    conditions: usize,
    evaluated: u128,
    values: u128,
    outcome: bool,
}

impl ConditionVector {
    pub(super) fn of(guard: &Guard, vector: &Vector) -> Self {
        Self {
            conditions: guard.conditions.len(),
            evaluated: vector.evaluated,
            values: vector.values,
            outcome: vector.outcome,
        }
    }

    /// The value of each of the guard's conditions, in source order. `None` for one that
    /// short-circuiting skips.
    pub fn values(&self) -> Vec<Option<bool>> {
        let mut values = Vec::new();
        for condition in 0..self.conditions {
            let bit = 1 << condition;
            values.push((self.evaluated & bit != 0).then_some(self.values & bit != 0));
        }
        values
    }

    /// The value of the whole guard.
    pub fn outcome(&self) -> bool {
        self.outcome
    }
}
