//! Coverage by lines and branches, as any tool for any language can give it.

use std::collections::BTreeMap;

use roaring::RoaringBitmap;

use super::{Flaw, without_controls};

/// What each test covered in one run of a suite, by lines and branches. This is how a source of coverage that
/// firmcov has no reader for gets in: fill one, and hand it to [`import_coverage`](crate::import_coverage).
///
/// Lines count as statements, and branches as decisions.
///
/// ```
/// let mut coverage = firmcov::LineCoverage::new();
/// let reached = coverage.line("lib/cart.rb", 3);
/// coverage.line("lib/cart.rb", 4); // Counted, and never covered.
/// coverage.cover("CartTest#test_total", reached);
/// ```
#[derive(Clone, Debug, Default)]
pub struct LineCoverage {
    pub(super) files: BTreeMap<String, FileLines>,
    pub(super) tests: BTreeMap<String, RoaringBitmap>,
    pub(super) outside_tests: RoaringBitmap,
    /// The tool told which lines each test covered, but not which branches.
    pub(super) branches_lack_tests: bool,
    points: u32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct FileLines {
    pub lines: BTreeMap<u32, u32>,
    pub branches: BTreeMap<(u32, String), u32>,
}

/// A line or a branch of the [`LineCoverage`] that gave it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CoveragePoint(u32);

impl LineCoverage {
    /// With no line and no test.
    pub fn new() -> Self {
        Self::default()
    }

    /// Counts a line, from 1, of the file at `path`, which is best relative to the project. Naming the same line
    /// again gives the same point.
    pub fn line(&mut self, path: &str, line: u32) -> CoveragePoint {
        let lines = &mut entry(&mut self.files, path).lines;
        CoveragePoint(*lines.entry(line).or_insert_with(|| next(&mut self.points)))
    }

    /// Counts a branch that leaves a line. `name` tells it from that line's other branches.
    pub fn branch(&mut self, path: &str, line: u32, name: &str) -> CoveragePoint {
        let branches = &mut entry(&mut self.files, path).branches;
        CoveragePoint(
            *branches
                .entry((line, name.to_owned()))
                .or_insert_with(|| next(&mut self.points)),
        )
    }

    /// Notes that `test` covered `point`. Name the test as its JUnit XML does, by class and name, so that imported
    /// history meets it.
    pub fn cover(&mut self, test: &str, point: CoveragePoint) {
        entry(&mut self.tests, test).insert(point.0);
    }

    /// Notes that `point` was covered outside any test, as on loading a module. It counts as robust.
    pub fn cover_outside_tests(&mut self, point: CoveragePoint) {
        self.outside_tests.insert(point.0);
    }

    /// For the readers, to whom an empty name means no test.
    pub(super) fn cover_in(&mut self, test: &str, point: CoveragePoint) {
        self.cover_all_in(test, [point].into_iter());
    }

    pub(super) fn cover_all_in(
        &mut self,
        test: &str,
        points: impl ExactSizeIterator<Item = CoveragePoint>,
    ) {
        if points.len() > 0 {
            let hits = if test.is_empty() {
                &mut self.outside_tests
            } else {
                entry(&mut self.tests, test)
            };
            hits.extend(points.map(|point| point.0));
        }
    }

    pub(crate) fn test_count(&self) -> usize {
        self.tests.len()
    }

    pub(crate) fn file_count(&self) -> usize {
        self.files.len()
    }

    /// Covered and total, of lines and of branches.
    pub(crate) fn counts(&self) -> [[usize; 2]; 2] {
        let covered = self
            .tests
            .values()
            .fold(self.outside_tests.clone(), |all, hits| all | hits);
        let count = |points: Vec<&u32>| {
            [
                points
                    .iter()
                    .filter(|&&&point| covered.contains(point))
                    .count(),
                points.len(),
            ]
        };
        let files = || self.files.values();
        [
            count(files().flat_map(|file| file.lines.values()).collect()),
            count(files().flat_map(|file| file.branches.values()).collect()),
        ]
    }
}

/// Spares the key's allocation where it is there already, which is nearly always.
fn entry<'a, T: Default>(map: &'a mut BTreeMap<String, T>, key: &str) -> &'a mut T {
    if key.contains(char::is_control) || !map.contains_key(key) {
        return map.entry(without_controls(key)).or_default();
    }
    map.get_mut(key).expect("it was just found")
}

fn next(counter: &mut u32) -> u32 {
    *counter += 1;
    *counter - 1
}

pub(super) fn whole_number(what: &str, text: Option<&str>) -> Result<u32, Flaw> {
    let text = text.ok_or_else(|| format!("{what} is missing"))?;
    text.trim()
        .parse()
        .map_err(|_| format!("{what} is `{text}`; expected a whole number"))
}

/// Counts overflow and go negative in real files, and some tools write them as floats.
pub(super) fn is_hit(count: Option<&str>) -> Result<bool, Flaw> {
    let count = count.ok_or("a count of hits is missing")?.trim();
    let number = if count == "-" {
        Some(0.0)
    } else {
        count
            .parse::<f64>()
            .ok()
            .filter(|number| number.is_finite())
    };
    number
        .map(|number| number != 0.0)
        .ok_or_else(|| format!("a count of hits is `{count}`; expected a number"))
}
