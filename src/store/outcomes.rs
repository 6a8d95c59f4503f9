//! Which tests passed and failed in each job, and on what code.

use roaring::RoaringBitmap;
use rusqlite::Connection;
use rusqlite::types::Type;

use super::{Store, rows};
use crate::error::Result;
use crate::formats::{CaseNumbers, Job};

/// How one execution under firmcov ended. A skipped test has none.
#[derive(Clone, Copy, Debug)]
pub(crate) struct TestOutcome<'a> {
    pub test: &'a str,
    /// Tells the invocations of a parameterised test apart; else empty.
    pub invocation: &'a str,
    pub passed: bool,
}

impl Store {
    /// Records executions of the code that `digest` stands for. An invocation that both passed and failed on it,
    /// in this call or in several, is flaky.
    pub fn record_outcomes<'a>(
        &self,
        digest: &str,
        outcomes: impl IntoIterator<Item = TestOutcome<'a>>,
    ) -> Result<()> {
        self.write(|connection| {
            self.forget_old_jobs(connection)?;
            let mut cases = Cases::load(connection, false)?;
            let mut job = Job::default();
            for outcome in outcomes {
                let case = cases.number(connection, outcome.test, outcome.invocation)?;
                if outcome.passed {
                    job.passed.insert(case);
                } else {
                    job.failed.insert(case, None);
                }
            }
            insert_job(connection, job, false, self.now, Some(digest)).map(drop)
        })
    }
}

/// Our own cases, or the imported ones.
pub(super) struct Cases {
    imported: bool,
    pub numbers: CaseNumbers,
}

impl Cases {
    pub fn load(connection: &Connection, imported: bool) -> rusqlite::Result<Self> {
        let mut numbers = CaseNumbers::default();
        rows::<(), ()>(
            connection,
            "SELECT class, name, id FROM cases WHERE imported = ?",
            [imported],
            |row| {
                numbers.insert(row.get(0)?, row.get(1)?, row.get(2)?);
                Ok(())
            },
        )?;
        Ok(Self { imported, numbers })
    }

    /// Adds the case if it is new.
    pub fn number(
        &mut self,
        connection: &Connection,
        class: &str,
        name: &str,
    ) -> rusqlite::Result<u32> {
        if let Some(number) = self.numbers.get(class, name) {
            return Ok(number);
        }
        let mut insert = connection.prepare_cached(
            "INSERT INTO cases (imported, class, name) VALUES (?, ?, ?) RETURNING id",
        )?;
        let number = insert.query_row((self.imported, class, name), |row| row.get(0))?;
        self.numbers
            .insert(class.to_owned(), name.to_owned(), number);
        Ok(number)
    }
}

pub(super) struct StoredJob {
    pub id: i64,
    pub imported: bool,
    pub time: i64,
    pub code: Option<String>,
    pub outcomes: Job,
}

/// Gives the job's id, or none for a job in which nothing ran.
pub(super) fn insert_job(
    connection: &Connection,
    mut job: Job,
    imported: bool,
    time: i64,
    code: Option<&str>,
) -> rusqlite::Result<Option<i64>> {
    if job.is_empty() {
        return Ok(None);
    }
    job.passed.optimize();
    let mut passed = Vec::new();
    job.passed
        .serialize_into(&mut passed)
        .map_err(|cause| rusqlite::Error::ToSqlConversionFailure(cause.into()))?;
    let mut insert = connection
        .prepare_cached("INSERT INTO jobs (imported, time, code, passed) VALUES (?, ?, ?, ?)")?;
    let id = insert.insert((imported, time, code, passed))?;
    let mut insert = connection.prepare_cached("INSERT INTO failures VALUES (?, ?, ?)")?;
    job.failed
        .into_iter()
        .try_for_each(|(case, symptom)| insert.execute((id, case, symptom)).map(drop))?;
    Ok(Some(id))
}

/// The jobs after the time `since`, the oldest first.
pub(super) fn load_jobs(connection: &Connection, since: i64) -> rusqlite::Result<Vec<StoredJob>> {
    let mut failures =
        connection.prepare("SELECT test_case, symptom FROM failures WHERE job = ?")?;
    rows(
        connection,
        "SELECT id, imported, time, code, passed FROM jobs WHERE time > ? ORDER BY id",
        [since],
        |row| {
            let (id, imported, time, code, passed): (_, _, _, _, Vec<u8>) = row.try_into()?;
            let passed = RoaringBitmap::deserialize_from(passed.as_slice()).map_err(|cause| {
                rusqlite::Error::FromSqlConversionFailure(4, Type::Blob, cause.into())
            })?;
            let failed = failures
                .query_map([id], |failure| failure.try_into())?
                .collect::<rusqlite::Result<_>>()?;
            Ok(StoredJob {
                id,
                imported,
                time,
                code,
                outcomes: Job { passed, failed },
            })
        },
    )
}
