//! How well a model does on tests that it didn't learn from.

use std::collections::BTreeMap;

use serde::Serialize;

use super::described::DescribedTest;
use super::metrics::{Metrics, Prediction};
use super::model::Model;
use super::splits::{self, Split, SplitName};
use crate::error::{Error, Result};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Validation {
    /// In each project, learn up to the date of four fifths of its flaky tests, and judge the rest.
    TimeOrdered,
    /// Judge a random fifth of each class in each project.
    Random,
    /// Judge each project by a model that saw none of it.
    AcrossProjects,
}

#[derive(Debug, Serialize)]
pub(crate) struct Evaluation {
    /// Those of the first validation, which is the time-ordered one where the dates allow it.
    #[serde(flatten)]
    pub headline: Metrics,
    pub validations: Vec<ValidationResult>,
    pub left_out: Vec<Unjudged>,
}

#[derive(Debug, Serialize)]
pub(crate) struct ValidationResult {
    pub validation: Validation,
    #[serde(flatten)]
    pub all: Metrics,
    pub projects: BTreeMap<String, Metrics>,
}

/// What could not be judged, and why.
#[derive(Debug)]
pub(crate) enum Unjudged {
    Undated { count: usize, total: usize },
    OnlyOneProject,
    NothingHeldOut(SplitName),
    NoModel { split: SplitName, cause: String },
}

pub(crate) fn evaluate(tests: &[DescribedTest], seed: u64) -> Result<Evaluation> {
    let labelled: Vec<&DescribedTest> = tests.iter().filter(|test| test.flaky.is_some()).collect();
    let mut dated = labelled.clone();
    dated.retain(|test| test.date.is_some());
    let folds = splits::across_projects(&labelled);

    let mut left_out = Vec::new();
    if dated.len() < labelled.len() {
        left_out.push(Unjudged::Undated {
            count: labelled.len() - dated.len(),
            total: labelled.len(),
        });
    }
    if folds.is_empty() {
        left_out.push(Unjudged::OnlyOneProject);
    }

    let mut validations = Vec::new();
    for (validation, splits) in [
        (Validation::TimeOrdered, splits::by_time(&dated)),
        (Validation::Random, vec![splits::at_random(&labelled, seed)]),
        (Validation::AcrossProjects, folds),
    ] {
        validations.extend(validate(validation, splits, seed, &mut left_out));
    }

    let Some(first) = validations.first() else {
        let reasons: Vec<String> = left_out.iter().map(Unjudged::to_string).collect();
        return Err(Error::input(format!(
            "no model can be evaluated; label more tests.\n{}",
            reasons.join("\n")
        )));
    };
    Ok(Evaluation {
        headline: first.all,
        validations,
        left_out,
    })
}

/// Trains a model for each split. Gives `None` if no test could be judged.
fn validate(
    validation: Validation,
    splits: Vec<Split>,
    seed: u64,
    left_out: &mut Vec<Unjudged>,
) -> Option<ValidationResult> {
    let mut all = Vec::new();
    let mut by_project: BTreeMap<&str, Vec<Prediction>> = BTreeMap::new();
    for split in splits {
        if split.held_out.is_empty() && !split.learnt.is_empty() {
            left_out.push(Unjudged::NothingHeldOut(split.name));
            continue;
        }
        let model = match Model::train(split.learnt, seed) {
            Ok(model) => model,
            Err(cause) => {
                left_out.push(Unjudged::NoModel {
                    split: split.name,
                    cause: cause.to_string(),
                });
                continue;
            }
        };

        for test in split.held_out {
            let suspicion = model.judge(test);
            let prediction = Prediction {
                is_flaky: test.is_flaky(),
                is_suspected: suspicion.flaky,
                score: suspicion.score,
            };
            all.push(prediction);
            by_project
                .entry(&test.project)
                .or_default()
                .push(prediction);
        }
    }
    if all.is_empty() {
        return None;
    }

    let projects = by_project
        .into_iter()
        .map(|(name, predictions)| (name.to_owned(), Metrics::of(&predictions)))
        .collect();
    Some(ValidationResult {
        validation,
        all: Metrics::of(&all),
        projects,
    })
}
