//! The `Cargo.lock` of a project that has none.
//!
//! Cargo writes one in the sandbox, and each fill removes it. It is kept aside for as long as the
//! manifests stay the same, so that all sandboxes build the same versions, and need no network.

use std::fs::{self, File};
use std::path::{Path, PathBuf};

use super::workspace::Workspace;
use crate::error::{IoContext, Result};
use crate::files::{remove, write_whole};
use crate::project::surroundings::Library;
use crate::sandbox::Sandbox;

const NAME: &str = "Cargo.lock";

pub(super) struct GeneratedLockFile {
    in_sandbox: PathBuf,
    /// In a folder of its own. Its name stands for the manifests.
    kept: PathBuf,
}

impl GeneratedLockFile {
    /// `None` if the user has a lock file.
    pub fn of(workspace: &Workspace, sandbox: &Sandbox) -> Option<Self> {
        if workspace.root_in_snapshot(sandbox).join(NAME).exists() {
            return None;
        }
        let version = sandbox.snapshot_version(bears_on_versions);
        Some(Self {
            in_sandbox: workspace.root_in(sandbox).join(NAME),
            kept: sandbox.shared.join(format!("cargo-lock/{version:x}")),
        })
    }

    pub fn put_back(&self) -> Result<()> {
        if !self.kept.is_file() || self.in_sandbox.exists() {
            return Ok(());
        }
        fs::copy(&self.kept, &self.in_sandbox).on("write", &self.in_sandbox)?;
        copy_time_stamp(&self.kept, &self.in_sandbox)
    }

    /// `None` if it pins nothing from outside the project.
    pub fn as_library(&self) -> Result<Option<Library>> {
        if !self.kept.is_file() {
            return Ok(None);
        }
        let text = fs::read_to_string(&self.kept).on("read", &self.kept)?;
        if !text.contains("\nsource = ") {
            return Ok(None);
        }
        Library::changeable("the versions that Cargo has chosen", &self.kept).map(Some)
    }

    /// Only one sandbox may do this.
    pub fn keep(&self) -> Result<()> {
        if self.kept.is_file() || !self.in_sandbox.is_file() {
            return Ok(());
        }
        let content = fs::read(&self.in_sandbox).on("read", &self.in_sandbox)?;
        if let Some(folder) = self.kept.parent() {
            remove(folder)?;
        }
        write_whole(&self.kept, content)?;
        copy_time_stamp(&self.in_sandbox, &self.kept)
    }
}

/// A build script that watches its whole package would take another time stamp for a change.
fn copy_time_stamp(from: &Path, to: &Path) -> Result<()> {
    let modified = fs::metadata(from).and_then(|file| file.modified());
    let modified = modified.on("read", from)?;
    File::open(to)
        .and_then(|file| file.set_modified(modified))
        .on("write", to)
}

fn bears_on_versions(path: &Path) -> bool {
    path.ends_with("Cargo.toml") || path.parent().is_some_and(|it| it.ends_with(".cargo"))
}
