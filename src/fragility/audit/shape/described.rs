//! Builds a function's shape, and counts what its tests try.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::conditions::{Condition, ConditionReader};
use super::outline::{Statement, alternatives, describe_statements};
use super::parts::Parts;
use super::trial::{ShapeTrial, Truth};
use crate::coverage::{Guard, Hits, Vector};
use crate::fragility::audit::tokens::{Predicate, SplitBound, Tokens, split_bounds};

/// How often a trial occurs in a function, and at how many of those places tests try it.
#[derive(Clone, Copy, Default)]
pub(super) struct Occurrences {
    pub all: usize,
    pub tried: usize,
}

/// `statements`, `guards` and `arms` are parallel to the lists of those names in `parts.elements`.
pub(crate) struct Shape<'a> {
    pub statements: Vec<Statement>,
    pub guards: Vec<Vec<Condition>>,
    /// The alternatives of each arm's pattern.
    pub arms: Vec<BTreeSet<String>>,
    /// The bounds that it tests in two parts. As operands, the parts go by the name of the whole.
    pub split_bounds: Vec<SplitBound>,
    pub(super) parts: &'a Parts<'a>,
    pub(super) hits: &'a Hits,
    pub(super) reader: ConditionReader<'a>,
    /// Every operand and alternative, and how often it occurs.
    pub(super) operands: HashMap<String, usize>,
    pub(super) trials: HashMap<ShapeTrial, Occurrences>,
}

impl<'a> Shape<'a> {
    pub fn new(parts: &'a Parts<'a>, tokens: &'a Tokens<'a>, hits: &'a Hits) -> Self {
        let elements = &parts.elements;
        let reader = ConditionReader {
            statements: &elements.statements,
            tokens,
        };

        let mut guards: Vec<Vec<Condition>> = elements
            .guards
            .iter()
            .map(|guard| reader.conditions_of(guard))
            .collect();
        let split_bounds = join_split_bounds(&mut guards);
        let arms: Vec<BTreeSet<String>> = elements
            .arms
            .iter()
            .map(|arm| alternatives(reader.words_at(arm.place)))
            .collect();

        let mut operands: HashMap<String, usize> = HashMap::new();
        for operand in operands_of(&guards).chain(arms.iter().flatten()) {
            *operands.entry(operand.clone()).or_default() += 1;
        }

        let mut shape = Self {
            statements: describe_statements(&elements.statements, tokens),
            guards,
            arms,
            split_bounds,
            parts,
            hits,
            reader,
            operands,
            trials: HashMap::new(),
        };
        shape.count_trials();
        shape
    }

    pub fn has_any_of(&self, operands: &BTreeSet<String>) -> bool {
        operands
            .iter()
            .any(|operand| self.operands.contains_key(operand))
    }

    pub(super) fn has_all_of(&self, operands: &BTreeSet<String>) -> bool {
        operands
            .iter()
            .all(|operand| self.operands.contains_key(operand))
    }

    /// How many of its statements have this text.
    pub(super) fn copies_of(&self, text: &str) -> usize {
        self.statements
            .iter()
            .filter(|statement| statement.text == text)
            .count()
    }

    pub(super) fn statement_texts(&self) -> HashSet<&str> {
        self.statements
            .iter()
            .map(|statement| statement.text.as_str())
            .collect()
    }

    pub(super) fn is_tried(&self, trial: &ShapeTrial) -> bool {
        self.trials
            .get(trial)
            .is_some_and(|occurrences| occurrences.tried > 0)
    }

    /// The trials that one way through a guard stands for: the value of each evaluated condition,
    /// and if there are several conditions, the guard's value and the way as a whole.
    pub(super) fn trials_of_vector(
        &self,
        guard: &Guard,
        conditions: &[Condition],
        vector: &Vector,
    ) -> Vec<ShapeTrial> {
        let mut truths = Vec::new();
        for (bit, condition) in conditions.iter().enumerate() {
            let is_evaluated = (vector.evaluated >> bit) & 1 == 1;
            let value = (vector.values >> bit) & 1 == 1;
            if is_evaluated {
                truths.push(Truth::of(&condition.predicate, value));
            }
        }

        let mut trials: Vec<ShapeTrial> = truths.iter().cloned().map(ShapeTrial::Value).collect();
        if conditions.len() > 1 {
            let whole = Predicate::of(self.reader.words_at(guard.place));
            trials.push(ShapeTrial::Value(Truth::of(&whole, vector.outcome)));
            trials.push(ShapeTrial::Vector(truths));
        }
        trials
    }

    /// Each trial of a guard, with whether tests try it.
    fn trials_of_guard(
        &self,
        guard: &Guard,
        conditions: &[Condition],
    ) -> HashMap<ShapeTrial, bool> {
        let mut trials = HashMap::new();
        for vector in &guard.vectors {
            for trial in self.trials_of_vector(guard, conditions, vector) {
                *trials.entry(trial).or_default() |= vector.slots.are_hit(self.hits);
            }
        }
        trials
    }

    fn count_trials(&mut self) {
        for (trial, is_tried) in self.trials_as_written() {
            let occurrences = self.trials.entry(trial).or_default();
            occurrences.all += 1;
            occurrences.tried += usize::from(is_tried);
        }

        // An inlined guard is another view of the same code, so it adds no second occurrence.
        for guard in &self.parts.inlined {
            let conditions = self.reader.conditions_of(guard);
            for (trial, is_tried) in self.trials_of_guard(guard, &conditions) {
                let occurrences = self
                    .trials
                    .entry(trial)
                    .or_insert(Occurrences { all: 1, tried: 0 });
                occurrences.tried = occurrences.tried.max(usize::from(is_tried));
            }
        }
    }

    /// Each occurrence of a trial in the function as it is written, with whether tests try it.
    fn trials_as_written(&self) -> Vec<(ShapeTrial, bool)> {
        let elements = &self.parts.elements;
        let is_called = elements
            .statements
            .iter()
            .any(|point| point.slots.are_hit(self.hits));

        let mut trials = vec![(ShapeTrial::Entry, is_called)];
        for (point, statement) in elements.statements.iter().zip(&self.statements) {
            trials.push((
                ShapeTrial::of_statement(statement),
                point.slots.are_hit(self.hits),
            ));
        }
        for (guard, conditions) in elements.guards.iter().zip(&self.guards) {
            trials.extend(self.trials_of_guard(guard, conditions));
        }
        for (arm, alternatives) in elements.arms.iter().zip(&self.arms) {
            for pattern in alternatives {
                trials.push((
                    ShapeTrial::of_value(pattern, true),
                    arm.slots.are_hit(self.hits),
                ));
            }
        }
        for case in &self.parts.cases {
            trials.push((ShapeTrial::of_case(case), case.tried.are_hit(self.hits)));
        }
        trials
    }
}

fn operands_of(guards: &[Vec<Condition>]) -> impl Iterator<Item = &String> {
    guards
        .iter()
        .flatten()
        .flat_map(|condition| &condition.operands)
}

/// Finds the bounds that are tested in two parts, and gives each part the name of the whole.
fn join_split_bounds(guards: &mut [Vec<Condition>]) -> Vec<SplitBound> {
    let bounds = split_bounds(&operands_of(guards).map(String::as_str).collect());
    for condition in guards.iter_mut().flatten() {
        let mut renamed = BTreeSet::new();
        for operand in &condition.operands {
            match bounds
                .iter()
                .find(|bound| bound.parts().contains(&operand.as_str()))
            {
                Some(bound) => renamed.insert(bound.whole.clone()),
                None => renamed.insert(operand.clone()),
            };
        }
        condition.operands = renamed;
    }
    bounds
}
