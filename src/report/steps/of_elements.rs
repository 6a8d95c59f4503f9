//! What a test must do to cover an element.

use super::wording::step;
use crate::coverage::{Criterion, Element, Hits, MeasuredFile, Place};
use crate::fragility::{CaseState, Standing, Step};

/// Elements have the states that cases have, but are never doubtful or ignored.
pub(super) fn state_of(standing: &Standing) -> CaseState {
    if !standing.covered {
        CaseState::Untried
    } else if !standing.robust {
        CaseState::Flaky
    } else if standing.unstable {
        CaseState::Unstable
    } else {
        CaseState::Tried
    }
}

pub(super) struct ElementWords<'a> {
    pub file: &'a MeasuredFile,
    pub criterion: Criterion,
    pub all_hits: &'a Hits,
}

impl ElementWords<'_> {
    /// A step for each of the original's `standings` that `lacks`. Statements in a row share one.
    pub fn steps(&self, standings: &[Standing], lacks: impl Fn(&Standing) -> bool) -> Vec<Step> {
        let mut standings = standings.to_vec();
        standings.sort_by_key(|standing| standing.element.place.start);
        let go_together = |one: &Standing, next: &Standing| {
            self.criterion == Criterion::Statement
                && lacks(one)
                && state_of(one) == state_of(next)
                && self.function_of(one.element.place) == self.function_of(next.element.place)
        };

        let mut steps = Vec::new();
        for row in standings.chunk_by(go_together) {
            let first = &row[0];
            if lacks(first) {
                let action = self.action_for_row(first.element, row.len());
                let path = &self.file.path;
                steps.push(step(path, first.element.place, &action, state_of(first)));
            }
        }
        steps
    }

    fn function_of(&self, place: Place) -> Option<usize> {
        self.file.function_at(place)
    }

    fn action_for_row(&self, first: Element, length: usize) -> String {
        let mut action = self.action(first);
        match length {
            1 => {}
            2 => action += " and the next statement",
            _ => action += &format!(" and the next {} statements", length - 1),
        }
        if self.criterion == Criterion::Statement
            && let Some(function) = self.uncalled_function_at(first.place)
        {
            action = format!("call `{function}`, to {action}");
        }
        action
    }

    fn uncalled_function_at(&self, place: Place) -> Option<&str> {
        let function = &self.file.functions[self.function_of(place)?];
        let is_called = self.file.elements.statements.iter().any(|statement| {
            function.place.holds_start_of(statement.place) && statement.slots.are_hit(self.all_hits)
        });
        (!is_called).then_some(&function.name)
    }

    pub fn action(&self, element: Element) -> String {
        let code = self.code_at(element.place);
        // Imported coverage knows lines and branches, but not what stands there.
        if self.file.functions.is_empty() && code.is_empty() {
            return match self.criterion {
                Criterion::Statement => "run this line".into(),
                _ => "take each branch of this line".into(),
            };
        }
        match (self.criterion, element.value()) {
            (Criterion::Statement, _) => match self.arm_around(element.place) {
                Some(arm) => format!("run `{code}` in `{arm}`"),
                None => format!("run `{code}`"),
            },
            (Criterion::Decision, None) => format!("take the arm `{code}`"),
            (Criterion::Decision, Some(value)) => format!("make `{code}` {value}"),
            (_, value) => match (value, self.guard_around(element.place)) {
                (Some(value), Some(guard)) => format!("make `{code}` {value} in `{guard}`"),
                (Some(value), None) => format!("make `{code}` {value}"),
                (None, Some(guard)) => format!("make `{code}` alone turn `{guard}` true and false"),
                (None, None) => format!("make `{code}` both true and false"),
            },
        }
    }

    /// An arm's value, such as `2`, says little without its pattern.
    fn arm_around(&self, statement: Place) -> Option<String> {
        let mut arms = self.file.elements.arms.iter().map(|arm| arm.place);
        let arm = arms.rfind(|arm| arm.line == statement.line && arm.holds_start_of(statement))?;
        Some(self.code_at(arm))
    }

    /// The code of the guard that has this condition among others.
    fn guard_around(&self, condition: Place) -> Option<String> {
        let mut guards = self.file.elements.guards.iter();
        let guard = guards.find(|guard| guard.conditions.contains(&condition))?;
        (guard.conditions.len() > 1).then(|| self.code_at(guard.place))
    }

    /// On one line. Of a statement or an arm, only the lines before its first block.
    fn code_at(&self, place: Place) -> String {
        let line_count = place.last_line.saturating_sub(place.line) as usize + 1;
        let lines = place.of(&self.file.text).lines().take(line_count);
        let code = lines.map(str::trim).collect::<Vec<_>>().join(" ");
        code.trim_end_matches(['{', ' ', ',']).to_owned()
    }
}
