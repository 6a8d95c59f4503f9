//! Coverage by lines and branches, as any tool for any language can give it.

use std::collections::BTreeMap;

use roaring::RoaringBitmap;

use super::fields::without_controls;

/// What each test covered in one run of a suite, by lines and branches. This is how a source of
/// coverage that firmcov has no reader for gets in: fill one, and hand it to
/// [`import_coverage`](crate::import_coverage).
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
    pub(super) files: BTreeMap<String, FilePoints>,
    /// The numbers of the points that each test covered.
    pub(super) tests: BTreeMap<String, RoaringBitmap>,
    pub(super) outside_tests: RoaringBitmap,
    /// The tool told which lines each test covered, but not which branches.
    pub(super) branches_lack_tests: bool,
    point_count: u32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct FilePoints {
    pub lines: BTreeMap<u32, CoveragePoint>,
    pub branches: BTreeMap<Branch, CoveragePoint>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Branch {
    pub line: u32,
    pub name: String,
}

/// A line or a branch of the [`LineCoverage`] that gave it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct CoveragePoint(pub(super) u32);

/// How many lines, or branches, are covered.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Covered {
    pub covered: usize,
    pub total: usize,
}

impl LineCoverage {
    /// With no line and no test.
    pub fn new() -> Self {
        Self::default()
    }

    /// Counts a line, from 1, of the file at `path`, which is best relative to the project. Naming
    /// the same line again gives the same point.
    pub fn line(&mut self, path: &str, line: u32) -> CoveragePoint {
        let lines = &mut entry(&mut self.files, path).lines;
        *lines
            .entry(line)
            .or_insert_with(|| new_point(&mut self.point_count))
    }

    /// Counts a branch that leaves a line. `name` tells it from that line's other branches.
    pub fn branch(&mut self, path: &str, line: u32, name: &str) -> CoveragePoint {
        let branch = Branch {
            line,
            name: name.to_owned(),
        };
        let branches = &mut entry(&mut self.files, path).branches;
        *branches
            .entry(branch)
            .or_insert_with(|| new_point(&mut self.point_count))
    }

    /// Notes that `test` covered `point`. Name the test as its JUnit XML does, by class and name,
    /// so that imported history is matched with it.
    pub fn cover(&mut self, test: &str, point: CoveragePoint) {
        entry(&mut self.tests, test).insert(point.0);
    }

    /// Notes that `point` was covered outside any test, as on loading a module. It counts as
    /// robust.
    pub fn cover_outside_tests(&mut self, point: CoveragePoint) {
        self.outside_tests.insert(point.0);
    }

    /// For the readers of files, in which an empty name means no test.
    pub(super) fn cover_all_in(&mut self, test: &str, points: &[CoveragePoint]) {
        if points.is_empty() {
            return;
        }
        let covered = if test.is_empty() {
            &mut self.outside_tests
        } else {
            entry(&mut self.tests, test)
        };
        covered.extend(points.iter().map(|point| point.0));
    }

    pub(crate) fn test_count(&self) -> usize {
        self.tests.len()
    }

    pub(crate) fn file_count(&self) -> usize {
        self.files.len()
    }

    pub(crate) fn line_counts(&self) -> Covered {
        self.count(self.files.values().flat_map(|file| file.lines.values()))
    }

    pub(crate) fn branch_counts(&self) -> Covered {
        self.count(self.files.values().flat_map(|file| file.branches.values()))
    }

    fn count<'a>(&self, points: impl Iterator<Item = &'a CoveragePoint>) -> Covered {
        let mut covered = self.outside_tests.clone();
        for of_test in self.tests.values() {
            covered |= of_test;
        }

        let mut counts = Covered::default();
        for point in points {
            counts.total += 1;
            counts.covered += usize::from(covered.contains(point.0));
        }
        counts
    }
}

/// Spares the key's allocation where it is there already, which is nearly always.
fn entry<'a, T: Default>(map: &'a mut BTreeMap<String, T>, key: &str) -> &'a mut T {
    if key.contains(char::is_control) || !map.contains_key(key) {
        return map.entry(without_controls(key)).or_default();
    }
    map.get_mut(key).expect("it was just found")
}

fn new_point(point_count: &mut u32) -> CoveragePoint {
    let point = CoveragePoint(*point_count);
    *point_count += 1;
    point
}
