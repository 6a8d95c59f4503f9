//! The commits behind each statement and each test.

use std::collections::{BTreeMap, BTreeSet};

use super::dispersion::Spread;
use super::statements::{Category, Statement};
use crate::coverage::MeasuredTest;
use crate::git::{Commit, Lineage};

pub(crate) struct CodeHistory<'a> {
    pub lineage: Lineage,
    /// By id.
    pub tests: BTreeMap<&'a str, TestPlace<'a>>,
    /// Seconds since 1970.
    pub now: i64,
}

pub(crate) struct TestPlace<'a> {
    pub path: &'a str,
    pub line: u32,
    pub last_line: u32,
}

/// A statement or a test, with its history.
pub(super) struct Subject<'a> {
    pub category: Category,
    /// The commits that changed it, the oldest first. There is at least one.
    commits: Vec<&'a Commit>,
}

/// Which of a subject's commits count.
#[derive(Clone, Copy)]
pub(super) enum Commits {
    Last,
    All,
}

impl<'a> Subject<'a> {
    pub fn commits(&self, which: Commits) -> &[&'a Commit] {
        match which {
            Commits::Last => &self.commits[self.commits.len() - 1..],
            Commits::All => &self.commits,
        }
    }
}

#[derive(Default)]
pub(super) struct Subjects<'a> {
    pub committed: Vec<Subject<'a>>,
    /// How many more there are, of which git knows nothing.
    pub uncommitted: usize,
}

impl<'a> Subjects<'a> {
    pub fn total(&self) -> usize {
        self.committed.len() + self.uncommitted
    }

    fn add(&mut self, category: Category, commits: Vec<&'a Commit>) {
        if commits.is_empty() {
            self.uncommitted += 1;
        } else {
            self.committed.push(Subject { category, commits });
        }
    }
}

impl CodeHistory<'_> {
    pub(super) fn of_statements(&self, statements: &[Statement]) -> Subjects<'_> {
        let mut subjects = Subjects::default();
        for Statement {
            path,
            place,
            category,
        } in statements
        {
            subjects.add(
                *category,
                self.lineage.of(path, place.line, place.last_line),
            );
        }
        subjects
    }

    /// A test that never passed and isn't flaky is on neither side, and is left out.
    pub(super) fn of_tests(&self, tests: &[MeasuredTest]) -> Subjects<'_> {
        let mut subjects = Subjects::default();
        for test in tests {
            let category = if test.is_flaky() {
                Category::Flaky
            } else if test.passes.is_empty() {
                continue;
            } else {
                Category::Robust
            };
            let commits = match self.tests.get(test.id.as_str()) {
                Some(place) => self.lineage.of(place.path, place.line, place.last_line),
                None => Vec::new(),
            };
            subjects.add(category, commits);
        }
        subjects
    }
}

/// A statement counts once for each of its authors.
pub(super) fn spread_over_authors(statements: &[Subject], which: Commits) -> Spread {
    let mut by_author = Vec::new();
    for statement in statements {
        let authors: BTreeSet<&str> = statement
            .commits(which)
            .iter()
            .map(|commit| commit.author.as_str())
            .collect();
        for author in authors {
            by_author.push((author, statement.category));
        }
    }
    Spread::of(by_author)
}
