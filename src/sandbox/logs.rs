//! Reading what a child wrote.

use std::env;
use std::fs;
use std::io::Write;
use std::path::Path;

use crate::error::{Error, IoContext, Result};
use crate::os;

/// With less room than this, a build or test that failed is not to blame.
const LEAST_ROOM: u64 = 1 << 20;
/// A build that fills the disk frees no more than this as it gives up.
const MOST_FREED: u64 = 1 << 30;
/// A quota that still takes this much wasn't reached.
const QUOTA_TRIAL_BYTES: usize = 32 << 20;

/// The text of a file that a [`super::Process`] wrote, in any encoding.
pub(crate) fn read_log(path: &Path) -> Result<String> {
    let bytes = fs::read(path).on("read", path)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

pub(crate) fn last_lines(text: &str, count: usize) -> &str {
    let text = text.trim_end();
    match text.rmatch_indices('\n').nth(count.saturating_sub(1)) {
        Some((line_break, _)) => &text[line_break + 1..],
        None => text,
    }
}

/// Tells a full disk from a fault of the project's, after a child that worked in `folder` has
/// failed. `log` is a build tool's. It may quote the user's own text, so the disk must bear it out.
pub(crate) fn stop_if_disk_is_full(folder: &Path, log: &str) -> Result<()> {
    if has_less_room(folder, LEAST_ROOM) {
        return Err(no_room(folder));
    }
    if log.contains("Disk quota exceeded") && !takes_a_large_file(folder) {
        return Err(no_room(folder));
    }
    if log.contains("No space left on device") {
        for place in [folder, &env::temp_dir()] {
            if has_less_room(place, MOST_FREED) {
                return Err(no_room(place));
            }
        }
    }
    Ok(())
}

fn has_less_room(folder: &Path, bytes: u64) -> bool {
    os::free_room(folder).is_some_and(|room| room < bytes)
}

fn takes_a_large_file(folder: &Path) -> bool {
    tempfile::tempfile_in(folder)
        .and_then(|mut file| file.write_all(&vec![1; QUOTA_TRIAL_BYTES]))
        .is_ok()
}

fn no_room(folder: &Path) -> Error {
    Error::input(format!(
        "no space left on the disk of {}; free some disk space and run again",
        folder.display()
    ))
}
