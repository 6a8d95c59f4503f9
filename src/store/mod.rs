//! What firmcov remembers of a project, in one SQLite file: runs, test outcomes, and the evidence of flakiness.
//!
//! Each change is one transaction, so a kill leaves the file whole, and several processes may share it.

mod encoding;
mod evidence;
mod import;
mod orders;
mod outcomes;
mod runs;

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use rusqlite::{Connection, ErrorCode, Transaction, TransactionBehavior};

use crate::error::{Error, IoContext, Result};
use crate::files::require_version;
use crate::layout::RESULTS_FOLDER;
pub(crate) use encoding::{decode, encode};
pub(crate) use evidence::*;
pub(crate) use import::*;
pub(crate) use outcomes::TestOutcome;

pub(crate) const DEFAULT_LAPSE_DAYS: u32 = 30;
/// Outcomes outlast their lapse, since a later call may allow more days.
const KEPT_DAYS: u32 = 365;
const SECONDS_A_DAY: i64 = 24 * 60 * 60;
const FILE: &str = "history.sqlite";

/// Step `n` takes a store from version `n` to the next. A released step is never edited.
const MIGRATIONS: [&str; 1] = [include_str!("schema_1.sql")];

/// How long to wait for another process, such as a large import.
const PATIENCE: Duration = Duration::from_secs(600);

pub(crate) struct Store {
    connection: Connection,
    path: PathBuf,
    lapse_days: u32,
    /// Seconds since 1970, when it was opened.
    now: i64,
}

impl Store {
    /// Opens the store in `folder`, and makes both if need be. Evidence older than `lapse_days` doesn't count.
    pub fn open(folder: &Path, lapse_days: u32) -> Result<Self> {
        make_ignored_folder(folder)?;
        let path = folder.join(FILE);
        let connection = Connection::open(&path).in_store(&path)?;
        connection.busy_timeout(PATIENCE).in_store(&path)?;
        connection
            .pragma_update(None, "foreign_keys", true)
            .in_store(&path)?;
        let store = Self {
            connection,
            path,
            lapse_days,
            now: jiff::Timestamp::now().as_second(),
        };
        store.migrate()?;
        Ok(store)
    }

    /// For commands that only read: it leaves no folder behind where there is no store.
    pub fn open_existing(folder: &Path, lapse_days: u32) -> Result<Option<Self>> {
        folder
            .join(FILE)
            .exists()
            .then(|| Self::open(folder, lapse_days))
            .transpose()
    }

    fn migrate(&self) -> Result<()> {
        let version = |connection: &Connection| {
            connection.pragma_query_value(None, "user_version", |row| row.get(0))
        };
        let known = MIGRATIONS.len() as u32;
        let mut found: u32 = self.read(version)?;
        if found < known {
            found = self.write(|connection| {
                // Another process may have got there first.
                let found = version(connection)?;
                for (step, next) in MIGRATIONS.iter().zip(1u32..).skip(found as usize) {
                    connection.execute_batch(step)?;
                    connection.pragma_update(None, "user_version", next)?;
                }
                Ok(found)
            })?;
        }
        require_version(&self.path.display().to_string(), found, known)
    }

    fn lapsed_until(&self) -> i64 {
        self.now - i64::from(self.lapse_days) * SECONDS_A_DAY
    }

    fn forget_old_jobs(&self, connection: &Connection) -> rusqlite::Result<()> {
        let until = self.now - i64::from(self.lapse_days.max(KEPT_DAYS)) * SECONDS_A_DAY;
        connection
            .execute("DELETE FROM jobs WHERE time <= ?", [until])
            .map(drop)
    }

    /// Runs queries on one consistent state.
    fn read<T>(&self, queries: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        let transaction = self.begin(TransactionBehavior::Deferred)?;
        queries(&transaction).in_store(&self.path)
    }

    /// Makes all of the changes or none.
    fn write<T>(&self, changes: impl FnOnce(&Connection) -> rusqlite::Result<T>) -> Result<T> {
        let transaction = self.begin(TransactionBehavior::Immediate)?;
        changes(&transaction)
            .and_then(|done| transaction.commit().map(|()| done))
            .in_store(&self.path)
    }

    fn begin(&self, behavior: TransactionBehavior) -> Result<Transaction<'_>> {
        Transaction::new_unchecked(&self.connection, behavior).in_store(&self.path)
    }
}

fn make_ignored_folder(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).on("make the folder", folder)?;
    // A folder with the user's own files in it must not vanish from git.
    let ours = folder.ends_with(RESULTS_FOLDER)
        || fs::read_dir(folder).on("read", folder)?.next().is_none();
    let ignore = folder.join(".gitignore");
    if ours && !ignore.exists() {
        fs::write(&ignore, "*\n").on("write", &ignore)?;
    }
    Ok(())
}

/// Every row of a query.
fn rows<T, C: FromIterator<T>>(
    connection: &Connection,
    query: &str,
    parameters: impl rusqlite::Params,
    each: impl FnMut(&rusqlite::Row) -> rusqlite::Result<T>,
) -> rusqlite::Result<C> {
    connection
        .prepare(query)?
        .query_map(parameters, each)?
        .collect()
}

/// Names the store in a failure of SQLite, and says what to do.
trait StoreContext<T> {
    fn in_store(self, path: &Path) -> Result<T>;
}

impl<T> StoreContext<T> for rusqlite::Result<T> {
    fn in_store(self, path: &Path) -> Result<T> {
        self.map_err(|cause| {
            let advice = match cause.sqlite_error_code() {
                Some(ErrorCode::DiskFull) => "free some disk space and run again",
                Some(ErrorCode::DatabaseBusy) => "run again when the other firmcov has finished",
                Some(ErrorCode::ReadOnly | ErrorCode::CannotOpen | ErrorCode::PermissionDenied) => {
                    "make it writable, or name another folder with --store"
                }
                _ => "if it is damaged, move it away to start a new history",
            };
            Error::input(format!(
                "cannot use the store {}: {cause}; {advice}",
                path.display()
            ))
        })
    }
}
