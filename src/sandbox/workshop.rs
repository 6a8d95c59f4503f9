//! The folder with one project's snapshot and sandboxes.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use super::copy::Sandbox;
use super::interrupts::stop_if_interrupted;
use super::pruning::{note_use, prune};
use super::repository::fence_in;
use super::snapshot::Snapshot;
use crate::digest::short_digest;
use crate::error::{IoContext, Result};
use crate::files::{entries_of, write_if_different};
use crate::layout::{CACHE_TAG, RESULTS_FOLDER};

const ORIGINAL: &str = "original";
// No sandbox's folder has an underscore in its name.
const SHARED: &str = "_shared";
const SNAPSHOT: &str = "_snapshot";
/// How many sandboxes of earlier runs are kept, beside the original's.
const MOST_OLD_SANDBOXES: usize = 12;

/// All of one project's sandboxes. It holds a lock, so that a second run waits its turn.
pub(crate) struct Workshop {
    folder: PathBuf,
    snapshot: Arc<Snapshot>,
    _lock: File,
}

impl Workshop {
    /// Takes the snapshot. `on_wait` is called once if another run holds the lock.
    pub fn open(project: &Path, on_wait: &dyn Fn()) -> Result<Self> {
        let project = project.canonicalize().on("open", project)?;
        let results = results_folder(&project)?;
        let lock = lock(&results.join("lock"), on_wait)?;

        let folder = results.join("sandboxes");
        fs::create_dir_all(&folder).on("create", &folder)?;
        let folder = folder.canonicalize().on("open", &folder)?;
        let signature = b"Signature: 8a477f597d28d172789f06886806bc55\n";
        write_if_different(&folder.join(CACHE_TAG), signature)?;
        fence_in(&folder)?;
        prune(variant_folders(&folder)?, MOST_OLD_SANDBOXES)?;

        Ok(Self {
            snapshot: Arc::new(Snapshot::take(&project, &folder.join(SNAPSHOT))?),
            folder,
            _lock: lock,
        })
    }

    /// The project's top folder as it was when the workshop opened. All of a run reads from here,
    /// and nothing may write here.
    pub fn snapshot(&self) -> &Path {
        &self.snapshot.root
    }

    /// Holds the snapshot, and around it what the build needs from outside the project.
    pub fn snapshot_top(&self) -> &Path {
        &self.snapshot.top
    }

    /// The folder for what all sandboxes share.
    pub fn shared(&self) -> Result<PathBuf> {
        let folder = self.folder.join(SHARED);
        fs::create_dir_all(&folder).on("create", &folder)?;
        Ok(folder)
    }

    /// The sandbox that every run builds, and whose compiled dependencies the others take.
    pub fn original(&self) -> Result<Sandbox> {
        let mut sandbox = self.sandbox(ORIGINAL)?;
        sandbox.is_original = true;
        Ok(sandbox)
    }

    /// The sandbox of that name (any text), at the same path in every run. Fill it before use.
    pub fn sandbox(&self, name: &str) -> Result<Sandbox> {
        let folder = self.folder.join(folder_name(name));
        let sandbox = Sandbox::create(&folder, self.folder.join(SHARED), &self.snapshot)?;
        note_use(&folder)?;
        Ok(sandbox)
    }
}

/// Creates the one folder of a project that firmcov writes to, which ignores itself in git.
fn results_folder(project: &Path) -> Result<PathBuf> {
    let folder = project.join(RESULTS_FOLDER);
    fs::create_dir_all(&folder).on("create", &folder)?;
    write_if_different(&folder.join(".gitignore"), b"*\n")?;
    Ok(folder)
}

fn lock(path: &Path, on_wait: &dyn Fn()) -> Result<File> {
    let file = File::options()
        .create(true)
        .append(true)
        .open(path)
        .on("create", path)?;

    let mut has_told = false;
    loop {
        match file.try_lock() {
            Ok(()) => return Ok(file),
            Err(TryLockError::Error(cause)) => return Err(cause).on("lock", path),
            Err(TryLockError::WouldBlock) => {}
        }
        if !has_told {
            on_wait();
            has_told = true;
        }
        stop_if_interrupted()?;
        thread::sleep(Duration::from_millis(50));
    }
}

/// Only what looks like a sandbox, since `sandboxes` may be a link to a folder that holds more.
fn variant_folders(sandboxes: &Path) -> Result<Vec<PathBuf>> {
    let mut folders = Vec::new();
    for name in entries_of(sandboxes)?.keys() {
        let folder = sandboxes.join(name);
        if name != ORIGINAL && folder.join("copy").is_dir() && folder.join("scratch").is_dir() {
            folders.push(folder);
        }
    }
    Ok(folders)
}

/// A plain name stays as it is. Any other is cut down to plain characters, and gets a digest.
fn folder_name(name: &str) -> String {
    let plain: String = name
        .chars()
        .filter(|letter| matches!(letter, 'a'..='z' | '0'..='9' | '-'))
        .take(40)
        .collect();
    if plain == name && !name.is_empty() {
        return plain;
    }
    format!("{plain}.{}", short_digest(name.as_bytes()))
}
