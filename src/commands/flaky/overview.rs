//! The page of a project's history.

use std::path::Path;

use super::known::KnownTests;
use super::output_file::write_output;
use super::stored::StoredProject;
use crate::error::{Error, Result};
use crate::flaky::overview::Overview;
use crate::report::flaky::history_page::{self, HistoryReport};
use crate::store::JobChoice;

/// Of all the baseline's jobs that the store has, however old.
pub(crate) fn report_history(
    project: &StoredProject,
    page: Option<&Path>,
) -> Result<HistoryReport> {
    let store = project.store()?;
    let all = JobChoice {
        includes_lapsed: true,
        ..JobChoice::default()
    };
    let history = project.history(&store, all)?;
    let aside = history.jobs_aside();
    let jobs = history.into_baseline().jobs;
    if jobs.is_empty() {
        return Err(Error::input(format!(
            "the history has no job of a main branch{}; import some with `firmcov history import`",
            project.advice_on_branches(&aside)
        )));
    }

    let report = HistoryReport {
        overview: Overview::of(&jobs),
        jobs_of_other_branches: aside.values().sum(),
        lapse_days: project.settings.lapse_days,
        flaky: KnownTests::of(project, &store)?.list(),
    };
    if let Some(path) = page {
        write_output(path, &history_page::page(&report), history_page::OPENING)?;
    }
    Ok(report)
}
