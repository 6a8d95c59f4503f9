//! Where flakily covered statements lie, and whether place, authors, age or churn explain them (Vysali, McIntosh
//! and Adams).

mod dispersion;
mod history;

use serde::Serialize;

use crate::coverage::{Measurement, Place};
pub(crate) use dispersion::{Dispersion, Spread};
pub(crate) use history::{Comparison, Effect, History, Measure, TestPlace};

/// The paper's level of significance.
pub(crate) const ALPHA: f64 = 0.01;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Category {
    Robust,
    Flaky,
    Uncovered,
}

struct Statement<'a> {
    path: &'a str,
    place: Place,
    category: Category,
}

#[derive(Debug, Serialize)]
pub(crate) struct Explanation {
    pub robust: usize,
    pub flaky: usize,
    pub uncovered: usize,
    pub dispersion: Dispersion,
    /// By the last author of each statement. `None` without the history.
    pub last_authors: Option<Spread>,
    /// By everyone who ever changed it.
    pub all_authors: Option<Spread>,
    pub comparisons: Vec<Comparison>,
    /// What could not be worked out, and why, as sentences.
    pub left_out: Vec<String>,
}

pub(crate) fn explain(measurement: &Measurement, history: Option<&History>) -> Explanation {
    let (robust, all) = (
        measurement.hits_of(|test| !test.is_flaky()),
        measurement.hits_of(|_| true),
    );
    let mut statements = Vec::new();
    for file in &measurement.files {
        statements.extend(file.elements.statements.iter().map(|point| {
            let category = match (point.slots.are_hit(&robust), point.slots.are_hit(&all)) {
                (true, _) => Category::Robust,
                (false, true) => Category::Flaky,
                (false, false) => Category::Uncovered,
            };
            Statement {
                path: &file.path,
                place: point.place,
                category,
            }
        }));
    }
    let count = |category| {
        statements
            .iter()
            .filter(|statement| statement.category == category)
            .count()
    };
    let mut explanation = Explanation {
        robust: count(Category::Robust),
        flaky: count(Category::Flaky),
        uncovered: count(Category::Uncovered),
        dispersion: Dispersion::of(&statements),
        last_authors: None,
        all_authors: None,
        comparisons: Vec::new(),
        left_out: Vec::new(),
    };
    if let Some(history) = history {
        history.add_to(&mut explanation, &statements, &measurement.tests);
    }
    explanation
}
