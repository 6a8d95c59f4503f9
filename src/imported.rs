//! Coverage that another tool measured, made the project's latest run.

use std::path::Path;

use crate::coverage::Measurement;
use crate::error::Result;
use crate::flaky::triage::discovery_curve;
use crate::formats::{LineCoverage, measurement_of};
use crate::fragility::Policy;
use crate::report::{Report, ReportSettings};
use crate::store::{DEFAULT_LAPSE_DAYS, Store};

/// Stores coverage from any source as the latest run of the project in the folder `project`, and reports on it.
///
/// Each of `runs` is one run of the suite, or of a part of it. Tests are flaky by the history in the project's
/// `.firmcov` folder, and `firmcov flaky rank` and `firmcov flaky explain` then work on this coverage. No rule is
/// applied, so the report has no fragility.
///
/// # Errors
///
/// If `runs` name no test, or the store can't be written.
pub fn import_coverage(project: impl AsRef<Path>, runs: &[LineCoverage]) -> Result<Report> {
    let project = project.as_ref();
    let mut measurement = measurement_of(runs, project)?;
    let store = Store::open(&Store::folder(project, None), DEFAULT_LAPSE_DAYS)?;
    store.refresh_evidence(&mut measurement)?;
    report_and_save(&store, &measurement, None, Policy::default())
}

pub(crate) fn report_and_save(
    store: &Store,
    measurement: &Measurement,
    commit: Option<&str>,
    policy: Policy,
) -> Result<Report> {
    let discovery = discovery_curve(&store.imported_history(&[])?.jobs);
    let settings = ReportSettings { policy, trend: store.summaries()?, discovery, ..ReportSettings::default() };
    let report = Report::new(measurement, &settings)?;
    store.save_run(measurement, commit, &report.summary())?;
    Ok(report)
}
