//! How well a model does on tests that it didn't learn from.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::{Model, Suspicion, Test};
use crate::error::{Error, ErrorKind, Result};
use crate::flaky::statistics::mann_whitney;

/// Each fold takes a model of its own, so many projects are held out in groups.
const MOST_FOLDS: usize = 5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Validation {
    /// In each project, learn up to the date of four fifths of its flaky tests, and judge all later tests.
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
    pub validations: Vec<Outcome>,
    /// What could not be judged, and why, as sentences.
    pub left_out: Vec<String>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Outcome {
    pub validation: Validation,
    #[serde(flatten)]
    pub all: Metrics,
    pub projects: BTreeMap<String, Metrics>,
}

/// A figure that would divide by zero is `None`.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub(crate) struct Metrics {
    /// How many tests were judged, and how many of them are flaky.
    pub tests: usize,
    pub flaky: usize,
    pub precision: Option<f64>,
    pub recall: Option<f64>,
    pub f1: Option<f64>,
    /// The Matthews correlation: 0 for a guess, and so for a model that always says the same.
    pub mcc: Option<f64>,
    /// The chance that a flaky test scores above another test.
    pub auc: Option<f64>,
}

type Judged<'a> = (&'a Test, Suspicion);

/// What one model learns from, and what it is judged on.
struct Split<'a> {
    /// What is missing if there is no such model.
    name: String,
    learnt: Vec<&'a Test>,
    held_out: Vec<&'a Test>,
}

pub(crate) fn evaluate(tests: &[Test], seed: u64) -> Result<Evaluation> {
    let tests: Vec<&Test> = tests.iter().filter(|test| test.flaky.is_some()).collect();
    let mut left_out = Vec::new();
    let dated: Vec<&Test> = tests
        .iter()
        .copied()
        .filter(|test| test.date.is_some())
        .collect();
    if dated.len() < tests.len() {
        let undated = tests.len() - dated.len();
        left_out.push(format!(
            "Time-ordered validation of {undated} of {} tests: they have no date.",
            tests.len()
        ));
    }
    let folds = across_projects(&tests);
    if folds.is_empty() {
        left_out.push("Validation across projects: it takes at least two.".into());
    }
    let by_time = by_project(&dated)
        .into_iter()
        .map(|(project, tests)| by_time(project, &tests))
        .collect();
    let plans = [
        (Validation::TimeOrdered, by_time),
        (Validation::Random, vec![at_random(&tests, seed)]),
        (Validation::AcrossProjects, folds),
    ];
    let mut validations = Vec::new();
    for (validation, splits) in plans {
        let mut judged: Vec<Judged> = Vec::new();
        for Split {
            name,
            learnt,
            held_out,
        } in splits
        {
            if held_out.is_empty() && !learnt.is_empty() {
                left_out.push(format!("{name}: no test is left to judge."));
                continue;
            }
            match Model::train(learnt, seed) {
                Ok(model) => {
                    judged.extend(held_out.into_iter().map(|test| (test, model.judge(test))))
                }
                Err(cause) if cause.kind() == ErrorKind::Input => {
                    left_out.push(format!("{name}: {cause}."))
                }
                Err(fault) => return Err(fault),
            }
        }
        validations.extend((!judged.is_empty()).then(|| Outcome::of(validation, &judged)));
    }
    match validations.first() {
        Some(first) => Ok(Evaluation {
            headline: first.all,
            validations,
            left_out,
        }),
        None => Err(Error::input(format!(
            "no model can be evaluated; label more tests.\n{}",
            left_out.join("\n")
        ))),
    }
}

fn is_flaky(test: &Test) -> bool {
    test.flaky == Some(true)
}

fn by_project<'a>(tests: &[&'a Test]) -> BTreeMap<&'a str, Vec<&'a Test>> {
    let mut projects: BTreeMap<&str, Vec<&Test>> = BTreeMap::new();
    tests
        .iter()
        .for_each(|test| projects.entry(&test.project).or_default().push(test));
    projects
}

/// Tests of one date stay together, and the latest flaky test is always held out.
fn by_time<'a>(project: &str, tests: &[&'a Test]) -> Split<'a> {
    let mut dates: Vec<Option<i64>> = tests
        .iter()
        .filter(|test| is_flaky(test))
        .map(|test| test.date)
        .collect();
    dates.sort_unstable();
    let early = &dates[..(dates.len() * 4).div_ceil(5)];
    let cut = early
        .iter()
        .rfind(|&date| Some(date) < dates.last())
        .copied()
        .flatten();
    let (learnt, held_out) = tests.iter().partition(|test| test.date <= cut);
    Split {
        name: format!("Time-ordered validation of `{project}`"),
        learnt,
        held_out,
    }
}

fn at_random<'a>(tests: &[&'a Test], seed: u64) -> Split<'a> {
    let mut tests = tests.to_vec();
    fastrand::Rng::with_seed(seed).shuffle(&mut tests);
    tests.sort_by_key(|&test| (test.flaky, &test.project));
    let part = |held_out: bool| {
        (0..)
            .zip(&tests)
            .filter(move |(index, _)| (index % 5 == 4) == held_out)
            .map(|(_, &test)| test)
    };
    Split {
        name: "Random validation".into(),
        learnt: part(false).collect(),
        held_out: part(true).collect(),
    }
}

fn across_projects<'a>(tests: &[&'a Test]) -> Vec<Split<'a>> {
    let mut projects: Vec<(&str, Vec<&Test>)> = by_project(tests).into_iter().collect();
    if projects.len() < 2 {
        return Vec::new();
    }
    projects.sort_by_key(|(_, tests)| Reverse(tests.len()));
    let folds = projects.len().min(MOST_FOLDS);
    let split = |fold: usize| {
        let names: Vec<&str> = projects
            .iter()
            .skip(fold)
            .step_by(folds)
            .map(|&(name, _)| name)
            .collect();
        let (held_out, learnt) = tests
            .iter()
            .partition(|test| names.contains(&test.project.as_str()));
        Split {
            name: format!("Validation across projects of `{}`", names.join("`, `")),
            learnt,
            held_out,
        }
    };
    (0..folds).map(split).collect()
}

impl Outcome {
    fn of(validation: Validation, judged: &[Judged]) -> Self {
        let mut projects: BTreeMap<&str, Vec<&Judged>> = BTreeMap::new();
        judged
            .iter()
            .for_each(|one| projects.entry(&one.0.project).or_default().push(one));
        let projects = projects
            .into_iter()
            .map(|(name, judged)| (name.to_owned(), Metrics::of(judged)))
            .collect();
        Self {
            validation,
            all: Metrics::of(judged),
            projects,
        }
    }
}

impl Metrics {
    fn of<'a>(judged: impl IntoIterator<Item = &'a Judged<'a>>) -> Self {
        let (mut counts, mut scores) = ([[0.0f64; 2]; 2], [Vec::new(), Vec::new()]);
        for (test, suspicion) in judged {
            counts[usize::from(is_flaky(test))][usize::from(suspicion.flaky)] += 1.0;
            scores[usize::from(is_flaky(test))].push(suspicion.score);
        }
        let ([[cleared, false_alarms], [missed, found]], [others, flaky]) = (counts, scores);
        let ratio = |part: f64, whole: f64| (whole > 0.0).then(|| part / whole);
        let margins = (found + false_alarms)
            * (found + missed)
            * (cleared + false_alarms)
            * (cleared + missed);
        let auc = mann_whitney(&flaky, &others).map(|difference| (difference.delta + 1.0) / 2.0);
        Self {
            tests: flaky.len() + others.len(),
            flaky: flaky.len(),
            precision: ratio(found, found + false_alarms),
            recall: ratio(found, found + missed),
            f1: ratio(2.0 * found, 2.0 * found + false_alarms + missed),
            mcc: auc.map(|_| {
                ratio(found * cleared - false_alarms * missed, margins.sqrt()).unwrap_or(0.0)
            }),
            auc,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn test(flaky: bool, date: i64) -> Test {
        Test {
            id: String::new(),
            project: String::new(),
            description: [].into(),
            flaky: Some(flaky),
            date: Some(date),
        }
    }

    #[test]
    fn metrics_are_those_of_the_confusion_matrix() {
        let (flaky, other) = (test(true, 0), test(false, 0));
        let scores = [
            (&flaky, 0.9),
            (&flaky, 0.6),
            (&flaky, 0.2),
            (&flaky, 0.1),
            (&other, 0.6),
            (&other, 0.0),
            (&other, 0.0),
        ];
        let judged = scores.map(|(test, score)| {
            (
                test,
                Suspicion {
                    id: String::new(),
                    score,
                    flaky: score > 0.5,
                    words: Vec::new(),
                },
            )
        });
        let Metrics {
            precision,
            recall,
            f1,
            mcc,
            auc,
            ..
        } = Metrics::of(&judged);
        let expected = [2.0 / 3.0, 0.5, 4.0 / 7.0, 2.0 / 12.0, 9.5 / 12.0];
        for (got, want) in [precision, recall, f1, mcc, auc].into_iter().zip(expected) {
            assert!((got.unwrap() - want).abs() < 1e-12, "{got:?} is not {want}");
        }
        let one_class = Metrics::of(&judged[5..]);
        assert_eq!(
            [
                one_class.precision,
                one_class.recall,
                one_class.mcc,
                one_class.auc
            ],
            [None; 4]
        );
    }

    #[test]
    fn nothing_is_learnt_from_the_future() {
        let held_out = |flaky: &[i64]| {
            let tests: Vec<Test> = flaky
                .iter()
                .map(|&date| test(true, date))
                .chain([0, 4, 9].map(|date| test(false, date)))
                .collect();
            by_time("", &tests.iter().collect::<Vec<_>>())
                .held_out
                .iter()
                .filter_map(|test| test.date)
                .collect::<Vec<_>>()
        };
        assert_eq!(held_out(&[5, 1, 2, 3, 4]), [5, 9]);
        assert_eq!(held_out(&[1, 2, 3, 5, 5]), [5, 5, 4, 9]);
    }
}
