//! Removing folders that no run has used for a while, so that they don't pile up.

use std::cmp::Reverse;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use super::mirror::remove_by_force;
use crate::error::{IoContext, Result};

const LONGEST_UNUSED: Duration = Duration::from_secs(14 * 24 * 60 * 60);

/// Tells [`prune`] that `folder` is in use.
pub(crate) fn note_use(folder: &Path) -> Result<()> {
    File::open(folder)
        .and_then(|opened| opened.set_modified(SystemTime::now()))
        .on("write", folder)
}

/// Keeps the `most` folders that were used last, unless even that was two weeks ago.
pub(crate) fn prune(mut folders: Vec<PathBuf>, most: usize) -> Result<()> {
    folders.sort_by_cached_key(|folder| Reverse(last_use(folder)));
    for (rank, folder) in folders.iter().enumerate() {
        let unused_for = last_use(folder).elapsed().unwrap_or_default();
        if rank >= most || unused_for > LONGEST_UNUSED {
            remove_by_force(folder)?;
        }
    }
    Ok(())
}

fn last_use(folder: &Path) -> SystemTime {
    fs::metadata(folder)
        .and_then(|found| found.modified())
        .unwrap_or(SystemTime::UNIX_EPOCH)
}
