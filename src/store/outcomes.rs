//! Which tests passed and failed in each job, and on what code.

use std::collections::{BTreeMap, HashMap};

use roaring::RoaringBitmap;
use rusqlite::types::Type;
use rusqlite::{Connection, Row};

use super::{Store, rows};
use crate::error::Result;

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
    pub fn record_outcomes<'a>(&self, digest: &str, outcomes: impl IntoIterator<Item = TestOutcome<'a>>) -> Result<()> {
        self.write(|connection| {
            let mut cases = Cases::load(connection, false)?;
            let mut job = NewJob::default();
            for outcome in outcomes {
                let case = cases.number(connection, outcome.test, outcome.invocation)?;
                if outcome.passed {
                    job.passed.insert(case);
                } else {
                    job.failed.insert(case, None);
                }
            }
            job.insert(connection, false, self.now, Some(digest))
        })
    }
}

/// The numbers of our own cases, or of the imported ones, by class and name.
pub(super) struct Cases {
    imported: bool,
    numbers: HashMap<String, HashMap<String, u32>>,
}

impl Cases {
    pub fn load(connection: &Connection, imported: bool) -> rusqlite::Result<Self> {
        let mut numbers: HashMap<String, HashMap<String, u32>> = HashMap::new();
        rows::<(), ()>(connection, "SELECT class, name, id FROM cases WHERE imported = ?", [imported], |row| {
            numbers.entry(row.get(0)?).or_default().insert(row.get(1)?, row.get(2)?);
            Ok(())
        })?;
        Ok(Self { imported, numbers })
    }

    /// Adds the case if it is new.
    pub fn number(&mut self, connection: &Connection, class: &str, name: &str) -> rusqlite::Result<u32> {
        if let Some(&number) = self.numbers.get(class).and_then(|names| names.get(name)) {
            return Ok(number);
        }
        let mut insert =
            connection.prepare_cached("INSERT INTO cases (imported, class, name) VALUES (?, ?, ?) RETURNING id")?;
        let number = insert.query_row((self.imported, class, name), |row| row.get(0))?;
        self.numbers.entry(class.to_owned()).or_default().insert(name.to_owned(), number);
        Ok(number)
    }
}

/// A case that passed on a retry is in both sets.
#[derive(Default)]
pub(super) struct NewJob {
    pub passed: RoaringBitmap,
    /// With the symptom, where it is kept.
    pub failed: BTreeMap<u32, Option<u32>>,
}

impl NewJob {
    pub fn insert(
        mut self,
        connection: &Connection,
        imported: bool,
        time: i64,
        code: Option<&str>,
    ) -> rusqlite::Result<()> {
        if self.passed.is_empty() && self.failed.is_empty() {
            return Ok(());
        }
        self.passed.optimize();
        let mut passed = Vec::new();
        self.passed
            .serialize_into(&mut passed)
            .map_err(|cause| rusqlite::Error::ToSqlConversionFailure(cause.into()))?;
        let mut insert =
            connection.prepare_cached("INSERT INTO jobs (imported, time, code, passed) VALUES (?, ?, ?, ?)")?;
        let job = insert.insert((imported, time, code, passed))?;
        let mut insert = connection.prepare_cached("INSERT INTO failures VALUES (?, ?, ?)")?;
        self.failed.into_iter().try_for_each(|(case, symptom)| insert.execute((job, case, symptom)).map(drop))
    }
}

pub(super) fn bitmap(row: &Row, column: usize) -> rusqlite::Result<RoaringBitmap> {
    RoaringBitmap::deserialize_from(row.get::<_, Vec<u8>>(column)?.as_slice())
        .map_err(|cause| rusqlite::Error::FromSqlConversionFailure(column, Type::Blob, cause.into()))
}
