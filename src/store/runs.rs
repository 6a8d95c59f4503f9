//! The latest measurement, kept whole, and a summary of each run.

use rusqlite::{Connection, OptionalExtension};
use serde::de::DeserializeOwned;
use serde_json::Value;

use super::database::{Store, rows};
use super::encoding::{decode, encode};
use crate::coverage::{Measurement, RunSummary};
use crate::error::Result;

const LATEST: &str = "latest measurement";
const RUNS_IN_TREND: u32 = 100;

impl Store {
    /// Makes `measurement` the latest, and adds `summary` to the trend of its `setup`.
    pub fn save_run(
        &self,
        measurement: &Measurement,
        commit: Option<&str>,
        setup: &str,
        summary: &Value,
    ) -> Result<()> {
        let content = encode(measurement)?;
        self.write(|connection| {
            put_document(connection, LATEST, &content)?;
            let insert = "INSERT INTO runs (time, git_commit, setup, summary) VALUES (?, ?, ?, ?)";
            connection.execute(insert, (self.now, commit, setup, summary.to_string()))?;
            Ok(())
        })
    }

    /// The latest measurement, with the evidence of flakiness as it stands now.
    pub fn latest(&self) -> Result<Option<Measurement>> {
        let Some(mut measurement) = self.latest_as_saved()? else {
            return Ok(None);
        };
        self.refresh_evidence(&mut measurement)?;
        Ok(Some(measurement))
    }

    pub fn latest_as_saved(&self) -> Result<Option<Measurement>> {
        self.document(LATEST)
    }

    /// The latest runs of this `setup`, the oldest first.
    pub fn trend(&self, setup: &str) -> Result<Vec<RunSummary>> {
        let query = "SELECT time, git_commit, summary
                     FROM (SELECT * FROM runs WHERE setup = ? ORDER BY id DESC LIMIT ?)
                     ORDER BY id";
        self.read(|connection| {
            rows(connection, query, (setup, RUNS_IN_TREND), |row| {
                let summary = serde_json::from_str(&row.get::<_, String>(2)?).map_err(|cause| {
                    rusqlite::Error::FromSqlConversionFailure(
                        2,
                        rusqlite::types::Type::Text,
                        cause.into(),
                    )
                })?;
                Ok(RunSummary {
                    time: row.get(0)?,
                    commit: row.get(1)?,
                    summary,
                })
            })
        })
    }

    pub(super) fn document<T: DeserializeOwned>(&self, name: &str) -> Result<Option<T>> {
        let content: Option<Vec<u8>> = self.read(|connection| {
            connection
                .query_row(
                    "SELECT content FROM documents WHERE name = ?",
                    [name],
                    |row| row.get(0),
                )
                .optional()
        })?;
        content
            .map(|content| decode(&content, &format!("the {name} in {}", self.path.display())))
            .transpose()
    }
}

pub(super) fn put_document(
    connection: &Connection,
    name: &str,
    content: &[u8],
) -> rusqlite::Result<()> {
    let insert = "INSERT OR REPLACE INTO documents VALUES (?, ?)";
    connection.execute(insert, (name, content))?;
    Ok(())
}
