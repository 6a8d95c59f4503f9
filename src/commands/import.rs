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
use crate::source::SourceFilter;
use crate::store::{Evidence, ImportContext, Imported, RunContext, Store};

/// Imported coverage has a trend of its own.
const SETUP: &str = "imported";

/// Stores coverage from any source as the latest run of the project in the folder `project`, and
/// reports on it.
///
/// Each of `runs` is one run of the suite, or of a part of it. Tests are flaky by the project's
/// history and its `firmcov.toml`, and `firmcov flaky rank` and `firmcov flaky explain` then work
/// on this coverage. No rule is applied, so the report has no fragility.
///
/// # Errors
///
/// If `runs` name no test, a gate is on a figure that they don't give, or the store can't be
/// written.
pub fn import_coverage(project: impl AsRef<Path>, runs: &[LineCoverage]) -> Result<Report> {
    let project = project.as_ref();
    let settings = Settings::of(project)?;
    let mut measurement = measurement_to_judge(project, runs, &settings)?;
    let store = settings.open_store(project)?;
    store.refresh_evidence(&mut measurement)?;
    judge(project, &measurement, None, &settings, &store)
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
    context: ImportContext<'_>,
    settings: &Settings,
) -> Result<ImportedHistory> {
    // The coverage is read first, so that a faulty one leaves no store behind.
    let mut covered = None;
    if !coverage.is_empty() {
        let mut measurement = measurement_to_judge(project, coverage, settings)?;
        add_outcomes(&mut measurement, files)?;
        covered = Some(measurement);
    }
    let store = settings.open_store(project)?;
    let mut measurement = match covered {
        Some(measurement) => measurement,
        None => store.latest_as_saved()?.unwrap_or_default(),
    };

    let counts = store.import(files.read(), context)?;
    let evidence = store.refresh_evidence(&mut measurement)?;
    let mut report = None;
    if !coverage.is_empty() {
        let commit = context.commit.id();
        report = Some(judge(project, &measurement, commit, settings, &store)?);
    }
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
    choose_files(&mut measurement, settings)?;
    measurement.warnings.extend_from_slice(&settings.warnings);
    require_figures(&settings.policy.gates, &measurement)?;
    flaky_list::mark(&mut measurement, &flaky_list::read(settings)?, true);
    Ok(measurement)
}

/// Applies the include and exclude globs.
fn choose_files(measurement: &mut Measurement, settings: &Settings) -> Result<()> {
    let filter = SourceFilter::new(settings)?;
    let paths: Vec<&str> = measurement
        .files
        .iter()
        .map(|file| file.path.as_str())
        .collect();
    if let Some(example) = paths.first()
        && !paths.iter().any(|path| filter.takes(path))
    {
        return Err(Error::input(format!(
            "the include and exclude globs choose none of the coverage's files, such as {example}"
        )));
    }
    measurement.warnings.extend(filter.unmatched(&paths));
    measurement.files.retain(|file| filter.takes(&file.path));
    Ok(())
}

/// No gate may pass for want of measuring.
pub(super) fn require_figures(gates: &Gates, measurement: &Measurement) -> Result<()> {
    let files = &measurement.files;
    for &criterion in gates.min.keys().chain(gates.min_firm.keys()) {
        let is_given = match criterion {
            Criterion::Statement => files.iter().any(|it| !it.elements.statements.is_empty()),
            Criterion::Decision => files.iter().any(|it| !it.elements.arms.is_empty()),
            _ => false,
        };
        if !is_given {
            return Err(missing_figure(&format!("{criterion} coverage by test")));
        }
    }
    if !gates.min_net.is_empty() || !gates.max_fragility.is_empty() {
        return Err(missing_figure("fragility"));
    }
    if gates.min_cases.is_some() || gates.no_new_findings.is_some() {
        return Err(missing_figure("cases"));
    }
    Ok(())
}

fn missing_figure(figure: &str) -> Error {
    Error::input(format!(
        "a gate needs {figure}, which this imported coverage doesn't give; \
         use --min-firm statement=PERCENT on coverage that lists lines"
    ))
}

fn judge(
    project: &Path,
    measurement: &Measurement,
    commit: Option<&str>,
    settings: &Settings,
    store: &Store,
) -> Result<Report> {
    let mut judging = report_settings(project, measurement, settings);
    // They speak of rules, and none is applied.
    judging.policy.weights.clear();
    let context = RunContext {
        commit: commit.map(String::from),
        setup: SETUP.into(),
        ..RunContext::default()
    };
    judge_and_keep(measurement, judging, store, context)
}
