//! Puts the explanation together from its parts.

use std::collections::BTreeMap;

use serde::Serialize;

use super::comparison::{Comparison, Measure, compare};
use super::dispersion::{Dispersion, Spread};
use super::history::{CodeHistory, Commits, spread_over_authors};
use super::statements::{Category, LineRange, Statement, categorise, flaky_lines};
use crate::coverage::{MeasuredTest, Measurement};

#[derive(Debug, Serialize)]
pub(crate) struct Explanation {
    pub robust: usize,
    pub flaky: usize,
    pub uncovered: usize,
    /// Where the flakily covered statements begin, by file.
    pub flaky_lines: BTreeMap<String, Vec<LineRange>>,
    pub dispersion: Dispersion,
    /// By the last author of each statement. `None` without the history.
    pub last_authors: Option<Spread>,
    /// By everyone who ever changed it.
    pub all_authors: Option<Spread>,
    pub comparisons: Vec<Comparison>,
    pub left_out: Vec<Unexplained>,
}

/// What could not be worked out, and why.
#[derive(Debug)]
pub(crate) enum Unexplained {
    NoHistory {
        cause: String,
    },
    UncommittedStatements {
        count: usize,
        total: usize,
    },
    UncommittedTests {
        count: usize,
        total: usize,
    },
    /// A comparison has nothing on its flaky side, or on its robust side.
    EmptySide,
}

pub(crate) fn explain(measurement: &Measurement, history: Option<&CodeHistory>) -> Explanation {
    let statements = categorise(measurement);
    let mut explanation = Explanation {
        robust: count(&statements, Category::Robust),
        flaky: count(&statements, Category::Flaky),
        uncovered: count(&statements, Category::Uncovered),
        flaky_lines: flaky_lines(&statements),
        dispersion: Dispersion::of(&statements),
        last_authors: None,
        all_authors: None,
        comparisons: Vec::new(),
        left_out: Vec::new(),
    };
    if let Some(history) = history {
        explanation.add_history(history, &statements, &measurement.tests);
    }
    explanation
}

fn count(statements: &[Statement], category: Category) -> usize {
    statements
        .iter()
        .filter(|statement| statement.category == category)
        .count()
}

impl Explanation {
    fn add_history(
        &mut self,
        history: &CodeHistory,
        statements: &[Statement],
        tests: &[MeasuredTest],
    ) {
        let statements = history.of_statements(statements);
        if statements.uncommitted > 0 {
            self.left_out.push(Unexplained::UncommittedStatements {
                count: statements.uncommitted,
                total: statements.total(),
            });
        }
        let tests = history.of_tests(tests);
        if tests.uncommitted > 0 {
            self.left_out.push(Unexplained::UncommittedTests {
                count: tests.uncommitted,
                total: tests.total(),
            });
        }

        self.last_authors = Some(spread_over_authors(&statements.committed, Commits::Last));
        self.all_authors = Some(spread_over_authors(&statements.committed, Commits::All));

        for measure in Measure::ALL {
            let subjects = if measure.is_of_tests() {
                &tests
            } else {
                &statements
            };
            if let Some(comparison) = compare(measure, &subjects.committed, history.now) {
                self.comparisons.push(comparison);
            }
        }
        if self.comparisons.len() < Measure::ALL.len() {
            self.left_out.push(Unexplained::EmptySide);
        }
    }
}
