//! Turns another tool's coverage into a measurement, so that every analysis works on it.

use std::collections::{BTreeMap, HashMap};
use std::fs;
use std::path::Path;

use super::line_coverage::FileLines;
use super::{LineCoverage, OurTests, ReportFiles};
use crate::coverage::{Hits, MeasuredFile, MeasuredTest, Measurement, Place, Point, Scope, Slots};
use crate::error::{Error, IoContext, Result};
use crate::files::read_text;

const LINES_A_FILE: u32 = 10_000_000;

/// Each of `runs` is one run of the suite or of a part of it: a test that is in several has as many executions.
pub(crate) fn measurement_of(runs: &[LineCoverage], project: &Path) -> Result<Measurement> {
    let project = project.canonicalize().on("find", project)?;
    let with_branches = runs.iter().all(|run| !run.branches_lack_tests);
    let mut measurement = Measurement::default();
    let mut files: BTreeMap<String, FileLines> = BTreeMap::new();
    let mut tests: BTreeMap<&str, Vec<Hits>> = BTreeMap::new();
    let mut slots = 0u32..;
    for run in runs {
        let mut slot_of: Vec<Option<u32>> = Vec::new();
        let mut assign = |point: u32, slot: u32| {
            slot_of.resize(slot_of.len().max(point as usize + 1), None);
            slot_of[point as usize] = Some(slot);
        };
        let mut fresh = || slots.next().unwrap_or(u32::MAX);
        for (path, file) in &run.files {
            let united = files.entry(relative(path, &project)).or_default();
            for (&line, &point) in &file.lines {
                assign(point, *united.lines.entry(line).or_insert_with(&mut fresh));
            }
            for (branch, &point) in file.branches.iter().filter(|_| with_branches) {
                assign(
                    point,
                    *united
                        .branches
                        .entry(branch.clone())
                        .or_insert_with(&mut fresh),
                );
            }
        }
        let hits = |points: &Hits| {
            points
                .iter()
                .filter_map(|point| *slot_of.get(point as usize)?)
                .collect::<Hits>()
        };
        measurement.outside_tests |= hits(&run.outside_tests);
        run.tests
            .iter()
            .for_each(|(id, points)| tests.entry(id).or_default().push(hits(points)));
    }
    if tests.is_empty() {
        return Err(Error::input(
            "the coverage names no test; expected what each test covered",
        ));
    }
    let test = |(id, passes): (&str, _)| MeasuredTest {
        id: id.into(),
        scope: scope(id),
        passes,
        ..Default::default()
    };
    measurement.tests = tests.into_iter().map(test).collect();
    let mut without_source = Vec::new();
    for (path, lines) in files {
        let text = source(&path, &project);
        without_source.extend(text.is_none().then(|| path.clone()));
        measurement
            .files
            .push(measured_file(path, text.unwrap_or_default(), &lines)?);
    }
    if let Some(example) = without_source.first() {
        let count = without_source.len();
        measurement.warnings.push(format!(
            "Files that are counted, but whose source isn't in the project's folder: {count}, such as {example}."
        ));
    }
    measurement.warnings.push(
        "No rule is applied to another tool's coverage, so fragility is not measured.".into(),
    );
    if !with_branches && runs.iter().any(|run| run.counts()[1][1] > 0) {
        measurement.warnings.push(
            "Branches are left out: coverage.py's JSON doesn't say which test took them.".into(),
        );
    }
    Ok(measurement)
}

/// Takes each test's time from the reports that came with the coverage. A test that never passed in them covers
/// nothing, as in a run of our own.
pub(crate) fn add_outcomes(measurement: &mut Measurement, files: &ReportFiles) -> Result<()> {
    #[derive(Default)]
    struct Seen {
        passes: u32,
        failures: u32,
        seconds: Vec<f64>,
    }
    let ids: Vec<String> = measurement
        .tests
        .iter()
        .map(|test| test.id.clone())
        .collect();
    let ours = OurTests::new(ids.iter().map(String::as_str), |_| false);
    let mut seen: HashMap<&str, Seen> = HashMap::new();
    for report in files.read() {
        let mut seconds: HashMap<&str, f64> = HashMap::new();
        for case in &report?.cases {
            for id in ours.meet(&case.class, &case.name) {
                let seen = seen.entry(id).or_default();
                seen.passes += u32::from(case.ever_passed());
                seen.failures += u32::from(case.symptom.is_some());
                case.seconds
                    .iter()
                    .for_each(|time| *seconds.entry(id).or_default() += time);
            }
        }
        seconds
            .into_iter()
            .for_each(|(id, time)| seen.entry(id).or_default().seconds.push(time));
    }
    for test in &mut measurement.tests {
        let Some(seen) = seen.get(test.id.as_str()) else {
            continue;
        };
        test.failures = seen.failures;
        test.seconds = (!seen.seconds.is_empty())
            .then(|| seen.seconds.iter().sum::<f64>() / seen.seconds.len() as f64);
        if seen.passes == 0 {
            test.passes.clear();
            test.failing_invocations = u32::from(seen.failures > 0);
        }
    }
    Ok(())
}

fn relative(path: &str, project: &Path) -> String {
    let path = path.replace('\\', "/");
    let resolved = Path::new(&path)
        .is_absolute()
        .then(|| fs::canonicalize(&path).ok())
        .flatten();
    let inside = resolved
        .as_deref()
        .unwrap_or(Path::new(&path))
        .strip_prefix(project)
        .ok()
        .and_then(Path::to_str);
    inside.unwrap_or(path.trim_start_matches("./")).to_owned()
}

/// A report shows the source, so a coverage file must not be able to draw in a file from outside the project.
fn source(path: &str, project: &Path) -> Option<String> {
    let file = project
        .join(path)
        .canonicalize()
        .ok()
        .filter(|file| file.starts_with(project) && file.is_file())?;
    read_text(&file).ok()
}

fn scope(id: &str) -> Scope {
    let mut words = id.split(|c: char| !c.is_alphanumeric());
    let is_wide = words.any(|word| {
        ["integration", "e2e"]
            .iter()
            .any(|wide| word.eq_ignore_ascii_case(wide))
    });
    if is_wide {
        Scope::Integration
    } else {
        Scope::Unit
    }
}

fn measured_file(path: String, text: String, counted: &FileLines) -> Result<MeasuredFile> {
    let mut offset = 0;
    let span = |line: &str| {
        let start = offset + line.len() - line.trim_start().len();
        offset += line.len();
        (start as u32, (start + line.trim().len()) as u32)
    };
    let spans: Vec<(u32, u32)> = text.split_inclusive('\n').map(span).collect();
    let point = |line: u32, slot: u32| {
        if line > LINES_A_FILE {
            return Err(Error::input(format!(
                "the coverage of {path} names line {line}, past the limit of {LINES_A_FILE}"
            )));
        }
        // Some tools give line 0 to an empty module.
        let line = line.max(1);
        let (start, end) = spans.get(line as usize - 1).copied().unwrap_or_default();
        Ok(Point {
            place: Place {
                start,
                end,
                line,
                last_line: line,
            },
            slots: Slots::one(slot),
        })
    };
    let mut file = MeasuredFile::default();
    file.elements.statements = counted
        .lines
        .iter()
        .map(|(&line, &slot)| point(line, slot))
        .collect::<Result<_>>()?;
    file.elements.arms = counted
        .branches
        .iter()
        .map(|((line, _), &slot)| point(*line, slot))
        .collect::<Result<_>>()?;
    Ok(MeasuredFile { path, text, ..file })
}
