//! Sorts a project's statements by which tests cover them.

use std::collections::BTreeMap;

use serde::Serialize;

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

/// From 1, inclusive.
#[derive(Debug, Serialize)]
pub(crate) struct LineRange {
    pub line: u32,
    pub last_line: u32,
}

/// A range runs from one flakily covered statement to another, with none of another kind between.
pub(super) fn flaky_lines(statements: &[Statement]) -> BTreeMap<String, Vec<LineRange>> {
    let mut sorted: Vec<&Statement> = statements.iter().collect();
    sorted.sort_by_key(|statement| (statement.path, statement.place.line));

    let mut by_file: BTreeMap<String, Vec<LineRange>> = BTreeMap::new();
    for run in sorted.chunk_by(|one, next| one.path == next.path && one.category == next.category) {
        if run[0].category != Category::Flaky {
            continue;
        }
        let line = run[0].place.line;
        let last_line = run[run.len() - 1].place.line;
        let ranges = by_file.entry(run[0].path.to_owned()).or_default();
        match ranges.last_mut() {
            Some(before) if before.last_line == line => before.last_line = last_line,
            _ => ranges.push(LineRange { line, last_line }),
        }
    }
    by_file
}
