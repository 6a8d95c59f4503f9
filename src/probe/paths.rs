//! Every way through a guard, numbered so that a probe can follow it with one addition a condition.
//!
//! The ways form a tree, and a *state* is the index of a node of it in pre-order. State 0 is the start.

use crate::syntax::{Kind, Next, Node};

const MOST_CONDITIONS: usize = 128;
const MOST_STATES: u32 = 8_192;

/// How far an evaluation has come. Bit `i` speaks of condition `i`.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Step {
    pub state: u32,
    pub evaluated: u128,
    pub values: u128,
    /// The conditions that hold with their value right at the bound.
    pub at_bound: u128,
    /// Once it is known.
    pub outcome: Option<bool>,
}

impl Step {
    pub fn value(&self, condition: usize) -> Option<bool> {
        (self.evaluated >> condition & 1 == 1).then_some(self.values >> condition & 1 == 1)
    }
}

#[derive(Clone)]
pub(crate) struct Paths {
    next: Vec<[Next; 2]>,
    /// Each condition is a bound, and has three results: false, true at the bound, and true past it.
    pub of_bounds: bool,
    /// How many states follow each condition.
    below: Vec<u32>,
}

impl Paths {
    /// `None` for a guard with too many conditions, or too many ways through them.
    pub fn of(guard: Node<'_>, of_bounds: bool) -> Option<Self> {
        let next: Vec<[Next; 2]> = match guard.kind() {
            Kind::Let => vec![[Next::Outcome(false), Next::Outcome(true)]],
            _ => guard
                .conditions()
                .iter()
                .map(|condition| condition.next)
                .collect(),
        };
        let mut paths = Self {
            below: vec![0; next.len()],
            next,
            of_bounds,
        };
        for condition in (0..paths.next.len()).rev() {
            paths.below[condition] = Some(paths.offset(condition, paths.results()) - 1)
                .filter(|states| *states < MOST_STATES)?;
        }
        (paths.next.len() <= MOST_CONDITIONS).then_some(paths)
    }

    pub fn states(&self) -> u32 {
        self.below[0] + 1
    }

    fn results(&self) -> usize {
        2 + usize::from(self.of_bounds)
    }

    pub fn after(&self, condition: usize, result: usize) -> Next {
        self.next[condition][result.min(1)]
    }

    /// What a result of a condition adds to the state. Result 0 is false.
    pub fn offset(&self, condition: usize, result: usize) -> u32 {
        let size = |earlier: usize| {
            if let Next::Condition(next) = self.after(condition, earlier) {
                1 + self.below[next]
            } else {
                1
            }
        };
        1 + (0..result).map(size).sum::<u32>()
    }

    /// For each condition that only one way leads to, the state before it.
    pub fn sole_entries(&self) -> Vec<Option<u32>> {
        let mut entries: Vec<Vec<Option<u32>>> = vec![Vec::new(); self.next.len()];
        entries[0].push(Some(0));
        let mut sole = Vec::new();
        for condition in 0..self.next.len() {
            sole.push(if let [only] = entries[condition][..] {
                only
            } else {
                None
            });
            for result in 0..self.results() {
                if let Next::Condition(next) = self.after(condition, result) {
                    entries[next]
                        .push(sole[condition].map(|state| state + self.offset(condition, result)));
                }
            }
        }
        sole
    }

    /// Every state but the start, in order.
    pub fn steps(&self) -> Vec<Step> {
        let mut steps = Vec::with_capacity(self.below[0] as usize);
        self.follow(0, Step::default(), &mut steps);
        steps
    }

    fn follow(&self, condition: usize, before: Step, steps: &mut Vec<Step>) {
        let bit = 1 << condition;
        for result in 0..self.results() {
            let next = self.after(condition, result);
            let step = Step {
                state: before.state + self.offset(condition, result),
                evaluated: before.evaluated | bit,
                values: before.values | if result > 0 { bit } else { 0 },
                at_bound: before.at_bound
                    | if self.of_bounds && result == 1 {
                        bit
                    } else {
                        0
                    },
                outcome: if let Next::Outcome(outcome) = next {
                    Some(outcome)
                } else {
                    None
                },
            };
            steps.push(step);
            if let Next::Condition(next) = next {
                self.follow(next, step, steps);
            }
        }
    }

    pub fn conditions(&self) -> usize {
        self.next.len()
    }

    /// The end that these values of the conditions lead to, if none that is needed is missing.
    pub fn evaluate(&self, values: &[Option<bool>]) -> Option<Step> {
        let (mut step, mut next) = (Step::default(), Next::Condition(0));
        while let Next::Condition(condition) = next {
            let value = (*values.get(condition)?)?;
            step.evaluated |= 1 << condition;
            step.values |= u128::from(value) << condition;
            next = self.after(condition, value.into());
        }
        Some(Step {
            outcome: Some(next == Next::Outcome(true)),
            ..step
        })
    }
}
