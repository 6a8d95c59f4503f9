//! Each file line by line, as the page, LCOV and Cobertura show it.

use std::collections::BTreeMap;

use rayon::prelude::*;
use smallvec::SmallVec;

use super::entries::UnstableElement;
use crate::coverage::{
    ChangedLines, Criterion, Elements, Function, Hits, MeasuredFile, MeasuredTest, Measurement,
};
use crate::fragility::{Selection, Standing, Witnesses};
use crate::text::clip;

const EXCERPT_WIDTH: usize = 80;

/// About how many names of covering tests a report holds in all, so that a large one still opens quickly.
const NAMES_IN_ALL: usize = 2_000_000;
const LEAST_NAMES_A_LINE: usize = 10;

#[derive(Clone, Debug)]
pub(super) struct Listing {
    pub path: String,
    pub text: String,
    /// The lines on which an element begins.
    pub lines: BTreeMap<u32, Facts>,
    /// The functions that have a statement, and whether any of those is covered.
    pub functions: Vec<(Function, bool)>,
    pub unstable: Vec<UnstableElement>,
}

/// What is known of one line.
#[derive(Clone, Debug, Default)]
pub(super) struct Facts {
    /// Whether any element that begins on it is covered.
    pub hit: bool,
    /// Whether each decision outcome on it is taken.
    pub branches: Vec<bool>,
    /// Whether a statement or a decision begins on it, not only a condition.
    pub is_executable: bool,
    /// What a line that is hit still lacks, as sentences.
    pub gaps: Vec<String>,
    pub flaky: bool,
    pub unstable: bool,
    /// The first of the tests that cover it, by index into the report's.
    pub tests: Vec<u32>,
    pub test_count: u32,
    slots: SmallVec<[u32; 4]>,
}

impl Listing {
    /// The lines that other tools' formats have a record for.
    pub fn executable_lines(&self) -> impl Iterator<Item = (u32, &Facts)> + Clone {
        self.lines
            .iter()
            .filter(|(_, facts)| facts.is_executable)
            .map(|(&line, facts)| (line, facts))
    }

    pub fn line_counts(&self) -> [usize; 2] {
        covered_of(self.executable_lines().map(|(_, facts)| facts.hit))
    }

    pub fn branch_counts(&self) -> [usize; 2] {
        covered_of(
            self.lines
                .values()
                .flat_map(|facts| facts.branches.iter().copied()),
        )
    }

    fn new(
        file: &MeasuredFile,
        elements: &Elements,
        witnesses: &Witnesses,
        chosen: &[Criterion],
    ) -> Self {
        let (path, text) = (file.path.clone(), file.text.clone());
        let mut listing = Self {
            path,
            text,
            lines: BTreeMap::new(),
            functions: Vec::new(),
            unstable: Vec::new(),
        };
        for criterion in Criterion::ALL {
            let standings = witnesses.standings(elements, criterion);
            if criterion == Criterion::Statement {
                listing.functions = entered_functions(file, &standings);
            }
            for standing in standings {
                listing.record(criterion, standing, chosen.contains(&criterion));
            }
        }
        let points = elements
            .statements
            .iter()
            .chain(&elements.arms)
            .map(|point| (point.place, &point.slots));
        let vectors = elements
            .guards
            .iter()
            .flat_map(|guard| guard.vectors.iter().map(|it| (guard.place, &it.slots)));
        for (place, slots) in points.chain(vectors) {
            listing
                .lines
                .entry(place.line)
                .or_default()
                .slots
                .extend_from_slice(&slots.0);
        }
        listing
            .lines
            .values_mut()
            .filter(|facts| !facts.hit)
            .for_each(|facts| facts.gaps = Vec::new());
        listing
    }

    fn record(&mut self, criterion: Criterion, standing: Standing, is_chosen: bool) {
        let Standing {
            element,
            covered,
            robust,
            unstable,
        } = standing;
        let (line, value) = (element.place.line, element.value);
        let code = || clip(element.place.of(&self.text), EXCERPT_WIDTH);
        let facts = self.lines.entry(line).or_default();
        facts.hit |= covered;
        facts.is_executable |= criterion <= Criterion::Decision;
        facts
            .branches
            .extend((criterion == Criterion::Decision).then_some(covered));
        if !is_chosen {
            return;
        }
        facts.flaky |= covered && !robust;
        facts.unstable |= unstable;
        if unstable {
            self.unstable.push(UnstableElement {
                path: self.path.clone(),
                line,
                criterion,
                code: code(),
                value,
            });
        }
        if !covered {
            let subject = format!("`{}` ", code());
            let gap = match (criterion, value) {
                (_, Some(value)) => format!("{subject}is never {value}"),
                (Criterion::Statement, _) => format!("{subject}never runs"),
                (Criterion::Decision, _) => format!("the arm {subject}is never taken"),
                // A condition that lacks a value lacks a pair too.
                _ if facts.gaps.iter().any(|gap| gap.starts_with(&subject)) => return,
                _ => format!("{subject}is never shown to decide its guard"),
            };
            if !facts.gaps.contains(&gap) {
                facts.gaps.push(gap);
            }
        }
    }
}

/// How many are true, and how many there are.
pub(super) fn covered_of(flags: impl Iterator<Item = bool>) -> [usize; 2] {
    flags.fold([0, 0], |[covered, total], flag| {
        [covered + usize::from(flag), total + 1]
    })
}

fn entered_functions(file: &MeasuredFile, statements: &[Standing]) -> Vec<(Function, bool)> {
    let mut starts: Vec<(u32, bool)> = statements
        .iter()
        .map(|it| (it.element.place.start, it.covered))
        .collect();
    starts.sort_unstable();
    let entered = |function: &Function| {
        let first_from = |offset: u32| starts.partition_point(|&(start, _)| start < offset);
        let inside =
            starts.get(first_from(function.place.start)..first_from(function.place.end))?;
        (!inside.is_empty()).then(|| (function.clone(), inside.iter().any(|&(_, covered)| covered)))
    };
    file.functions.iter().filter_map(entered).collect()
}

pub(super) fn list(
    measurement: &Measurement,
    witnesses: &Witnesses,
    chosen: &[Criterion],
    changed: Option<&ChangedLines>,
) -> Vec<Listing> {
    let listing = |file: &MeasuredFile| {
        Some(Listing::new(
            file,
            &Selection::of(file, changed)?.narrow(&file.elements),
            witnesses,
            chosen,
        ))
    };
    measurement.files.par_iter().filter_map(listing).collect()
}

pub(super) fn name_covering_tests<'a>(
    listings: &mut [Listing],
    tests: impl Iterator<Item = &'a MeasuredTest>,
) {
    let mut lines: Vec<&mut Facts> = listings
        .iter_mut()
        .flat_map(|listing| listing.lines.values_mut())
        .filter(|facts| facts.hit)
        .collect();
    let most_names = (NAMES_IN_ALL / lines.len().max(1)).max(LEAST_NAMES_A_LINE);
    let mut lines_by_slot: Vec<SmallVec<[u32; 2]>> = Vec::new();
    for (line, facts) in (0..).zip(&lines) {
        for &slot in &facts.slots {
            lines_by_slot.resize(lines_by_slot.len().max(slot as usize + 1), SmallVec::new());
            lines_by_slot[slot as usize].push(line);
        }
    }
    let mut last_test = vec![None; lines.len()];
    for (test, hits) in (0u32..).zip(tests.map(MeasuredTest::hits)) {
        for &line in Hits::iter(&hits)
            .map_while(|slot| lines_by_slot.get(slot as usize))
            .flatten()
        {
            if last_test[line as usize].replace(test) != Some(test) {
                let facts = &mut lines[line as usize];
                facts.test_count += 1;
                facts
                    .tests
                    .extend((facts.tests.len() < most_names).then_some(test));
            }
        }
    }
}
