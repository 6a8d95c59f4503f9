//! The latest runs, kept whole, and a summary of each run.

use std::collections::BTreeSet;
use std::path::PathBuf;

use rusqlite::{Connection, OptionalExtension};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::database::{Store, rows};
use super::encoding::{decode, encode, encode_measured};
use crate::coverage::{ChangedLines, Measurement, RunSummary};
use crate::error::Result;
use crate::fragility::Policy;
use crate::git::RepositoryPaths;
use crate::project::Library;

/// Of the latest run that judged the whole project.
pub(super) const LATEST: &str = "latest measurement";
const CONTEXT_OF_LATEST: &str = "context of the latest measurement";
/// A run under `--diff` or `--shard`, while no whole run has followed it.
pub(super) const LATER_PART: &str = "latest partial run";
const RUNS_IN_TREND: u32 = 100;

/// What it takes, beside a run's measurement, to report on that run again.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct RunContext {
    /// Seconds since 1970.
    pub time: i64,
    pub commit: Option<String>,
    /// The id of `HEAD`, also where a file differs from it and the run has no `commit`.
    pub head: Option<String>,
    /// Stands for the rules, and for the settings that choose what is measured.
    pub setup: String,
    /// A digest of the project's code and tests as the run began, where it had them at hand.
    pub sources: Option<String>,
    /// What the run was judged by. The first release didn't keep it.
    pub policy: Option<Policy>,
    /// The same without the run's flags: what `firmcov.toml` said at the time.
    pub configured: Option<Policy>,
    /// The real path of the report that its gate on new findings read.
    pub earlier_report: Option<PathBuf>,
    pub changed: Option<ChangedLines>,
    /// As it was typed, such as `0/4`.
    pub shard: Option<String>,
    pub repository: RepositoryPaths,
    /// `None` if another run on the same inputs might measure something else.
    pub basis: Option<Basis>,
    /// `None` unless the run took an earlier measurement whole.
    pub recall: Option<Recall>,
}

/// All that a run adds to a measurement which it takes whole, and so doesn't store again.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Recall {
    pub warnings: Vec<String>,
}

/// What a measurement rests on, so that a later run on the same can take it whole.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Basis {
    /// Of the files, the tools and the settings.
    pub digest: String,
    pub libraries: Vec<Library>,
    /// Those of the build and the tests, to which each run adds its own.
    pub warnings: Vec<String>,
    pub shard_units: BTreeSet<String>,
}

impl RunContext {
    pub fn is_whole(&self) -> bool {
        self.changed.is_none() && self.shard.is_none()
    }

    fn basis_digest(&self) -> Option<&str> {
        self.basis.as_ref().map(|basis| basis.digest.as_str())
    }
}

#[derive(Serialize, Deserialize)]
pub(crate) struct StoredRun<M = Measurement> {
    pub context: RunContext,
    pub measurement: M,
}

impl Store {
    /// The measurement that rests on `digest`, with the code that comments set aside still in it.
    pub fn measurement_on(&self, digest: &str) -> Result<Option<(Measurement, Basis)>> {
        let basis_of = |context: RunContext| context.basis.filter(|it| it.digest == digest);
        let [context, whole] = self.contents([CONTEXT_OF_LATEST, LATEST])?;
        if let Some(basis) = self.decoded(&context)?.and_then(basis_of) {
            return Ok(self.decoded(&whole)?.map(|whole| (whole, basis)));
        }
        let part = self.document::<StoredRun>(LATER_PART)?;
        Ok(part.and_then(|run| Some((run.measurement, basis_of(run.context)?))))
    }

    /// Makes this the last run. Only a whole one becomes the latest measurement and adds its
    /// `summary` to the trend, where a few changed lines would pass for the project.
    pub fn save_run(
        &self,
        measurement: &Measurement,
        mut context: RunContext,
        summary: &Value,
    ) -> Result<()> {
        context.time = self.now;
        if !context.is_whole() {
            let content = encode_measured(&StoredRun {
                context,
                measurement,
            })?;
            return self.write(|connection| put_document(connection, LATER_PART, &content));
        }

        if context.recall.is_some() && self.save_recall(&context, summary)? {
            return Ok(());
        }
        let content = encode_measured(measurement)?;
        let context_content = encode(&context)?;
        self.write(|connection| {
            put_document(connection, LATEST, &content)?;
            put_whole_run(connection, &context, &context_content, summary)
        })
    }

    /// Saves all but the measurement. False if another process has replaced that in the meantime.
    fn save_recall(&self, context: &RunContext, summary: &Value) -> Result<bool> {
        let [stored] = self.contents([CONTEXT_OF_LATEST])?;
        let earlier: RunContext = self.decoded(&stored)?.unwrap_or_default();
        if earlier.basis_digest() != context.basis_digest() {
            return Ok(false);
        }
        let context_content = encode(context)?;
        self.write(|connection| {
            if get_document(connection, CONTEXT_OF_LATEST)? != stored.bytes {
                return Ok(false);
            }
            put_whole_run(connection, context, &context_content, summary)?;
            Ok(true)
        })
    }

    /// The last run of any kind, with the evidence of flakiness as it stands now.
    pub fn last_run(&self) -> Result<Option<StoredRun>> {
        let Some(mut run) = self.document::<StoredRun>(LATER_PART)? else {
            return self.last_whole_run();
        };
        run.measurement.set_ignored_code_aside();
        self.refresh_evidence(&mut run.measurement)?;
        Ok(Some(run))
    }

    /// The same if `is_wanted` holds for it. A whole run that isn't wanted isn't decoded.
    pub fn last_run_if(&self, is_wanted: fn(&RunContext) -> bool) -> Result<Option<StoredRun>> {
        let context = match self.document::<StoredRun>(LATER_PART)? {
            Some(run) => Some(run.context),
            None => self.document(CONTEXT_OF_LATEST)?,
        };
        match context {
            Some(context) if is_wanted(&context) => self.last_run(),
            _ => Ok(None),
        }
    }

    /// The last run that had neither `--diff` nor `--shard`.
    pub fn last_whole_run(&self) -> Result<Option<StoredRun>> {
        let Some(measurement) = self.latest()? else {
            return Ok(None);
        };
        let context = match self.document(CONTEXT_OF_LATEST)? {
            Some(context) => context,
            None => self.context_from_trend()?.unwrap_or_default(),
        };
        Ok(Some(StoredRun {
            context,
            measurement,
        }))
    }

    /// All that the first release kept of a run's context.
    fn context_from_trend(&self) -> Result<Option<RunContext>> {
        let query = "SELECT time, git_commit, setup FROM runs ORDER BY id DESC LIMIT 1";
        self.read(|connection| {
            let found = connection.query_row(query, [], |row| {
                Ok(RunContext {
                    time: row.get(0)?,
                    commit: row.get(1)?,
                    setup: row.get(2)?,
                    ..RunContext::default()
                })
            });
            found.optional()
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
        let [context, whole] = self.contents([CONTEXT_OF_LATEST, LATEST])?;
        let Some(mut measurement) = self.decoded::<Measurement>(&whole)? else {
            return Ok(None);
        };
        let context: RunContext = self.decoded(&context)?.unwrap_or_default();
        if let Some(recall) = &context.recall {
            measurement.reuse_whole(&recall.warnings);
        }
        measurement.set_ignored_code_aside();
        Ok(Some(measurement))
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
        let [content] = self.contents([name])?;
        self.decoded(&content)
    }

    /// As they are at one moment, since another process may replace them.
    fn contents<'n, const N: usize>(&self, names: [&'n str; N]) -> Result<[Content<'n>; N]> {
        self.read(|connection| {
            let mut contents = names.map(|name| Content { name, bytes: None });
            for content in &mut contents {
                content.bytes = get_document(connection, content.name)?;
            }
            Ok(contents)
        })
    }

    fn decoded<T: DeserializeOwned>(&self, content: &Content<'_>) -> Result<Option<T>> {
        let origin = format!("the {} in {}", content.name, self.path.display());
        let bytes = content.bytes.as_ref();
        bytes.map(|bytes| decode(bytes, &origin)).transpose()
    }
}

/// A document that isn't decoded yet.
struct Content<'n> {
    name: &'n str,
    /// `None` if the store has none of that name.
    bytes: Option<Vec<u8>>,
}

/// All of it but its measurement.
fn put_whole_run(
    connection: &Connection,
    context: &RunContext,
    context_content: &[u8],
    summary: &Value,
) -> rusqlite::Result<()> {
    put_document(connection, CONTEXT_OF_LATEST, context_content)?;
    connection.execute("DELETE FROM documents WHERE name = ?", [LATER_PART])?;
    let insert = "INSERT INTO runs (time, git_commit, setup, summary) VALUES (?, ?, ?, ?)";
    let row = (
        context.time,
        &context.commit,
        &context.setup,
        summary.to_string(),
    );
    connection.execute(insert, row)?;
    Ok(())
}

fn get_document(connection: &Connection, name: &str) -> rusqlite::Result<Option<Vec<u8>>> {
    let query = "SELECT content FROM documents WHERE name = ?";
    let content = connection.query_row(query, [name], |row| row.get(0));
    content.optional()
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
