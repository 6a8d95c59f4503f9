//! How flakily covered statements are spread over files, folders and authors.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;
use statrs::statistics::Statistics;

use super::{Category, Statement};
use crate::flaky::statistics::{Correlation, median, spearman};

#[derive(Debug, Serialize)]
pub(crate) struct Dispersion {
    /// A module is a folder.
    pub folders: Spread,
    pub files: Spread,
    /// Over files, between the counts of uncovered and of flakily covered statements.
    pub with_uncovered: Option<Correlation>,
    /// The same for their shares of each file.
    pub with_uncovered_density: Option<Correlation>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Spread {
    /// How many have any flakily covered statement.
    pub affected: usize,
    /// Of the flakily covered statements in those.
    pub median: Option<f64>,
    pub standard_deviation: Option<f64>,
    /// All that have a statement, those with the most flakily covered ones first.
    pub shares: Vec<Share>,
}

/// The statements of one file, module or author.
#[derive(Debug, Default, Serialize)]
pub(crate) struct Share {
    pub name: String,
    pub statements: usize,
    pub flaky: usize,
    pub uncovered: usize,
}

impl Dispersion {
    pub(super) fn of(statements: &[Statement]) -> Self {
        let files = Spread::of(
            statements
                .iter()
                .map(|statement| (statement.path, statement.category)),
        );
        let folders = Spread::of(statements.iter().map(|statement| {
            (
                statement
                    .path
                    .rsplit_once('/')
                    .map_or(".", |(folder, _)| folder),
                statement.category,
            )
        }));
        let correlation = |size: fn(&Share) -> usize| {
            let part = |file: &Share, count: usize| count as f64 / size(file) as f64;
            let (uncovered, flaky): (Vec<f64>, Vec<f64>) = files
                .shares
                .iter()
                .map(|file| (part(file, file.uncovered), part(file, file.flaky)))
                .unzip();
            spearman(&uncovered, &flaky)
        };
        let (with_uncovered, with_uncovered_density) =
            (correlation(|_| 1), correlation(|file| file.statements));
        Self {
            folders,
            files,
            with_uncovered,
            with_uncovered_density,
        }
    }
}

impl Spread {
    pub(super) fn of<'a>(statements: impl Iterator<Item = (&'a str, Category)>) -> Self {
        let mut shares: BTreeMap<&str, Share> = BTreeMap::new();
        for (name, category) in statements {
            let share = shares.entry(name).or_insert_with(|| Share {
                name: name.into(),
                ..Share::default()
            });
            share.statements += 1;
            share.flaky += usize::from(category == Category::Flaky);
            share.uncovered += usize::from(category == Category::Uncovered);
        }
        let mut shares: Vec<Share> = shares.into_values().collect();
        shares.sort_by_key(|share| Reverse(share.flaky));
        let counts: Vec<f64> = shares
            .iter()
            .filter(|share| share.flaky > 0)
            .map(|share| share.flaky as f64)
            .collect();
        let standard_deviation = (counts.len() > 1).then(|| (&counts).std_dev());
        Self {
            affected: counts.len(),
            median: median(counts),
            standard_deviation,
            shares,
        }
    }
}
