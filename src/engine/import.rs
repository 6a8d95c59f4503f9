//! Coverage that another tool measured, made the project's latest run.

use std::path::Path;

use super::measure::mark_listed;
use super::run::report_settings;
use crate::coverage::Measurement;
use crate::error::Result;
use crate::files::read_text;
use crate::formats::{LineCoverage, measurement_of};
use crate::report::Report;
use crate::settings::Settings;
use crate::store::Store;

/// Stores coverage from any source as the latest run of the project in the folder `project`, and reports on it.
///
/// Each of `runs` is one run of the suite, or of a part of it. Tests are flaky by the project's history and its
/// `firmcov.toml`, and `firmcov flaky rank` and `firmcov flaky explain` then work on this coverage. No rule is
/// applied, so the report has no fragility.
///
/// # Errors
///
/// If `runs` name no test, or the store can't be written.
pub fn import_coverage(project: impl AsRef<Path>, runs: &[LineCoverage]) -> Result<Report> {
    let project = project.as_ref();
    let (settings, measurement) = (Settings::of(project)?, measurement_of(runs, project)?);
    let store = Store::open(&Store::folder(project, settings.store.as_deref()), settings.lapse_days)?;
    report_imported(measurement, None, &settings, &store)
}

pub(crate) fn report_imported(
    mut measurement: Measurement,
    commit: Option<&str>,
    settings: &Settings,
    store: &Store,
) -> Result<Report> {
    mark_listed(&mut measurement, &settings.flaky.as_deref().map(read_text).transpose()?.unwrap_or_default(), true);
    store.refresh_evidence(&mut measurement)?;
    let mut judging = report_settings(settings, store)?;
    // They speak of rules, and none is applied.
    judging.policy.weights.clear();
    let report = Report::new(&measurement, &judging)?;
    store.save_run(&measurement, commit, &report.summary())?;
    Ok(report)
}
