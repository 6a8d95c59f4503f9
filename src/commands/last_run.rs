//! Finds the last run of a project in its store, from any of the project's folders.

use std::path::{Path, PathBuf};

use super::run::paths_of;
use super::staleness::staleness;
use crate::error::{Error, IoContext, Result};
use crate::files::relative;
use crate::fragility::Policy;
use crate::layout::{RESULTS_FOLDER, holds_manifest};
use crate::report::last_run::RunFacts;
use crate::settings::Settings;
use crate::store::{Store, StoredRun};

/// Which run is meant, and where it is kept.
#[derive(Clone, Copy)]
pub(crate) struct RunSought<'a> {
    pub store: Option<&'a Path>,
    pub lapse_days: Option<u32>,
    /// Pass over a later run under `--diff` or `--shard`.
    pub is_whole: bool,
}

pub(crate) struct LastRun {
    /// The project's folder, without links.
    pub root: PathBuf,
    pub facts: RunFacts,
    pub(super) run: StoredRun,
    pub(super) store: Store,
    /// What `firmcov.toml` says now.
    configured: Policy,
}

impl LastRun {
    /// The run of the project that `folder` lies in.
    pub fn find(folder: &Path, sought: RunSought) -> Result<Self> {
        Self::look_for(folder, sought)?.ok_or_else(|| no_run(folder, sought))
    }

    pub(super) fn look_for(folder: &Path, sought: RunSought) -> Result<Option<Self>> {
        if !folder.is_dir() {
            return Err(Error::input(format!(
                "{} is no folder; name the project's folder, or one inside it",
                folder.display()
            )));
        }
        let start = folder.canonicalize().on("find", folder)?;
        for above in start.ancestors() {
            if above != start && !holds_manifest(above) && !above.join(RESULTS_FOLDER).is_dir() {
                continue;
            }
            let settings = Settings::of(above)?;
            let own_store = settings.store_folder(above);
            let lapse_days = sought.lapse_days.unwrap_or(settings.lapse_days);
            let Some(store) = Store::open_existing(sought.store.unwrap_or(&own_store), lapse_days)?
            else {
                continue;
            };
            let run = if sought.is_whole {
                store.last_whole_run()?
            } else {
                store.last_run()?
            };
            let Some(run) = run else {
                continue;
            };

            let lies_in_project = sought.store.is_none() && settings.store.is_none();
            let root = if lies_in_project {
                above
            } else {
                root_of(&run, above)
            };
            if !has_measured(&run, root, &start) {
                return Ok(None);
            }
            // A job that only merges shards has a store, and no sources to compare it with.
            let can_compare = lies_in_project || files_held(&run, root) > 0;
            let stale = can_compare.then(|| staleness(root, &run)).flatten();
            return Ok(Some(Self {
                facts: RunFacts::new(&run, stale),
                configured: Settings::of(root)?.policy,
                root: root.to_owned(),
                run,
                store,
            }));
        }
        Ok(None)
    }

    /// What the run was judged by, unless `firmcov.toml` has since been given other gates.
    pub fn policy(&self) -> Policy {
        let context = &self.run.context;
        let Some(mut policy) = context.policy.clone() else {
            return self.configured.clone();
        };
        if self.is_configured_anew() {
            return self.configured.clone();
        }
        if let Some(known) = &mut policy.known_cases {
            known.file.clone_from(&context.earlier_report);
        }
        policy
    }

    /// The report that the gate on new findings goes by.
    pub fn earlier_report(&self) -> Option<PathBuf> {
        let policy = self.policy();
        let read_by_run = policy.known_cases.and_then(|known| known.file);
        policy.gates.no_new_findings.or(read_by_run)
    }

    pub(super) fn is_configured_anew(&self) -> bool {
        let then = self.run.context.configured.as_ref();
        then.is_some_and(|then| *then != self.configured)
    }
}

/// A store that lies elsewhere doesn't tell whose it is. This is the nearest folder, from `start`
/// upward, that holds the most of the run's files.
fn root_of<'p>(run: &StoredRun, start: &'p Path) -> &'p Path {
    let mut root = start;
    let mut most = 0;
    for folder in start.ancestors() {
        let held = files_held(run, folder);
        if held > most {
            root = folder;
            most = held;
        }
    }
    root
}

/// How many of the run's files lie in `folder`.
fn files_held(run: &StoredRun, folder: &Path) -> usize {
    let paths = paths_of(&run.measurement);
    paths.iter().filter(|it| folder.join(it).is_file()).count()
}

/// False if `folder` belongs to a project of its own that merely lies below `root`.
fn has_measured(run: &StoredRun, root: &Path, folder: &Path) -> bool {
    let mut below_root = folder.ancestors().take_while(|&above| above != root);
    let Some(project) = below_root.find(|above| holds_manifest(above)) else {
        return true;
    };
    let member = relative(root, project).unwrap_or_default();
    let paths = paths_of(&run.measurement);
    paths
        .iter()
        .any(|path| Path::new(path).starts_with(&member))
}

pub(super) fn no_run(folder: &Path, sought: RunSought) -> Error {
    let folder = folder.canonicalize().unwrap_or_else(|_| folder.to_owned());
    let place = match sought.store {
        Some(store) => format!("in {}", store.display()),
        None => format!("for {}", folder.display()),
    };
    Error::input(if sought.is_whole {
        format!(
            "no run of the whole project is stored {place}; first use `firmcov run` without \
             --diff or --shard"
        )
    } else {
        format!("no run is stored {place}; first use `firmcov run`, with the same --store if any")
    })
}
