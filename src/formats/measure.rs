//! Turns another tool's coverage into a measurement, so that every analysis works on it.

use std::collections::BTreeMap;
use std::fs;
use std::io::ErrorKind;
use std::ops::Range;
use std::path::{Path, PathBuf};

use roaring::RoaringBitmap;

use super::line_coverage::{CoveragePoint, FilePoints, LineCoverage};
use crate::coverage::{Hits, MeasuredFile, MeasuredTest, Measurement, Place, Point, Scope, Slots};
use crate::error::{Error, IoContext, Result};
use crate::files::read_text;

const MOST_LINES_A_FILE: u32 = 10_000_000;

/// Each of `runs` is one run of the suite or of a part of it. A test that is in several has as many
/// executions.
pub(crate) fn measurement_of(runs: &[LineCoverage], project: &Path) -> Result<Measurement> {
    let project = project.canonicalize().on("find", project)?;
    let with_branches = runs.iter().all(|run| !run.branches_lack_tests);

    // The points of all runs together. Their numbers become the measurement's slots.
    let mut united = LineCoverage::new();
    let mut measurement = Measurement::default();
    let mut passes: BTreeMap<&str, Vec<Hits>> = BTreeMap::new();
    for run in runs {
        let slots = LineSlots::of(run, &mut united, &project, with_branches);
        measurement.outside_tests |= slots.hits(&run.outside_tests);
        for (id, points) in &run.tests {
            passes.entry(id).or_default().push(slots.hits(points));
        }
    }
    if passes.is_empty() {
        return Err(Error::input(
            "the coverage names no test; expected what each test covered",
        ));
    }
    for (id, passes) in passes {
        measurement.tests.push(MeasuredTest {
            id: id.into(),
            scope: scope_of(id),
            passes,
            ..MeasuredTest::default()
        });
    }

    let mut without_source = Vec::new();
    for (path, points) in united.files {
        let text = source_text(&path, &project)?;
        if text.is_none() {
            without_source.push(path.clone());
        }
        let file = measured_file(path, text.unwrap_or_default(), &points)?;
        measurement.files.push(file);
    }

    let mut gaps = Vec::new();
    if let Some(example) = without_source.first() {
        gaps.push(CoverageGap::NoSource {
            files: without_source.len(),
            example,
        });
    }
    gaps.push(CoverageGap::NoFragility);
    if !with_branches && runs.iter().any(|run| run.branch_counts().total > 0) {
        gaps.push(CoverageGap::BranchesLackTests);
    }
    measurement.warnings = gaps.iter().map(CoverageGap::to_string).collect();
    Ok(measurement)
}

/// What imported coverage lacks, beside a run of our own.
pub(crate) enum CoverageGap<'a> {
    NoSource { files: usize, example: &'a str },
    NoFragility,
    BranchesLackTests,
}

/// The slot of each point of one run, by the point's number.
struct LineSlots(Vec<Option<u32>>);

impl LineSlots {
    /// Adds the points of `run` to `united`, where those that other runs have too get one slot.
    fn of(
        run: &LineCoverage,
        united: &mut LineCoverage,
        project: &Path,
        with_branches: bool,
    ) -> Self {
        let mut slots = Self(Vec::new());
        for (path, file) in &run.files {
            let path = relative_to_project(path, project);
            for (&line, &point) in &file.lines {
                slots.insert(point, united.line(&path, line));
            }
            if with_branches {
                for (branch, &point) in &file.branches {
                    slots.insert(point, united.branch(&path, branch.line, &branch.name));
                }
            }
            // A file counts even if all that it has is branches, and those are left out.
            united.files.entry(path).or_default();
        }
        slots
    }

    fn insert(&mut self, point: CoveragePoint, united_point: CoveragePoint) {
        let index = point.0 as usize;
        if self.0.len() <= index {
            self.0.resize(index + 1, None);
        }
        self.0[index] = Some(united_point.0);
    }

    fn hits(&self, points: &RoaringBitmap) -> Hits {
        points
            .iter()
            .filter_map(|point| self.0.get(point as usize).copied().flatten())
            .collect()
    }
}

/// A path outside the project stays as it is.
fn relative_to_project(path: &str, project: &Path) -> String {
    let path = path.replace('\\', "/");
    let mut resolved = PathBuf::from(&path);
    if resolved.is_absolute()
        && let Ok(real) = fs::canonicalize(&resolved)
    {
        resolved = real;
    }
    match resolved.strip_prefix(project).ok().and_then(Path::to_str) {
        Some(inside) => inside.to_owned(),
        None => path.trim_start_matches("./").to_owned(),
    }
}

/// `None` if the project has no such file. A report shows the source, so a coverage file must not
/// be able to draw in a file from outside the project.
fn source_text(path: &str, project: &Path) -> Result<Option<String>> {
    let named = project.join(path);
    match named.canonicalize() {
        Ok(file) if file.starts_with(project) && file.is_file() => read_text(&file).map(Some),
        Err(cause) if cause.kind() == ErrorKind::PermissionDenied && named.starts_with(project) => {
            Err(cause).on("read", &named)
        }
        _ => Ok(None),
    }
}

fn scope_of(test_id: &str) -> Scope {
    for word in test_id.split(|letter: char| !letter.is_alphanumeric()) {
        if word.eq_ignore_ascii_case("integration") || word.eq_ignore_ascii_case("e2e") {
            return Scope::Integration;
        }
    }
    Scope::Unit
}

fn measured_file(path: String, text: String, points: &FilePoints) -> Result<MeasuredFile> {
    let branch_lines = points.branches.keys().map(|branch| &branch.line);
    if let Some(line) = points
        .lines
        .keys()
        .chain(branch_lines)
        .find(|&&line| line > MOST_LINES_A_FILE)
    {
        return Err(Error::input(format!(
            "the coverage of {path} names line {line}, past the limit of {MOST_LINES_A_FILE}"
        )));
    }

    let spans = line_spans(&text);
    let mut file = MeasuredFile {
        path,
        text,
        ..MeasuredFile::default()
    };
    for (&line, &point) in &points.lines {
        file.elements.statements.push(on_line(line, point, &spans));
    }
    for (branch, &point) in &points.branches {
        file.elements.arms.push(on_line(branch.line, point, &spans));
    }
    Ok(file)
}

/// The bytes of each line, without the white space round it.
fn line_spans(text: &str) -> Vec<Range<u32>> {
    let mut spans = Vec::new();
    let mut offset = 0;
    for line in text.split_inclusive('\n') {
        let start = offset + line.len() - line.trim_start().len();
        let end = start + line.trim().len();
        spans.push(start as u32..end as u32);
        offset += line.len();
    }
    spans
}

fn on_line(line: u32, point: CoveragePoint, spans: &[Range<u32>]) -> Point {
    // Some tools give line 0 to an empty module.
    let line = line.max(1);
    let span = spans.get(line as usize - 1).cloned().unwrap_or_default();
    Point {
        place: Place {
            start: span.start,
            end: span.end,
            line,
            last_line: line,
        },
        slots: Slots::one(point.0),
    }
}
