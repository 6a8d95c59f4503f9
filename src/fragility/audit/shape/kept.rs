//! The code that two revisions of a function have in common.

use std::collections::HashSet;

use super::conditions::Condition;
use super::described::Shape;
use super::outline::{StatementIndex, encloses};
use crate::coverage::{Elements, Guard, Place};

impl Shape<'_> {
    /// The elements whose code `other` has too, in whatever shape.
    pub fn kept_in(&self, other: &Self) -> Elements {
        let texts_in_other = other.statement_texts();
        let has_counterpart = self
            .statements
            .iter()
            .map(|statement| texts_in_other.contains(statement.text.as_str()))
            .collect();
        let mut matching = Matching {
            here: self,
            other,
            texts_in_other,
            has_counterpart,
            dropped_branches: Vec::new(),
            kept: Elements::default(),
        };

        // Guards and arms come first, as they decide which statements stay.
        for (guard, conditions) in self.parts.elements.guards.iter().zip(&self.guards) {
            matching.match_guard(guard, conditions);
        }
        matching.match_arms();
        matching.match_statements();
        matching.kept
    }
}

struct Matching<'a> {
    here: &'a Shape<'a>,
    other: &'a Shape<'a>,
    texts_in_other: HashSet<&'a str>,
    /// For each statement of `here`, whether `other` has it.
    has_counterpart: Vec<bool>,
    /// The statements with a guard, and the arms, that `other` lacks.
    dropped_branches: Vec<Place>,
    kept: Elements,
}

impl Matching<'_> {
    fn match_guard(&mut self, guard: &Guard, conditions: &[Condition]) {
        let points = &self.here.parts.elements.statements;
        let owner = points
            .iter()
            .rposition(|point| encloses(point.place, guard.place))
            .map(StatementIndex);
        let shared = conditions
            .iter()
            .filter(|condition| self.other.has_any_of(&condition.operands))
            .count();
        let is_kept = shared > 0 && !self.is_gone_with_its_body(conditions, owner);

        if let Some(StatementIndex(owner)) = owner {
            if !is_kept {
                self.has_counterpart[owner] = false;
                self.dropped_branches.push(points[owner].place);
            } else if !self.here.statements[owner].is_leaf {
                self.has_counterpart[owner] = true;
            }
        }

        // A guard that gained or lost a condition is other code, though its body is the same.
        if is_kept && shared == conditions.len() {
            for condition in conditions {
                if let Some(StatementIndex(assignment)) = condition.assignment {
                    self.has_counterpart[assignment] = true;
                }
            }
            self.kept.guards.push(guard.clone());
        }
    }

    /// Whether a guard's conditions stand in `other` only because another guard has them too.
    fn is_gone_with_its_body(&self, guard: &[Condition], owner: Option<StatementIndex>) -> bool {
        let operands_are_rarer = guard
            .iter()
            .flat_map(|condition| &condition.operands)
            .all(|operand| self.other.operands.get(operand) < self.here.operands.get(operand));
        let body_is_gone = self
            .here
            .statements
            .iter()
            .filter(|statement| owner.is_some() && statement.parent == owner)
            .all(|statement| {
                statement.is_leaf && !self.texts_in_other.contains(statement.text.as_str())
            });
        operands_are_rarer && body_is_gone
    }

    fn match_arms(&mut self) {
        for (arm, alternatives) in self.here.parts.elements.arms.iter().zip(&self.here.arms) {
            if self.other.has_any_of(alternatives) {
                self.kept.arms.push(arm.clone());
            } else {
                self.dropped_branches.push(arm.place);
            }
        }
    }

    fn match_statements(&mut self) {
        for (index, point) in self.here.parts.elements.statements.iter().enumerate() {
            if !self.has_counterpart[index] {
                continue;
            }

            // A `return 0` goes with its branch, even if another `return 0` stays.
            let text = &self.here.statements[index].text;
            let is_gone = self
                .dropped_branches
                .iter()
                .any(|&branch| encloses(branch, point.place))
                && self.here.copies_of(text) > self.other.copies_of(text)
                && !point.slots.are_hit(self.here.hits);
            if !is_gone {
                self.kept.statements.push(point.clone());
            }
        }
    }
}
