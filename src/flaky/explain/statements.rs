//! Sorts a project's statements by which tests cover them.

use crate::coverage::{Measurement, Place};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Category {
    /// A test that isn't flaky covers it.
    Robust,
    /// Only flaky tests cover it.
    Flaky,
    Uncovered,
}

pub(super) struct Statement<'a> {
    pub path: &'a str,
    pub place: Place,
    pub category: Category,
}

pub(super) fn categorise(measurement: &Measurement) -> Vec<Statement<'_>> {
    let robust_hits = measurement.hits_of(|test| !test.is_flaky());
    let all_hits = measurement.hits_of(|_| true);

    let mut statements = Vec::new();
    for file in &measurement.files {
        for point in &file.elements.statements {
            let category = if point.slots.are_hit(&robust_hits) {
                Category::Robust
            } else if point.slots.are_hit(&all_hits) {
                Category::Flaky
            } else {
                Category::Uncovered
            };
            statements.push(Statement {
                path: &file.path,
                place: point.place,
                category,
            });
        }
    }
    statements
}
