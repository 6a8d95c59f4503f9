//! Compares what is flaky with what is robust, by its authors' experience, its age and its churn.

use serde::Serialize;

use super::histogram::{Bin, histogram};
use super::history::{Commits, Subject};
use super::statements::Category;
use crate::flaky::statistics::{Difference, mann_whitney, median};

/// The paper's level of significance.
pub(crate) const ALPHA: f64 = 0.01;

const SECONDS_A_DAY: i64 = 24 * 60 * 60;

/// The columns of the paper's table 1. Experience is how many commits an author had made before.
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

impl Measure {
    pub(super) const ALL: [Self; 6] = [
        Self::LastAuthorExperience,
        Self::AllAuthorsExperience,
        Self::TestLastAuthorExperience,
        Self::TestAllAuthorsExperience,
        Self::Age,
        Self::Churn,
    ];

    /// The others are of statements.
    pub(super) fn is_of_tests(self) -> bool {
        matches!(
            self,
            Self::TestLastAuthorExperience | Self::TestAllAuthorsExperience
        )
    }

    fn values(self, subject: &Subject, now: i64) -> Vec<f64> {
        match self {
            Self::LastAuthorExperience | Self::TestLastAuthorExperience => {
                experience(subject, Commits::Last)
            }
            Self::AllAuthorsExperience | Self::TestAllAuthorsExperience => {
                experience(subject, Commits::All)
            }
            Self::Age => {
                let last_change = subject.commits(Commits::Last)[0].time;
                let days = now.saturating_sub(last_change).max(0) / SECONDS_A_DAY;
                vec![days as f64]
            }
            Self::Churn => vec![subject.commits(Commits::All).len() as f64],
        }
    }
}

fn experience(subject: &Subject, which: Commits) -> Vec<f64> {
    let commits = subject.commits(which);
    commits
        .iter()
        .map(|commit| commit.experience.into())
        .collect()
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

impl Effect {
    fn of(delta: f64) -> Self {
        match delta.abs() {
            ..0.147 => Self::Negligible,
            ..0.33 => Self::Small,
            ..0.474 => Self::Medium,
            _ => Self::Large,
        }
    }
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
    pub histogram: Vec<Bin>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Sample {
    pub size: usize,
    pub median: f64,
}

impl Sample {
    fn of(values: Vec<f64>) -> Option<Self> {
        Some(Self {
            size: values.len(),
            median: median(values)?,
        })
    }
}

/// `None` if one side is empty. `now` is in seconds since 1970.
pub(super) fn compare(measure: Measure, subjects: &[Subject], now: i64) -> Option<Comparison> {
    let mut flaky = Vec::new();
    let mut robust = Vec::new();
    for subject in subjects {
        match subject.category {
            Category::Flaky => flaky.extend(measure.values(subject, now)),
            Category::Robust => robust.extend(measure.values(subject, now)),
            Category::Uncovered => {}
        }
    }

    let difference = mann_whitney(&flaky, &robust)?;
    Some(Comparison {
        measure,
        histogram: histogram(&flaky, &robust),
        flaky: Sample::of(flaky)?,
        robust: Sample::of(robust)?,
        difference,
        effect: Effect::of(difference.delta),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_effect_begins_at_its_threshold_in_either_direction() {
        assert_eq!(
            [0.146, -0.147, 0.33, -0.474].map(Effect::of),
            [
                Effect::Negligible,
                Effect::Small,
                Effect::Medium,
                Effect::Large
            ]
        );
    }
}
