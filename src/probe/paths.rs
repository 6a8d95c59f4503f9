//! Every way through a guard, numbered so that a probe can follow it with one addition for each
//! condition.
//!
//! The ways form a tree, and a *state* is the number of a node of it, in pre-order. For `a && b`, 0
//! is the start, 1 is "`a` false", 2 is "`a` true", and 3 and 4 are the two values of `b` after it.

use super::relations::Relation;
use crate::rewrite::Resolution;
use crate::syntax::{Kind, Next, Node};

const MOST_CONDITIONS: usize = 128;
const MOST_STATES: u32 = 8_192;

/// How far an evaluation has come. Bit `i` speaks of condition `i`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Step {
    pub state: u32,
    pub evaluated: u128,
    pub values: u128,
    /// Once it is known.
    pub outcome: Option<bool>,
}

impl Step {
    pub fn value(&self, condition: usize) -> Option<bool> {
        let bit = 1 << condition;
        (self.evaluated & bit != 0).then_some(self.values & bit != 0)
    }

    /// The same, with one more condition evaluated.
    pub fn with(mut self, condition: usize, value: bool) -> Self {
        self.evaluated |= 1 << condition;
        self.values |= u128::from(value) << condition;
        self
    }
}

/// One condition of the guard. A *result* of it is what a probe tells apart: false and true, or
/// for a comparison whose sides are observed, each of their relations.
#[derive(Clone)]
struct PathNode {
    /// After it is false, and after it is true.
    next: [Next; 2],
    resolution: Option<Resolution>,
    /// The value of the condition for each result.
    values: Vec<bool>,
    /// What each result adds to the state.
    offsets: Vec<u32>,
    /// How many states follow.
    states: u32,
}

#[derive(Clone)]
pub(crate) struct Paths {
    conditions: Vec<PathNode>,
}

impl Paths {
    /// `None` for a guard with too many conditions, or too many ways through them.
    pub fn of(guard: Node<'_>) -> Option<Self> {
        Self::with_comparisons(guard, |_| None)
    }

    /// `resolution_of` tells how finely a condition is recorded, if by more than its truth.
    pub fn with_comparisons(
        guard: Node<'_>,
        resolution_of: impl Fn(Node<'_>) -> Option<Resolution>,
    ) -> Option<Self> {
        let mut conditions = Vec::new();
        if guard.is(Kind::Let) {
            conditions.push(PathNode::new(
                guard,
                [Next::Outcome(false), Next::Outcome(true)],
                None,
            ));
        } else {
            for condition in guard.conditions() {
                conditions.push(PathNode::new(
                    condition.node,
                    condition.next,
                    resolution_of(condition.node),
                ));
            }
        }
        if conditions.len() > MOST_CONDITIONS {
            return None;
        }
        let mut paths = Self { conditions };
        for condition in (0..paths.conditions.len()).rev() {
            paths.number_results(condition);
            if paths.conditions[condition].states >= MOST_STATES {
                return None;
            }
        }
        Some(paths)
    }

    /// All later conditions are numbered already.
    fn number_results(&mut self, condition: usize) {
        let [if_false, if_true] = self.conditions[condition].next.map(|next| match next {
            Next::Condition(later) => 1 + self.conditions[later].states,
            Next::Outcome(_) => 1,
        });
        let fork = &mut self.conditions[condition];
        if fork.resolution.is_none() {
            fork.offsets = vec![1, 1 + if_false];
            fork.states = if_false + if_true;
            return;
        }
        // Evenly spaced, so that a probe can multiply.
        let stride = if_false.max(if_true);
        let results = fork.values.len() as u32;
        fork.offsets = (0..results).map(|result| 1 + result * stride).collect();
        fork.states = results * stride;
    }

    /// One more than the highest state.
    pub fn states(&self) -> u32 {
        self.conditions[0].states + 1
    }

    pub fn resolution(&self, condition: usize) -> Option<Resolution> {
        self.conditions[condition].resolution
    }

    /// Bit `i` is set if result `i` makes the condition true.
    pub fn true_results(&self, condition: usize) -> u32 {
        let values = self.conditions[condition].values.iter().enumerate();
        values
            .map(|(result, &value)| u32::from(value) << result)
            .sum()
    }

    pub fn after(&self, condition: usize, value: bool) -> Next {
        self.conditions[condition].next[usize::from(value)]
    }

    /// What a result adds to the state. Of a plain condition, 0 is false and 1 is true.
    pub fn offset(&self, condition: usize, result: usize) -> u32 {
        self.conditions[condition].offsets[result]
    }

    /// For each condition that only one way leads to, the state before it.
    pub fn sole_entries(&self) -> Vec<Option<u32>> {
        let mut ways_in: Vec<Vec<Option<u32>>> = vec![Vec::new(); self.conditions.len()];
        ways_in[0].push(Some(0));
        let mut entries = Vec::new();
        for (condition, fork) in self.conditions.iter().enumerate() {
            let entry = match ways_in[condition][..] {
                [only] => only,
                _ => None,
            };
            for (&value, offset) in fork.values.iter().zip(&fork.offsets) {
                if let Next::Condition(next) = self.after(condition, value) {
                    ways_in[next].push(entry.map(|state| state + offset));
                }
            }
            entries.push(entry);
        }
        entries
    }

    /// Every state but the start, in order.
    pub fn steps(&self) -> Vec<Step> {
        let mut steps = Vec::new();
        self.add_steps(0, Step::default(), &mut steps);
        steps
    }

    fn add_steps(&self, condition: usize, before: Step, steps: &mut Vec<Step>) {
        let fork = &self.conditions[condition];
        for (&value, offset) in fork.values.iter().zip(&fork.offsets) {
            let mut step = before.with(condition, value);
            step.state += offset;
            match self.after(condition, value) {
                Next::Outcome(outcome) => steps.push(Step {
                    outcome: Some(outcome),
                    ..step
                }),
                Next::Condition(next) => {
                    steps.push(step);
                    self.add_steps(next, step, steps);
                }
            }
        }
    }

    /// For each condition, how its sides stood on the way to `state`, where that is recorded.
    pub fn relations(&self, state: u32) -> Vec<Option<Relation>> {
        let mut relations = vec![None; self.conditions.len()];
        let mut remaining = state;
        let mut next = Next::Condition(0);
        while remaining > 0
            && let Next::Condition(condition) = next
        {
            let fork = &self.conditions[condition];
            let result = fork.offsets.partition_point(|&offset| offset <= remaining) - 1;
            relations[condition] = fork
                .resolution
                .map(|resolution| Relation::all(resolution)[result]);
            remaining -= fork.offsets[result];
            next = self.after(condition, fork.values[result]);
        }
        relations
    }
}

impl PathNode {
    fn new(condition: Node<'_>, next: [Next; 2], resolution: Option<Resolution>) -> Self {
        let mut values = vec![false, true];
        if let Some(resolution) = resolution
            && let Some((_, operator, _)) = condition.operation()
        {
            let holds = |relation: &Relation| relation.satisfies(&operator, 0) == Some(true);
            values = Relation::all(resolution).iter().map(holds).collect();
        }
        Self {
            next,
            resolution,
            values,
            offsets: Vec::new(),
            states: 0,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::language::Language;
    use crate::syntax::{Role, parse};

    fn paths(guard: &str, resolution: Option<Resolution>) -> Option<Paths> {
        let tree = parse(
            format!("fn f() {{ if {guard} {{}} }}"),
            Language::Rust,
            2021,
        )
        .unwrap();
        let guard = tree
            .root()
            .subtree()
            .find(|node| node.role() == Role::Guard)
            .unwrap();
        Paths::with_comparisons(guard, |condition| {
            resolution.filter(|_| condition.is(Kind::Binary))
        })
    }

    #[test]
    fn the_states_of_a_conjunction_are_numbered_in_pre_order() {
        let steps = paths("a && b", None).unwrap().steps();
        let outcomes: Vec<_> = steps
            .iter()
            .map(|step| (step.state, step.outcome))
            .collect();
        assert_eq!(
            outcomes,
            [
                (1, Some(false)),
                (2, None),
                (3, Some(false)),
                (4, Some(true))
            ]
        );
    }

    #[test]
    fn a_condition_with_two_ways_in_has_no_sole_entry() {
        assert_eq!(
            paths("(a || b) && c", None).unwrap().sole_entries(),
            [Some(0), Some(1), None]
        );
    }

    #[test]
    fn each_state_tells_the_relations_on_the_way_to_it() {
        let paths = paths("x >= 1 && x != 9", Some(Resolution::Order)).unwrap();
        let holding = paths
            .steps()
            .into_iter()
            .filter(|step| step.outcome == Some(true));
        let relations: Vec<_> = holding.map(|step| paths.relations(step.state)).collect();
        assert_eq!(relations.len(), 6);
        assert_eq!(relations[0], [Some(Relation::Equal), Some(Relation::Below)]);
        assert_eq!(
            relations[5],
            [Some(Relation::Above), Some(Relation::Unordered)]
        );
    }

    #[test]
    fn too_many_ways_give_no_paths() {
        assert!(paths(&["(a || b)"; 13].join(" && "), None).is_none());
    }
}
