//! Which tests passed and failed in each job, and on what code.

use std::collections::BTreeMap;

use rusqlite::Connection;
use rusqlite::types::Type;

use super::database::{Store, rows};
use super::invocations::{InvocationTable, JobId, Origin};
use crate::error::Result;
use crate::formats::{InvocationId, InvocationSet, Job, SymptomId};

/// How one execution under firmcov ended. A skipped test has none.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TestOutcome<'a> {
    pub test: &'a str,
    /// Tells the invocations of a parameterised test apart; else empty.
    pub invocation: &'a str,
    pub passed: bool,
}

pub(super) struct StoredJob {
    pub id: JobId,
    pub origin: Origin,
    /// Seconds since 1970.
    pub time: i64,
    /// The commit, or the digest of the sources, where it is known.
    pub code: Option<String>,
    pub outcomes: Job,
}

impl Store {
    /// Records executions of the code that `digest` stands for. An invocation that both passed and
    /// failed on it, in this call or in several, is flaky.
    pub fn record_outcomes<'a>(
        &self,
        digest: &str,
        outcomes: impl IntoIterator<Item = TestOutcome<'a>>,
    ) -> Result<()> {
        self.write(|connection| {
            self.forget_old_jobs(connection)?;

            let mut invocations = InvocationTable::load(connection, Origin::Firmcov)?;
            let mut job = Job::default();
            for outcome in outcomes {
                let id = invocations.get_or_add(connection, outcome.test, outcome.invocation)?;
                if outcome.passed {
                    job.passed.insert(id);
                } else {
                    job.failed.insert(id, None);
                }
            }

            if !job.is_empty() {
                insert_job(connection, job, Origin::Firmcov, self.now, Some(digest))?;
            }
            Ok(())
        })
    }
}

pub(super) fn insert_job(
    connection: &Connection,
    job: Job,
    origin: Origin,
    time: i64,
    code: Option<&str>,
) -> rusqlite::Result<JobId> {
    let passed = job
        .passed
        .into_bytes()
        .map_err(|cause| rusqlite::Error::ToSqlConversionFailure(cause.into()))?;
    let id = connection
        .prepare_cached("INSERT INTO jobs (imported, time, code, passed) VALUES (?, ?, ?, ?)")?
        .insert((origin.is_imported(), time, code, passed))?;

    let mut insert = connection.prepare_cached("INSERT INTO failures VALUES (?, ?, ?)")?;
    for (invocation, symptom) in job.failed {
        insert.execute((id, invocation.0, symptom.map(|symptom| symptom.0)))?;
    }
    Ok(JobId(id))
}

/// The jobs after the time `since`, the oldest first.
pub(super) fn load_jobs(connection: &Connection, since: i64) -> rusqlite::Result<Vec<StoredJob>> {
    let query = "SELECT id, imported, time, code, passed FROM jobs WHERE time > ? ORDER BY id";
    rows(connection, query, [since], |row| {
        let id = JobId(row.get(0)?);
        let passed: Vec<u8> = row.get(4)?;
        let passed = InvocationSet::from_bytes(&passed).map_err(|cause| {
            rusqlite::Error::FromSqlConversionFailure(4, Type::Blob, cause.into())
        })?;
        let failed = load_failures(connection, id)?;
        Ok(StoredJob {
            id,
            origin: Origin::of_column(row.get(1)?),
            time: row.get(2)?,
            code: row.get(3)?,
            outcomes: Job { passed, failed },
        })
    })
}

fn load_failures(
    connection: &Connection,
    job: JobId,
) -> rusqlite::Result<BTreeMap<InvocationId, Option<SymptomId>>> {
    let mut query =
        connection.prepare_cached("SELECT test_case, symptom FROM failures WHERE job = ?")?;
    let mut found = query.query([job.0])?;

    let mut failures = BTreeMap::new();
    while let Some(row) = found.next()? {
        let symptom: Option<u32> = row.get(1)?;
        failures.insert(InvocationId(row.get(0)?), symptom.map(SymptomId));
    }
    Ok(failures)
}
