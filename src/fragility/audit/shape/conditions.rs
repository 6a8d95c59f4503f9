//! The conditions of a guard, seen through the flags that stand for them.

use std::collections::BTreeSet;

use super::outline::StatementIndex;
use crate::coverage::{Guard, Place, Point};
use crate::fragility::audit::tokens::{Predicate, Tokens, operands, split};

/// A flag that is made of other flags is followed this far.
const FLAGS_OF_FLAGS: usize = 4;

/// An `=` further into a statement is no assignment to a flag.
const MOST_WORDS_UP_TO_EQUALS: usize = 6;

pub(crate) struct Condition {
    /// For a flag, this is the value assigned to it.
    pub predicate: Predicate,
    /// The statement that assigns it, if it is a flag.
    pub assignment: Option<StatementIndex>,
    /// The operands that it is made of, in their normal form.
    pub operands: BTreeSet<String>,
}

struct Assignment<'a> {
    statement: StatementIndex,
    value: &'a [&'a str],
}

/// Reads the conditions of one function's guards.
pub(super) struct ConditionReader<'a> {
    pub statements: &'a [Point],
    pub tokens: &'a Tokens<'a>,
}

impl<'a> ConditionReader<'a> {
    pub fn conditions_of(&self, guard: &Guard) -> Vec<Condition> {
        guard
            .conditions
            .iter()
            .map(|&place| self.condition_at(place))
            .collect()
    }

    pub fn words_at(&self, place: Place) -> &'a [&'a str] {
        self.tokens.between(place.start, place.end)
    }

    fn condition_at(&self, place: Place) -> Condition {
        let assignment = self.last_assignment(self.words_at(place), place);
        let words = match &assignment {
            Some(assignment) => assignment.value,
            None => self.words_at(place),
        };

        let mut parts = operands(words);
        for _ in 0..FLAGS_OF_FLAGS {
            let mut expanded = Vec::new();
            for part in parts {
                match self.last_assignment(part, place) {
                    Some(assignment) => expanded.extend(operands(assignment.value)),
                    None => expanded.push(part),
                }
            }
            parts = expanded;
        }

        Condition {
            predicate: Predicate::of(words),
            assignment: assignment.map(|assignment| assignment.statement),
            operands: parts
                .into_iter()
                .map(|part| Predicate::of(part).text)
                .collect(),
        }
    }

    /// If `words` are just a variable's name, the last assignment to it before `used_at`.
    fn last_assignment(&self, words: &[&str], used_at: Place) -> Option<Assignment<'a>> {
        let [name] = words else {
            return None;
        };
        for (index, statement) in self.statements.iter().enumerate().rev() {
            if statement.place.end > used_at.start {
                continue;
            }
            if let Some(value) = value_assigned_to(name, self.words_at(statement.place)) {
                return Some(Assignment {
                    statement: StatementIndex(index),
                    value,
                });
            }
        }
        None
    }
}

/// In `let ready: bool = a && b;` the value assigned to `ready` is `a && b`.
fn value_assigned_to<'a>(name: &str, statement: &'a [&'a str]) -> Option<&'a [&'a str]> {
    let equals = statement
        .iter()
        .take(MOST_WORDS_UP_TO_EQUALS)
        .position(|&word| word == "=")?;
    let target = &statement[..equals];
    let value = &statement[equals + 1..];

    let without_type = split(target, &[":"])[0];
    if without_type.last() != Some(&name) || target.contains(&"{") {
        return None;
    }
    Some(value.strip_suffix(&[";"]).unwrap_or(value))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_target_of_an_assignment_gets_its_value() {
        let statement = ["let", "ready", ":", "bool", "=", "a", ";"];
        assert_eq!(value_assigned_to("ready", &statement), Some(&["a"][..]));
        assert_eq!(value_assigned_to("bool", &statement), None);
        assert_eq!(
            value_assigned_to("ready", &["else", "{", "ready", "=", "a"]),
            None
        );
    }
}
