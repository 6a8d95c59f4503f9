//! The ways to divide tests into those that a model learns from, and those that it is judged on.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::described::DescribedTest;

/// Each fold takes a model of its own, so many projects are held out in groups.
const MOST_FOLDS: usize = 5;

/// One part in so many is held out.
const PARTS: usize = 5;

pub(super) struct Split<'a> {
    pub name: SplitName,
    pub learnt: Vec<&'a DescribedTest>,
    pub held_out: Vec<&'a DescribedTest>,
}

#[derive(Debug)]
pub(crate) enum SplitName {
    TimeOrdered { project: String },
    Random,
    AcrossProjects { held_out: Vec<String> },
}

fn by_project<'a>(tests: &[&'a DescribedTest]) -> BTreeMap<&'a str, Vec<&'a DescribedTest>> {
    let mut projects: BTreeMap<&str, Vec<&DescribedTest>> = BTreeMap::new();
    for test in tests {
        projects.entry(&test.project).or_default().push(test);
    }
    projects
}

/// One split for each project. All of `tests` have dates.
pub(super) fn by_time<'a>(tests: &[&'a DescribedTest]) -> Vec<Split<'a>> {
    let mut splits = Vec::new();
    for (project, tests) in by_project(tests) {
        let last_learnt = last_date_to_learn(&tests);
        let (learnt, held_out) = tests.iter().partition(|test| test.date <= last_learnt);
        splits.push(Split {
            name: SplitName::TimeOrdered {
                project: project.into(),
            },
            learnt,
            held_out,
        });
    }
    splits
}

/// The date of four fifths of the flaky tests, or an earlier one: the latest flaky test is always
/// held out, and tests of one date stay together.
fn last_date_to_learn(tests: &[&DescribedTest]) -> Option<i64> {
    let mut dates: Vec<i64> = tests
        .iter()
        .filter(|test| test.is_flaky())
        .filter_map(|test| test.date)
        .collect();
    dates.sort_unstable();

    let latest = *dates.last()?;
    let early = (dates.len() * (PARTS - 1)).div_ceil(PARTS);
    dates[..early].iter().copied().rfind(|&date| date < latest)
}

/// Holds out a fifth of each class in each project.
pub(super) fn at_random<'a>(tests: &[&'a DescribedTest], seed: u64) -> Split<'a> {
    let mut tests = tests.to_vec();
    fastrand::Rng::with_seed(seed).shuffle(&mut tests);
    tests.sort_by_key(|&test| (test.flaky, &test.project));

    let mut split = Split {
        name: SplitName::Random,
        learnt: Vec::new(),
        held_out: Vec::new(),
    };
    for (index, test) in tests.into_iter().enumerate() {
        if index % PARTS == PARTS - 1 {
            split.held_out.push(test);
        } else {
            split.learnt.push(test);
        }
    }
    split
}

/// Holds out each project in turn. There is no split for fewer than two projects.
pub(super) fn across_projects<'a>(tests: &[&'a DescribedTest]) -> Vec<Split<'a>> {
    let projects = by_project(tests);
    if projects.len() < 2 {
        return Vec::new();
    }
    // Dealt out by size, so that the folds are about equally large.
    let mut names: Vec<&str> = projects.keys().copied().collect();
    names.sort_by_key(|name| Reverse(projects[name].len()));
    let folds = names.len().min(MOST_FOLDS);

    let mut splits = Vec::new();
    for fold in 0..folds {
        let in_fold: Vec<String> = names[fold..]
            .iter()
            .step_by(folds)
            .map(|name| name.to_string())
            .collect();
        let (held_out, learnt) = tests
            .iter()
            .partition(|test| in_fold.contains(&test.project));
        splits.push(Split {
            name: SplitName::AcrossProjects { held_out: in_fold },
            learnt,
            held_out,
        });
    }
    splits
}

#[cfg(test)]
mod tests {
    use super::*;

    fn dated(flaky: bool, date: i64) -> DescribedTest {
        DescribedTest {
            flaky: Some(flaky),
            date: Some(date),
            ..DescribedTest::default()
        }
    }

    fn dates_held_out(flaky_dates: [i64; 5]) -> Vec<i64> {
        let flaky = flaky_dates.map(|date| dated(true, date));
        let others = [0, 4, 9].map(|date| dated(false, date));
        let tests: Vec<&DescribedTest> = flaky.iter().chain(&others).collect();
        let split = by_time(&tests).remove(0);
        split.held_out.iter().filter_map(|test| test.date).collect()
    }

    #[test]
    fn nothing_is_learnt_from_the_future() {
        assert_eq!(dates_held_out([5, 1, 2, 3, 4]), [5, 9]);
        assert_eq!(dates_held_out([1, 2, 3, 5, 5]), [5, 5, 4, 9]);
    }
}
