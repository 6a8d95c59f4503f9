//! Makes a warm build equal to a cold one.
//!
//! Maven leaves the output of deleted files in place, and may not compile a class whose inlined
//! constant has changed. Gradle's tasks that copy files do the like. So a sandbox keeps its build
//! output only while the build's inputs stay the same, but for edits within Java files, and then
//! without what tests have added.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::description::Description;
use super::outside_inputs::OutsideInputs;
use super::places::top_of;
use crate::digest::short_digest;
use crate::error::{IoContext, Result};
use crate::files::{remove, write_whole};
use crate::layout::{holds_manifest, is_left_out};
use crate::os::FileStamp;
use crate::sandbox::{FileStates, Sandbox, stamp_of};

/// What a sandbox's last build was given, and what it left.
#[derive(Default, Serialize, Deserialize)]
pub(super) struct LastBuild {
    /// A digest of the build's arguments and tools. Empty unless the build succeeded.
    settings: String,
    pub inputs: FileStates,
    /// The inputs afterwards, since a build may write among the sources.
    inputs_after: FileStates,
    pub output_folders: BTreeSet<PathBuf>,
    /// All that lies in those folders. Only files have a stamp.
    outputs: BTreeMap<PathBuf, Option<FileStamp>>,
    /// The jars from outside the sandbox. That of a snapshot version may be replaced.
    libraries: BTreeMap<PathBuf, Option<FileStamp>>,
    /// The sources that were compiled, which a build with nothing to do may not list again.
    pub compiled: BTreeSet<String>,
    /// `None` if the tool has to be asked again.
    #[serde(default)]
    pub known: Option<KnownBuild>,
}

/// What the tool said of a build up to the tests, and how to tell whether it would say so again.
#[derive(Serialize, Deserialize)]
pub(super) struct KnownBuild {
    pub description: Description,
    pub outside_inputs: OutsideInputs,
    /// firmcov has compiled since, so the tool's own notes on its output are out of date.
    pub is_replayed: bool,
}

impl LastBuild {
    /// Without a record that can be read, no output is trusted.
    pub fn load(sandbox: &Sandbox) -> Self {
        let Ok(bytes) = fs::read(record_file(sandbox)) else {
            return Self::default();
        };
        rmp_serde::from_slice(&bytes).unwrap_or_default()
    }

    /// Notes a build that has begun or has failed, whose output is only to be removed.
    pub fn save_unfinished(sandbox: &Sandbox, output_folders: BTreeSet<PathBuf>) -> Result<()> {
        let build = Self {
            output_folders,
            ..Self::default()
        };
        build.save(sandbox)
    }

    /// Notes a build that has succeeded on `inputs`.
    pub fn save_finished(
        sandbox: &Sandbox,
        settings: &str,
        inputs: FileStates,
        description: &Description,
        known: Option<KnownBuild>,
    ) -> Result<()> {
        let top = top_of(sandbox);
        let mut build = Self {
            settings: settings.to_owned(),
            inputs_after: FileStates::read(top, &inputs)?,
            inputs,
            output_folders: description.output_folders.clone(),
            compiled: description.compiled.clone(),
            known,
            ..Self::default()
        };
        build.outputs = build.list_outputs(top);
        for launch in &description.launches {
            for library in launch.libraries().filter(|path| !path.starts_with(top)) {
                build.libraries.insert(library.clone(), stamp_of(library));
            }
        }

        build.back_up_written_files(sandbox)?;
        build.save(sandbox)
    }

    fn save(&self, sandbox: &Sandbox) -> Result<()> {
        match rmp_serde::to_vec(self) {
            Ok(bytes) => write_whole(&record_file(sandbox), bytes),
            // A file's name isn't Unicode. Without a record, each build starts afresh.
            Err(_) => remove(&record_file(sandbox)),
        }
    }

    /// The Java files that have been edited since. `None` if anything else has changed, or if one
    /// has been added or removed.
    pub fn edited_sources(&self, settings: &str, inputs: &FileStates) -> Option<BTreeSet<PathBuf>> {
        if self.settings != settings || self.has_changed_library() {
            return None;
        }
        let mut edited = BTreeSet::new();
        for path in inputs.differences(&self.inputs) {
            let is_written_by_build =
                inputs.holds(path) && inputs.agree_on(&self.inputs_after, path);
            if is_written_by_build {
                continue;
            }
            let is_source = path.extension().is_some_and(|ending| ending == "java");
            if !is_source || !inputs.holds(path) || !self.inputs.holds(path) {
                return None;
            }
            edited.insert(path.clone());
        }
        Some(edited)
    }

    /// Whether the build has left a file that is named like one of `sources`, as it does if they
    /// are resources too.
    pub fn may_have_copied(&self, sources: &BTreeSet<PathBuf>) -> bool {
        let names: BTreeSet<_> = sources.iter().map(|path| path.file_name()).collect();
        let mut left = self.outputs.keys().chain(self.written_files());
        left.any(|path| names.contains(&path.file_name()))
    }

    pub fn has_changed_library(&self) -> bool {
        let mut libraries = self.libraries.iter();
        libraries.any(|(path, stamp)| stamp_of(path) != *stamp)
    }

    /// Brings back the state right after the build. False if a test has changed or removed a file
    /// of the output, so that it can't be done.
    pub fn restore(&self, sandbox: &Sandbox, inputs: &FileStates) -> Result<bool> {
        let present = self.list_outputs(top_of(sandbox));
        for (path, stamp) in &self.outputs {
            match present.get(path) {
                Some(present_stamp) if present_stamp == stamp => {}
                _ => return Ok(false),
            }
        }
        for path in present.keys().rev() {
            if !self.outputs.contains_key(path) {
                remove(path)?;
            }
        }

        for path in self.written_files() {
            if inputs.agree_on(&self.inputs_after, path) {
                continue;
            }
            let backup = backup_of(sandbox, path);
            if !backup.is_file() || !inputs.agree_on(&self.inputs, path) {
                return Ok(false);
            }
            remove(path)?;
            if let Some(folder) = path.parent() {
                fs::create_dir_all(folder).on("create", folder)?;
            }
            fs::copy(backup, path).on("write", path)?;
        }
        Ok(true)
    }

    /// What the build has written among the sources. Filling the sandbox undoes that.
    fn written_files(&self) -> impl Iterator<Item = &PathBuf> {
        let paths = self.inputs_after.paths();
        paths.filter(|path| !self.inputs.agree_on(&self.inputs_after, path))
    }

    fn back_up_written_files(&self, sandbox: &Sandbox) -> Result<()> {
        let folder = backup_folder(sandbox);
        remove(&folder)?;
        fs::create_dir_all(&folder).on("create", &folder)?;
        for path in self.written_files().filter(|path| !path.is_symlink()) {
            fs::copy(path, backup_of(sandbox, path)).on("read", path)?;
        }
        Ok(())
    }

    /// A folder with an unusual name isn't listed: its files count as written among the sources.
    fn list_outputs(&self, top: &Path) -> BTreeMap<PathBuf, Option<FileStamp>> {
        let mut outputs = BTreeMap::new();
        for folder in &self.output_folders {
            if !is_known_as_output(folder) || !is_safe_to_remove(top, folder) {
                continue;
            }
            for entry in WalkDir::new(folder).into_iter().flatten() {
                let stamp = stamp_of(entry.path()).filter(|_| !entry.file_type().is_dir());
                outputs.insert(entry.into_path(), stamp);
            }
        }
        outputs
    }
}

/// Does what `mvn clean` does. A folder that holds one of `source_folders` stays.
pub(super) fn remove_outputs(
    sandbox: &Sandbox,
    output_folders: &BTreeSet<PathBuf>,
    source_folders: &[PathBuf],
) -> Result<()> {
    for folder in output_folders {
        let holds_sources = !is_known_as_output(folder)
            && source_folders.iter().any(|path| path.starts_with(folder));
        if !holds_sources && is_safe_to_remove(top_of(sandbox), folder) {
            remove(folder)?;
        }
    }
    Ok(())
}

fn is_known_as_output(folder: &Path) -> bool {
    match (folder.parent(), folder.file_name()) {
        (Some(parent), Some(name)) => is_left_out(parent, name),
        _ => false,
    }
}

/// A build file may name any folder for its output, and a link may lead out of the sandbox.
fn is_safe_to_remove(top: &Path, folder: &Path) -> bool {
    let Ok(real) = folder.canonicalize() else {
        return false;
    };
    real.starts_with(top) && real != top && !holds_manifest(&real)
}

fn record_file(sandbox: &Sandbox) -> PathBuf {
    sandbox.scratch.join("last-build")
}

fn backup_folder(sandbox: &Sandbox) -> PathBuf {
    sandbox.scratch.join("written")
}

fn backup_of(sandbox: &Sandbox, path: &Path) -> PathBuf {
    backup_folder(sandbox).join(short_digest(path.as_os_str().as_encoded_bytes()))
}
