//! A run of our own, as one job of the history.

use super::database::Store;
use super::invocations::{InvocationTable, Origin};
use super::outcomes::{JobKind, insert_job};
use super::symptoms::SymptomTable;
use crate::error::Result;
use crate::formats::{Job, JobFailure, OwnResult, ReportDigest};

/// The circumstances of a run.
#[derive(Default)]
pub(crate) struct OwnJob<'a> {
    /// Of the sources.
    pub digest: &'a str,
    /// It ran the user's suite, or a shard of it. Any other run is only evidence.
    pub is_suite: bool,
    pub branch: Option<&'a str>,
    /// Of the JUnit XML that it wrote, so that an import of that doesn't count it twice.
    pub report: Option<ReportDigest>,
}

impl Store {
    pub fn record_run(&self, run: &OwnJob, results: &[OwnResult]) -> Result<()> {
        self.write(|connection| {
            self.forget_old_jobs(connection)?;
            let mut invocations = InvocationTable::load(connection, Origin::Firmcov)?;
            let mut symptoms = SymptomTable::load(connection)?;

            let mut job = Job {
                time: Some(self.now),
                code: Some(run.digest.to_owned()),
                ..Job::default()
            };
            let mut fewest_passes = None;
            for result in results.iter().filter(|result| !result.is_reused) {
                if result.passes == 0 && result.failures.is_empty() {
                    continue;
                }
                let id = invocations.get_or_add(connection, result.test, result.invocation)?;
                job.seconds += result.mean_seconds();
                if result.passes > 0 {
                    job.passed.insert(id);
                }
                let Some(symptom) = result.symptom() else {
                    fewest_passes = Some(result.passes.min(fewest_passes.unwrap_or(u32::MAX)));
                    continue;
                };
                let failure = JobFailure {
                    symptom: Some(symptoms.get_or_add(connection, &symptom)?),
                    message: symptom.example,
                    tries: result.failures.len() as u32,
                    passes: result.passes,
                    seconds: result.failures.iter().map(|it| it.seconds).sum(),
                };
                job.failed.insert(id, failure);
            }
            if job.is_empty() {
                return Ok(());
            }
            job.repeats = fewest_passes.map_or(0, |passes| passes - 1);

            let kind = JobKind {
                origin: Origin::Firmcov,
                is_suite: run.is_suite,
                branch: run.branch.map(String::from),
            };
            let id = insert_job(connection, job, &kind, self.now)?;
            if let Some(report) = run.report {
                let insert = "INSERT OR IGNORE INTO imported_files VALUES (?, '', ?)";
                connection.execute(insert, (report.0, id.0))?;
            }
            Ok(())
        })
    }
}
