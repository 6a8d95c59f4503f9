//! What other tools ran and measured, brought into a project's store.

use std::path::Path;

use super::run::{judge_and_keep, report_settings};
use crate::coverage::{Criterion, Measurement};
use crate::engine::flaky_list;
use crate::error::{Error, Result};
use crate::formats::{LineCoverage, ReportFiles, add_outcomes, measurement_of};
use crate::fragility::Gates;
use crate::report::Report;
use crate::settings::Settings;
use crate::store::{Commit, Evidence, Imported, Store};

/// Imported coverage has a trend of its own.
const SETUP: &str = "imported";

/// Stores coverage from any source as the latest run of the project in the folder `project`, and reports on it.
///
/// Each of `runs` is one run of the suite, or of a part of it. Tests are flaky by the project's history and its
/// `firmcov.toml`, and `firmcov flaky rank` and `firmcov flaky explain` then work on this coverage. No rule is
/// applied, so the report has no fragility.
///
/// # Errors
///
/// If `runs` name no test, a gate is on a figure that they don't give, or the store can't be written.
pub fn import_coverage(project: impl AsRef<Path>, runs: &[LineCoverage]) -> Result<Report> {
    let project = project.as_ref();
    let settings = Settings::of(project)?;
    let mut measurement = measurement_to_judge(project, runs, &settings)?;
    let store = settings.open_store(project)?;
    store.refresh_evidence(&mut measurement)?;
    judge(&measurement, None, &settings, &store)
}

pub(crate) struct ImportedHistory {
    pub counts: Imported,
    /// As it stands after the import.
    pub evidence: Evidence,
    /// The imported coverage, or else the latest run.
    pub measurement: Measurement,
    /// Of the imported coverage, if there was any.
    pub report: Option<Report>,
}

/// Imports JUnit XML, and any per-test coverage that came with it.
pub(crate) fn import_history(
    project: &Path,
    files: &ReportFiles,
    coverage: &[LineCoverage],
    commit: Commit<'_>,
    settings: &Settings,
) -> Result<ImportedHistory> {
    let mut measured = (!coverage.is_empty())
        .then(|| measurement_to_judge(project, coverage, settings))
        .transpose()?;
    measured
        .iter_mut()
        .try_for_each(|measurement| add_outcomes(measurement, files))?;
    let store = settings.open_store(project)?;
    let mut measurement = if measured.is_some() {
        measured
    } else {
        store.latest_as_saved()?
    }
    .unwrap_or_default();
    let counts = store.import(files.read(), commit)?;
    let evidence = store.refresh_evidence(&mut measurement)?;
    let report = (!coverage.is_empty())
        .then(|| judge(&measurement, commit.id(), settings, &store))
        .transpose()?;
    Ok(ImportedHistory {
        counts,
        evidence,
        measurement,
        report,
    })
}

fn measurement_to_judge(
    project: &Path,
    runs: &[LineCoverage],
    settings: &Settings,
) -> Result<Measurement> {
    let mut measurement = measurement_of(runs, project)?;
    require_figures(&settings.policy.gates, &measurement)?;
    flaky_list::mark(&mut measurement, &flaky_list::read(settings)?, true);
    Ok(measurement)
}

/// No gate may pass for want of measuring.
fn require_figures(gates: &Gates, measurement: &Measurement) -> Result<()> {
    let has_branches = measurement
        .files
        .iter()
        .any(|file| !file.elements.arms.is_empty());
    let is_given = |criterion| {
        criterion == Criterion::Statement || criterion == Criterion::Decision && has_branches
    };
    let missing = match gates
        .min
        .keys()
        .chain(gates.min_firm.keys())
        .find(|&&criterion| !is_given(criterion))
    {
        Some(criterion) => format!("{criterion} coverage by test"),
        None if gates.min_net.is_empty() && gates.max_fragility.is_empty() => return Ok(()),
        None => "fragility".into(),
    };
    Err(Error::input(format!(
        "a gate needs {missing}, which this imported coverage doesn't give; use --min-firm statement=PERCENT"
    )))
}

fn judge(
    measurement: &Measurement,
    commit: Option<&str>,
    settings: &Settings,
    store: &Store,
) -> Result<Report> {
    let mut judging = report_settings(settings);
    // They speak of rules, and none is applied.
    judging.policy.weights.clear();
    judge_and_keep(measurement, judging, store, SETUP, commit)
}
