//! What a reader must know of a stored run before trusting its figures.

use std::fmt::{self, Display};
use std::path::Path;

use serde::Serialize;

use super::prose::NAMED;
use crate::store::StoredRun;
use crate::text::some_of;

const COMMIT_DIGITS: usize = 12;

#[derive(Clone, Serialize)]
pub(crate) struct RunFacts {
    /// Seconds since 1970.
    time: i64,
    commit: Option<String>,
    /// Whether it judged only changed lines.
    diff: bool,
    pub shard: Option<String>,
    /// `None` if the sources are still those that it measured.
    pub stale: Option<Staleness>,
    /// False for imported coverage, and for what the first release stored.
    has_cases: bool,
}

/// How the sources differ from those that a run measured.
#[derive(Clone, Serialize)]
pub(crate) struct Staleness {
    /// The measured files that are edited or gone. Empty if only other files differ.
    pub changed_files: Vec<String>,
}

impl Display for Staleness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let what = if self.changed_files.is_empty() {
            "tests, build files or new files".into()
        } else {
            some_of(self.changed_files.iter().cloned(), NAMED)
        };
        write!(f, "the sources have changed since the last run ({what})")
    }
}

impl RunFacts {
    pub fn new(run: &StoredRun, stale: Option<Staleness>) -> Self {
        let files = &run.measurement.files;
        Self {
            time: run.context.time,
            commit: run.context.commit.clone(),
            diff: run.context.changed.is_some(),
            shard: run.context.shard.clone(),
            stale,
            has_cases: files.iter().all(|file| file.cases.is_some()),
        }
    }

    /// As in "the run of 2026-03-06 14:30 UTC, at commit b6fabf850437".
    pub fn title(&self) -> String {
        let time = jiff::Timestamp::from_second(self.time).unwrap_or_default();
        let mut title = format!("the run of {}", time.strftime("%Y-%m-%d %H:%M UTC"));
        if let Some(commit) = &self.commit {
            let short = commit.get(..COMMIT_DIGITS).unwrap_or(commit);
            title += &format!(", at commit {short}");
        }
        title
    }

    /// Which run a report is of.
    pub fn introduction(&self, project: &Path) -> String {
        let mut text = format!("From {}, in {}.", self.title(), project.display());
        if self.diff {
            text += " It had --diff; --whole takes the last run that had none.";
        }
        text
    }

    pub fn warnings(&self) -> Vec<String> {
        let mut warnings = Vec::new();
        if let Some(staleness) = &self.stale {
            warnings.push(format!(
                "{staleness}; lines and figures are those of that run, so use `firmcov run` again"
            ));
        }
        if let Some(shard) = &self.shard {
            warnings.push(format!(
                "the last run was only shard {shard}, so other shards may try what is untried \
                 here; `firmcov merge --store DIR` keeps their union"
            ));
        }
        if !self.has_cases {
            let warning = "the last run has no cases, since an earlier release or another tool \
                           measured it; `firmcov run` records them";
            warnings.push(warning.into());
        }
        warnings
    }
}
