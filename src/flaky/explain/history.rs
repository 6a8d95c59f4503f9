//! Compares what is flaky with what is robust by its history: the experience of its authors, its age and its churn.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::{Category, Explanation, Spread, Statement};
use crate::coverage::MeasuredTest;
use crate::flaky::statistics::{Difference, mann_whitney, median};
use crate::git::{Commit, Lineage};

const SECONDS_A_DAY: i64 = 24 * 60 * 60;

pub(crate) struct History<'a> {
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

/// The columns of the paper's table 1. Experience is the number of commits that an author had made before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Measure {
    LastAuthorExperience,
    AllAuthorsExperience,
    TestLastAuthorExperience,
    TestAllAuthorsExperience,
    /// Whole days since the last change.
    Age,
    /// The number of commits that changed it, the first included.
    Churn,
}

/// The size of Cliff's delta, by the thresholds that the paper takes from Romano and others.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Effect {
    Negligible,
    Small,
    Medium,
    Large,
}

/// Flakily covered statements against robust ones, or flaky tests against the others.
#[derive(Debug, Serialize)]
pub(crate) struct Comparison {
    pub measure: Measure,
    pub flaky: Sample,
    pub robust: Sample,
    #[serde(flatten)]
    pub difference: Difference,
    pub effect: Effect,
}

#[derive(Debug, Serialize)]
pub(crate) struct Sample {
    pub size: usize,
    pub median: f64,
}

/// A statement or a test, with the commits that changed it, the oldest first.
type Changed<'a> = (Category, Vec<&'a Commit>);

impl History<'_> {
    pub(super) fn add_to(
        &self,
        explanation: &mut Explanation,
        statements: &[Statement],
        tests: &[MeasuredTest],
    ) {
        let mut committed = |mut all: Vec<_>, what: &str| {
            let count = all.len();
            all.retain(|(_, commits): &Changed| !commits.is_empty());
            if all.len() < count {
                explanation.left_out.push(format!(
                    "The history of {} of {count} {what}.",
                    count - all.len()
                ));
            }
            all
        };
        let statements = statements.iter().map(|it| {
            (
                it.category,
                self.lineage.of(it.path, it.place.line, it.place.last_line),
            )
        });
        let statements = committed(
            statements.collect(),
            "statements: they aren't committed as they were measured",
        );
        let tests = tests
            .iter()
            .filter(|test| test.is_flaky() || !test.passes.is_empty())
            .map(|test| {
                let commits = self
                    .tests
                    .get(test.id.as_str())
                    .map(|at| self.lineage.of(at.path, at.line, at.last_line));
                (
                    if test.is_flaky() {
                        Category::Flaky
                    } else {
                        Category::Robust
                    },
                    commits.unwrap_or_default(),
                )
            });
        let tests = committed(
            tests.collect(),
            "tests: no committed Java method or Rust function was found for them",
        );

        let authors = |chosen: for<'c> fn(&'c [&'c Commit]) -> &'c [&'c Commit]| {
            Some(Spread::of(statements.iter().flat_map(
                |(category, commits)| {
                    let authors: BTreeSet<&str> = chosen(commits)
                        .iter()
                        .map(|commit| commit.author.as_str())
                        .collect();
                    authors.into_iter().map(|author| (author, *category))
                },
            )))
        };
        (explanation.last_authors, explanation.all_authors) = (authors(last), authors(|all| all));
        let compared = [
            self.compare(Measure::LastAuthorExperience, &statements),
            self.compare(Measure::AllAuthorsExperience, &statements),
            self.compare(Measure::TestLastAuthorExperience, &tests),
            self.compare(Measure::TestAllAuthorsExperience, &tests),
            self.compare(Measure::Age, &statements),
            self.compare(Measure::Churn, &statements),
        ];
        if compared.iter().any(Option::is_none) {
            explanation
                .left_out
                .push("The comparisons for which the flaky or the robust side is empty.".into());
        }
        explanation.comparisons = compared.into_iter().flatten().collect();
    }

    fn compare(&self, measure: Measure, changed: &[Changed]) -> Option<Comparison> {
        let [flaky, robust] = [Category::Flaky, Category::Robust].map(|wanted| {
            let members = changed.iter().filter(|(category, _)| *category == wanted);
            members
                .flat_map(|(_, commits)| self.values(measure, commits))
                .collect::<Vec<f64>>()
        });
        let difference = mann_whitney(&flaky, &robust)?;
        let effect = match difference.delta.abs() {
            ..0.147 => Effect::Negligible,
            ..0.33 => Effect::Small,
            ..0.474 => Effect::Medium,
            _ => Effect::Large,
        };
        let sample = |values: Vec<f64>| {
            Some(Sample {
                size: values.len(),
                median: median(values)?,
            })
        };
        Some(Comparison {
            measure,
            flaky: sample(flaky)?,
            robust: sample(robust)?,
            difference,
            effect,
        })
    }

    fn values(&self, measure: Measure, commits: &[&Commit]) -> Vec<f64> {
        let experience = |commits: &[&Commit]| {
            commits
                .iter()
                .map(|commit| commit.experience.into())
                .collect()
        };
        let age =
            |commit: &&Commit| (self.now.saturating_sub(commit.time).max(0) / SECONDS_A_DAY) as f64;
        match measure {
            Measure::LastAuthorExperience | Measure::TestLastAuthorExperience => {
                experience(last(commits))
            }
            Measure::AllAuthorsExperience | Measure::TestAllAuthorsExperience => {
                experience(commits)
            }
            Measure::Age => last(commits).iter().map(age).collect(),
            Measure::Churn => vec![commits.len() as f64],
        }
    }
}

fn last<'c>(commits: &'c [&'c Commit]) -> &'c [&'c Commit] {
    &commits[commits.len().saturating_sub(1)..]
}
