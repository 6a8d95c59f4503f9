//! The cases that tests try in one revision of a function, and not in the other.

use std::collections::{BTreeSet, HashSet};

use super::conditions::Condition;
use super::described::Shape;
use super::trial::ShapeTrial;
use crate::coverage::{Case, Guard, Hits, Slots};
use crate::fragility::audit::tokens::{SplitBound, readable};

impl Shape<'_> {
    /// The cases that tests try here and not in `other`: in words, and the slots that record them.
    pub fn gained(&self, other: &Self, words: fn(&Case) -> String) -> (BTreeSet<String>, Hits) {
        let mut gains = Gains {
            here: self,
            other,
            cases: BTreeSet::new(),
            slots: Hits::new(),
        };
        gains.find_in_guards();
        gains.find_in_arms();
        gains.find_in_statements();
        gains.find_in_cases(words);
        gains.find_in_split_bounds();
        if !gains.cases.is_empty() {
            gains.credit_first_runs();
        }

        let cases = gains.cases.iter().map(|case| readable(case)).collect();
        (cases, gains.slots)
    }

    fn texts_that_ran(&self) -> HashSet<&str> {
        self.statements
            .iter()
            .filter(|statement| self.is_tried(&ShapeTrial::of_statement(statement)))
            .map(|statement| statement.text.as_str())
            .collect()
    }
}

/// What `here` has gained over `other`, as it is collected.
struct Gains<'a> {
    here: &'a Shape<'a>,
    other: &'a Shape<'a>,
    cases: BTreeSet<String>,
    slots: Hits,
}

impl Gains<'_> {
    /// Whether tests try it here, and didn't in the other revision though they could have.
    fn is_gained(&self, trial: &ShapeTrial) -> bool {
        let Some(here) = self.here.trials.get(trial) else {
            return false;
        };
        let Some(there) = self.other.trials.get(trial) else {
            return false;
        };
        here.tried > there.tried && (there.tried == 0 || here.all == there.all)
    }

    /// Whether it is the value of a condition that the other revision lacks, in any shape.
    fn is_of_new_code(&self, trial: &ShapeTrial, conditions: &[Condition]) -> bool {
        let ShapeTrial::Value(truth) = trial else {
            return false;
        };
        if self.other.trials.contains_key(trial) {
            return false;
        }
        conditions
            .iter()
            .filter(|condition| condition.predicate.text == truth.text)
            .any(|condition| !self.other.has_all_of(&condition.operands))
    }

    fn add_if_hit(&mut self, case: String, slots: &Slots) {
        if slots.are_hit(self.here.hits) {
            self.cases.insert(case);
            self.slots.extend(&slots.0);
        }
    }

    fn find_in_guards(&mut self) {
        let here = self.here;
        for (guard, conditions) in here.parts.elements.guards.iter().zip(&here.guards) {
            self.find_in_guard(guard, conditions);
        }
        for guard in &here.parts.inlined {
            self.find_in_guard(guard, &here.reader.conditions_of(guard));
        }
    }

    fn find_in_guard(&mut self, guard: &Guard, conditions: &[Condition]) {
        for vector in &guard.vectors {
            let trials = self.here.trials_of_vector(guard, conditions, vector);
            let new = trials
                .iter()
                .find(|trial| self.is_gained(trial) || self.is_of_new_code(trial, conditions));
            if let Some(trial) = new {
                self.add_if_hit(trial.in_words(), &vector.slots);
            }
        }
    }

    fn find_in_arms(&mut self) {
        let here = self.here;
        for (arm, alternatives) in here.parts.elements.arms.iter().zip(&here.arms) {
            // Which of an arm's patterns matched isn't recorded, so all of them must be new.
            let all_are_new = alternatives.iter().all(|pattern| {
                !self.other.operands.contains_key(pattern)
                    || self.is_gained(&ShapeTrial::of_value(pattern, true))
            });
            if all_are_new {
                let patterns = Vec::from_iter(alternatives.clone()).join(" | ");
                self.add_if_hit(format!("the arm `{patterns}` is taken"), &arm.slots);
            }
        }
    }

    fn find_in_statements(&mut self) {
        let here = self.here;
        let ran_in_other = self.other.texts_that_ran();
        for (point, statement) in here.parts.elements.statements.iter().zip(&here.statements) {
            let trials = [ShapeTrial::Entry, ShapeTrial::of_statement(statement)];
            let Some(trial) = trials.iter().find(|trial| self.is_gained(trial)) else {
                continue;
            };

            // Of copies that were merged into one, it is enough that one had run.
            let text = statement.text.as_str();
            let is_merged =
                ran_in_other.contains(text) && here.copies_of(text) != self.other.copies_of(text);
            if !is_merged {
                self.add_if_hit(trial.in_words(), &point.slots);
            }
        }
    }

    fn find_in_cases(&mut self, words: fn(&Case) -> String) {
        for case in &self.here.parts.cases {
            if self.is_gained(&ShapeTrial::of_case(case)) {
                self.cases.insert(words(case));
            }
        }
    }

    /// A bound that the other revision tests in two parts, and not in every way, is gained if it is
    /// whole here and no finding is left.
    fn find_in_split_bounds(&mut self) {
        let here = self.here;
        if !here
            .parts
            .cases
            .iter()
            .all(|case| case.tried.are_hit(here.hits))
        {
            return;
        }
        for bound in &self.other.split_bounds {
            let is_whole_here = here
                .trials
                .contains_key(&ShapeTrial::of_value(&bound.whole, true));
            if is_whole_here && !is_tried_in_every_way(bound, self.other) {
                self.cases
                    .insert(format!("each side of `{}` is tried", bound.equality));
                return;
            }
        }
    }

    /// A new case also earns the statements that it runs for the first time, at whatever depth.
    fn credit_first_runs(&mut self) {
        let here = self.here;
        let in_other = self.other.statement_texts();
        let ran_in_other = self.other.texts_that_ran();
        for (point, statement) in here.parts.elements.statements.iter().zip(&here.statements) {
            let text = statement.text.as_str();
            if in_other.contains(text) && !ran_in_other.contains(text) {
                self.slots.extend(&point.slots.0);
            }
        }
    }
}

fn is_tried_in_every_way(bound: &SplitBound, shape: &Shape) -> bool {
    bound.parts().iter().all(|part| {
        shape.is_tried(&ShapeTrial::of_value(part, true))
            && shape.is_tried(&ShapeTrial::of_value(part, false))
    })
}
