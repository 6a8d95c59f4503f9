//! Ranks the flaky tests of the latest run by what their repair would gain.

use std::collections::{BTreeMap, HashSet};
use std::ops::RangeInclusive;
use std::path::Path;

use super::stored::StoredProject;
use crate::coverage::{Criterion, Measurement};
use crate::engine::Progress;
use crate::error::{Error, Result};
use crate::files::read_text;
use crate::flaky::rank::{self, Costs, Ranking};
use crate::report::flaky::rank as words;

/// Costs stay within these, so that their sums and ratios are finite.
const VALID_COSTS: RangeInclusive<f64> = 1e-9..=1e15;

#[derive(Clone, Copy)]
pub(crate) enum CostSource<'a> {
    Equal,
    Times,
    /// Each line has a test id and then its cost.
    File(&'a Path),
}

pub(crate) fn rank(
    project: &StoredProject,
    criterion: Criterion,
    costs: CostSource,
    progress: &dyn Progress,
) -> Result<Ranking> {
    let measurement = project.latest_measurement()?;
    let costs = match costs {
        CostSource::Equal => Costs::Equal,
        CostSource::Times => Costs::Times,
        CostSource::File(file) => Costs::Given(read_costs(file, &measurement, progress)?),
    };

    let ranking = rank::rank(&measurement, criterion, &costs);
    if let Some(note) = words::unknown_costs(&ranking) {
        progress.note(&note);
    }
    Ok(ranking)
}

fn read_costs(
    file: &Path,
    measurement: &Measurement,
    progress: &dyn Progress,
) -> Result<BTreeMap<String, f64>> {
    let text = read_text(file)?;
    let known: HashSet<&str> = measurement
        .tests
        .iter()
        .map(|test| test.id.as_str())
        .collect();

    let mut costs = BTreeMap::new();
    for (number, line) in (1..).zip(text.lines().map(str::trim)) {
        if line.is_empty() || line.starts_with('#') {
            continue;
        }
        let place = format!("{}:{number}", file.display());
        let Some(CostLine { id, cost }) = CostLine::parse(line) else {
            return Err(Error::input(format!(
                "{place}: expected a test id and a cost from 1e-9 to 1e15, as in `a::b 2.5`"
            )));
        };

        if !known.contains(id) {
            progress.note(&words::cost_of_unknown_test(&place, id));
        }
        if costs.insert(id.to_owned(), cost).is_some() {
            return Err(Error::input(format!(
                "{place}: {id:?} has a cost already; keep one of the two"
            )));
        }
    }
    Ok(costs)
}

struct CostLine<'a> {
    id: &'a str,
    cost: f64,
}

impl<'a> CostLine<'a> {
    /// An id may hold spaces and commas, so the line is read from its end.
    fn parse(line: &'a str) -> Option<Self> {
        let (id, cost) = line.rsplit_once(is_separator)?;
        let cost = cost
            .parse()
            .ok()
            .filter(|cost| VALID_COSTS.contains(cost))?;
        Some(Self {
            id: id.trim_end_matches(is_separator),
            cost,
        })
    }
}

fn is_separator(letter: char) -> bool {
    letter == ',' || letter.is_whitespace()
}
