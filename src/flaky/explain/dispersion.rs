//! How flakily covered statements are spread over files, folders and authors.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;
use statrs::statistics::Statistics;

use super::statements::{Category, Statement};
use crate::flaky::statistics::{Correlation, median, spearman};

#[derive(Debug, Serialize)]
pub(crate) struct Dispersion {
    /// They stand for the paper's modules.
    pub folders: Spread,
    pub files: Spread,
    /// Over files, between the counts of uncovered and of flakily covered statements.
    pub with_uncovered: Option<Correlation>,
    /// The same for their shares of each file.
    pub with_uncovered_density: Option<Correlation>,
}

/// Over groups of statements: files, folders or authors.
#[derive(Debug, Serialize)]
pub(crate) struct Spread {
    /// How many groups have any flakily covered statement.
    pub affected: usize,
    /// Of the flakily covered statements in those.
    pub median: Option<f64>,
    pub standard_deviation: Option<f64>,
    /// All groups, those with the most flakily covered statements first.
    #[serde(rename = "shares")]
    pub groups: Vec<Group>,
}

/// The statements of one file, folder or author.
#[derive(Debug, Default, Serialize)]
pub(crate) struct Group {
    pub name: String,
    pub statements: usize,
    pub flaky: usize,
    pub uncovered: usize,
}

impl Dispersion {
    pub(super) fn of(statements: &[Statement]) -> Self {
        let mut by_file = Vec::new();
        let mut by_folder = Vec::new();
        for statement in statements {
            by_file.push((statement.path, statement.category));
            by_folder.push((folder_of(statement.path), statement.category));
        }

        let files = Spread::of(by_file);
        Self {
            folders: Spread::of(by_folder),
            with_uncovered: correlate(&files.groups, |_| 1),
            with_uncovered_density: correlate(&files.groups, |file| file.statements),
            files,
        }
    }
}

fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or(".", |(folder, _)| folder)
}

/// Of uncovered with flakily covered statements, where each file's counts are over its `divisor`.
fn correlate(files: &[Group], divisor: impl Fn(&Group) -> usize) -> Option<Correlation> {
    let mut uncovered = Vec::new();
    let mut flaky = Vec::new();
    for file in files {
        uncovered.push(file.uncovered as f64 / divisor(file) as f64);
        flaky.push(file.flaky as f64 / divisor(file) as f64);
    }
    spearman(&uncovered, &flaky)
}

impl Spread {
    /// Takes the name of each statement's group, with the statement's category.
    pub(super) fn of(statements: Vec<(&str, Category)>) -> Self {
        let mut groups: BTreeMap<&str, Group> = BTreeMap::new();
        for (name, category) in statements {
            let group = groups.entry(name).or_insert_with(|| Group {
                name: name.into(),
                ..Group::default()
            });
            group.statements += 1;
            match category {
                Category::Flaky => group.flaky += 1,
                Category::Uncovered => group.uncovered += 1,
                Category::Robust => {}
            }
        }
        let mut groups: Vec<Group> = groups.into_values().collect();
        groups.sort_by_key(|group| Reverse(group.flaky));

        let counts: Vec<f64> = groups
            .iter()
            .filter(|group| group.flaky > 0)
            .map(|group| group.flaky as f64)
            .collect();
        let standard_deviation = (counts.len() > 1).then(|| counts.iter().std_dev());
        Self {
            affected: counts.len(),
            median: median(counts),
            standard_deviation,
            groups,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_affected_groups_count_towards_the_median() {
        let mut statements = vec![("a", Category::Uncovered), ("b", Category::Flaky)];
        statements.extend([("c", Category::Flaky); 3]);

        let spread = Spread::of(statements);

        assert_eq!(spread.affected, 2);
        assert_eq!(spread.median, Some(2.0));
        assert_eq!(spread.groups[0].name, "c");
        assert_eq!(spread.groups[2].uncovered, 1);
    }
}
