//! Making a warm build equal a cold one.
//!
//! Cargo notices a changed source. It doesn't know what a procedural macro reads, and knows of a
//! build script's files only what the script tells it. So when a file that they may read has
//! changed, these are run again: Cargo takes a source with a new time stamp for changed.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::build_scripts::BuildScript;
use super::messages::Messages;
use crate::error::{IoContext, Result};
use crate::files::{entries_of, remove, write_if_different};
use crate::layout::{CACHE_TAG, walk_inputs};
use crate::os::FileStamp;
use crate::sandbox::Sandbox;

/// Under the target folder, for what firmcov and its wrapper note of the builds.
pub(super) const NOTES: &str = "firmcov";
/// Cargo never removes what earlier versions and features of the dependencies left.
const OLDEST_TARGET_FOLDER: Duration = Duration::from_secs(30 * 24 * 60 * 60);

/// Empties the target folder if it is old, or was built with other `tools`: Cargo doesn't know of
/// the runtime or of the wrappers behind firmcov's.
pub(super) fn prepare_target_folder(target: &Path, tools: &str) -> Result<()> {
    let notes = target.join(NOTES);
    let stamp = notes.join("toolkit");
    let created = fs::metadata(&stamp).and_then(|file| file.modified());
    let is_young = created.is_ok_and(|it| it.elapsed().unwrap_or_default() < OLDEST_TARGET_FOLDER);
    if !is_young || fs::read(&stamp).on("read", &stamp)? != tools.as_bytes() {
        remove(target)?;
    }
    fs::create_dir_all(&notes).on("create", &notes)?;
    write_if_different(&stamp, tools.as_bytes())
}

/// What the builds in one target folder have read and written without Cargo's knowledge.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct BuildHistory {
    /// Of the user's files at the last build, but for the Rust sources, which macros leave to the
    /// compiler.
    version_of_data: u64,
    /// The build scripts in the copy, by their root files.
    scripts: BTreeMap<PathBuf, ScriptHistory>,
    /// The root files of the crates in the copy that may use a procedural macro.
    macro_users: BTreeSet<PathBuf>,
    /// What build scripts wrote among the sources. A fill undoes that.
    written: BTreeMap<PathBuf, FileStamp>,
    /// What the target folder held after the last build. Anything more is a test's.
    built: BTreeSet<PathBuf>,
}

#[derive(Default, Serialize, Deserialize)]
struct ScriptHistory {
    /// Of the user's files that it may read, at the last build.
    version: u64,
    /// Its `OUT_DIR`s.
    out_folders: BTreeSet<PathBuf>,
}

impl BuildHistory {
    /// Marks as changed all that Cargo would wrongly keep, and clears what tests have left.
    pub fn before_build(
        sandbox: &Sandbox,
        target: &Path,
        members_scripts: &[BuildScript],
    ) -> Result<Self> {
        let mut history = Self::load(target)?;
        history.clear_leftovers(target)?;
        history.outdate_scripts(sandbox, members_scripts)?;

        let version_of_data = sandbox.snapshot_version(is_data);
        if version_of_data != history.version_of_data {
            history.macro_users.retain(|file| file.is_file());
            history.macro_users.iter().try_for_each(|it| touch(it))?;
        }
        history.version_of_data = version_of_data;

        // If this build is cut short, what it leaves is no test's.
        history.built.clear();
        history.save(target)?;
        Ok(history)
    }

    fn outdate_scripts(&mut self, sandbox: &Sandbox, members: &[BuildScript]) -> Result<()> {
        for script in members {
            self.scripts.entry(script.root_file.clone()).or_default();
        }
        let mut written = self.written.iter();
        let is_undone = written.any(|(path, old)| stamp_of(path) != Some(*old));
        if is_undone {
            self.written.clear();
        }

        for (root_file, script) in &mut self.scripts {
            let member = members.iter().find(|it| it.root_file == *root_file);
            let folder = member.and_then(|it| it.confined_to.as_deref());
            let version = version_for_script(sandbox, folder);
            if version != script.version || is_undone {
                if root_file.is_file() {
                    touch(root_file)?;
                }
                for folder in std::mem::take(&mut script.out_folders) {
                    remove(&folder)?;
                }
            }
            script.version = version;
        }
        self.scripts.retain(|root_file, _| root_file.is_file());
        Ok(())
    }

    pub fn after_build(
        mut self,
        sandbox: &Sandbox,
        target: &Path,
        messages: &Messages,
        began: SystemTime,
    ) -> Result<()> {
        let has_macros = messages
            .artifacts
            .iter()
            .any(|it| it.target.is_proc_macro());
        for artifact in &messages.artifacts {
            let root_file = artifact.target.src_path.as_std_path();
            if !root_file.starts_with(&sandbox.top) {
                continue;
            }
            if has_macros {
                self.macro_users.insert(root_file.to_owned());
            }
            if artifact.target.is_custom_build() {
                let first_seen = || ScriptHistory {
                    version: version_for_script(sandbox, None),
                    out_folders: BTreeSet::new(),
                };
                let entry = self.scripts.entry(root_file.to_owned());
                let script = entry.or_insert_with(first_seen);
                let runs = messages.build_scripts.iter();
                for run in runs.filter(|run| run.package_id == artifact.package_id) {
                    script.out_folders.insert(run.out_dir.clone().into());
                }
            }
        }

        if !self.scripts.is_empty() {
            self.note_files_written_since(began, &sandbox.top);
        }
        self.built = paths_in(target)?;
        self.save(target)
    }

    fn note_files_written_since(&mut self, began: SystemTime, top: &Path) {
        for entry in walk_inputs(top).flatten() {
            if let Ok(file) = fs::symlink_metadata(entry.path())
                && !file.is_dir()
                && file.modified().is_ok_and(|modified| modified > began)
                && entry.file_name() != "Cargo.lock"
                && entry.path().to_str().is_some()
            {
                let path = entry.path().to_owned();
                self.written.insert(path, FileStamp::of(&file));
            }
        }
    }

    /// What a test's own Cargo has compiled stays, as trybuild's does, since it is slow to make.
    fn clear_leftovers(&self, target: &Path) -> Result<()> {
        let mut leftovers = paths_in(&target.join("tmp"))?;
        if !self.built.is_empty() {
            leftovers.extend(paths_in(target)?.difference(&self.built).cloned());
        }
        for path in leftovers {
            if !holds_a_cache(&path) {
                remove(&path)?;
            }
        }
        Ok(())
    }

    fn load(target: &Path) -> Result<Self> {
        let path = Self::path_in(target);
        if !path.exists() {
            return Ok(Self::default());
        }
        if let Ok(history) = serde_json::from_slice(&fs::read(&path).on("read", &path)?) {
            return Ok(history);
        }

        // Without its history, nothing that was built can be trusted.
        for built in paths_in(target)? {
            if !built.ends_with(NOTES) {
                remove(&built)?;
            }
        }
        Ok(Self::default())
    }

    fn save(&self, target: &Path) -> Result<()> {
        let json = serde_json::to_vec(self).unwrap_or_default();
        write_if_different(&Self::path_in(target), &json)
    }

    fn path_in(target: &Path) -> PathBuf {
        target.join(NOTES).join("history.json")
    }
}

/// A script that is confined to a `folder` reads no Rust source outside it.
fn version_for_script(sandbox: &Sandbox, folder: Option<&Path>) -> u64 {
    sandbox.snapshot_version(|path| match folder {
        Some(folder) => path.starts_with(folder) && is_input(path) || is_data(path),
        None => is_input(path),
    })
}

/// git rewrites its index even when it is only asked.
fn is_input(path: &Path) -> bool {
    !path.ends_with(".git/index")
}

fn is_data(path: &Path) -> bool {
    path.extension() != Some(OsStr::new("rs")) && !path.iter().any(|name| name == ".git")
}

fn touch(path: &Path) -> Result<()> {
    File::open(path)
        .and_then(|file| file.set_modified(SystemTime::now()))
        .on("write", path)
}

fn stamp_of(path: &Path) -> Option<FileStamp> {
    let file = fs::symlink_metadata(path).ok()?;
    Some(FileStamp::of(&file))
}

fn paths_in(folder: &Path) -> Result<BTreeSet<PathBuf>> {
    let names = entries_of(folder)?.into_keys();
    Ok(names.map(|name| folder.join(name)).collect())
}

fn holds_a_cache(path: &Path) -> bool {
    let signs = [CACHE_TAG, ".rustc_info.json", ".fingerprint"];
    let near = walkdir::WalkDir::new(path).max_depth(3);
    let mut entries = near.into_iter().flatten();
    entries.any(|entry| signs.iter().any(|sign| entry.file_name() == *sign))
}
