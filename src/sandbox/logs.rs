//! Reading what a child wrote.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;

use crate::error::{Error, IoContext, Result};

/// Of a longer log, only the end is read.
const LONGEST_LOG: u64 = 16 << 20;
/// With less room than this, a build or test that failed is not to blame.
const LEAST_ROOM: u64 = 1 << 20;

/// The text of a log, in any encoding and of any length.
pub(crate) fn read_log(path: &Path) -> Result<String> {
    let read = || {
        let (mut file, mut bytes) = (File::open(path)?, Vec::new());
        file.seek(SeekFrom::Start(
            file.metadata()?.len().saturating_sub(LONGEST_LOG),
        ))?;
        file.take(LONGEST_LOG).read_to_end(&mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    };
    read().on("read", path)
}

pub(crate) fn last_lines(text: &str, count: usize) -> &str {
    let text = text.trim_end();
    text.rmatch_indices('\n')
        .nth(count.saturating_sub(1))
        .map_or(text, |(at, _)| &text[at + 1..])
}

/// Tells a full disk from a fault of the project's, after a child that worked in `folder` has failed.
/// `log` is a build tool's, which may have freed some room as it gave up.
pub(crate) fn stop_if_disk_is_full(folder: &Path, log: &str) -> Result<()> {
    let is_full = |disk: rustix::fs::StatVfs| {
        disk.f_blocks > 0 && disk.f_bavail.saturating_mul(disk.f_frsize) < LEAST_ROOM
    };
    let was_full = ["No space left on device", "Disk quota exceeded"]
        .iter()
        .any(|words| log.contains(words));
    if was_full || rustix::fs::statvfs(folder).is_ok_and(is_full) {
        let folder = folder.display();
        return Err(Error::input(format!(
            "no space left on the disk of {folder}; free some disk space and run again"
        )));
    }
    Ok(())
}
