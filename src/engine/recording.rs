//! What the original's tests did goes into the history, and on request into JUnit XML.

use super::outcomes::Outcomes;
use crate::error::Result;
use crate::files::write_whole;
use crate::formats::{ReportDigest, junit_of};
use crate::settings::Settings;
use crate::store::{OwnJob, Store};

/// `digest` is that of the sources. It is called before failing tests stop the run, since those
/// are what triage needs.
pub(super) fn record(
    store: &Store,
    settings: &Settings,
    digest: &str,
    outcomes: &Outcomes,
) -> Result<()> {
    let history = &settings.history;
    let results = outcomes.own_results();
    let mut job = OwnJob {
        digest,
        is_suite: history.is_job,
        branch: history.branch.as_deref(),
        report: None,
    };
    if let Some(path) = history.junit.as_ref().filter(|_| history.is_job) {
        let xml = junit_of(&results, jiff::Timestamp::now());
        write_whole(path, &xml)?;
        job.report = Some(ReportDigest::of(&xml));
    }
    store.record_run(&job, &results)
}
