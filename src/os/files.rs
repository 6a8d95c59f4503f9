//! Links, permissions, the identity of files, and the bytes of their names.

use std::ffi::OsStr;
use std::fs::{self, Metadata, Permissions};
use std::io;
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{MetadataExt, PermissionsExt};
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

/// The coarsest clock of a file system in common use ticks this often.
const COARSEST_TICK: Duration = Duration::from_secs(2);

/// What changes whenever a file does, and can be read without opening it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct FileStamp {
    inode: u64,
    size: u64,
    mode: u32,
    modified: Moment,
    /// Unlike `modified`, no program can set this back.
    status_changed: Moment,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct Moment {
    seconds: i64,
    nanoseconds: i64,
}

impl FileStamp {
    pub fn of(file: &Metadata) -> Self {
        Self {
            inode: file.ino(),
            size: file.len(),
            mode: file.mode(),
            modified: Moment {
                seconds: file.mtime(),
                nanoseconds: file.mtime_nsec(),
            },
            status_changed: Moment {
                seconds: file.ctime(),
                nanoseconds: file.ctime_nsec(),
            },
        }
    }

    /// A stamp that stays the same when a hard link to the file is made or removed.
    pub fn ignoring_links(self) -> Self {
        Self {
            status_changed: Moment::default(),
            ..self
        }
    }

    /// Whether any write after `now` will change the stamp. One within the same tick might not.
    pub fn is_settled_at(&self, now: SystemTime) -> bool {
        let second_after = Duration::from_secs(self.status_changed.seconds.max(0) as u64 + 1);
        SystemTime::UNIX_EPOCH + second_after + COARSEST_TICK <= now
    }
}

/// Whether two names lead to one file.
pub(crate) fn is_same_file(one: &Metadata, other: &Metadata) -> bool {
    one.dev() == other.dev() && one.ino() == other.ino()
}

/// How many names a file has.
pub(crate) fn link_count(file: &Metadata) -> u64 {
    file.nlink()
}

/// Makes a symbolic link at `place`.
pub(crate) fn make_link(target: &Path, place: &Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, place)
}

pub(crate) fn is_executable(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| file.is_file() && file.mode() & 0o100 != 0)
}

pub(super) fn make_executable(path: &Path) -> io::Result<()> {
    fs::set_permissions(path, Permissions::from_mode(0o755))
}

/// Lets the owner list, enter and change a folder.
pub(crate) fn open_to_owner(path: &Path, folder: &Metadata) -> io::Result<()> {
    if folder.mode() & 0o700 == 0o700 {
        return Ok(());
    }
    fs::set_permissions(path, Permissions::from_mode(folder.mode() | 0o700))
}

/// How many more bytes the disk of `path` takes, if it tells.
pub(crate) fn free_room(path: &Path) -> Option<u64> {
    let disk = rustix::fs::statvfs(path).ok()?;
    if disk.f_blocks == 0 {
        return None;
    }
    if disk.f_files > 0 && disk.f_favail == 0 {
        return Some(0);
    }
    Some(disk.f_bavail.saturating_mul(disk.f_frsize))
}

/// A path or a variable, from the bytes that another program wrote for it.
pub(crate) fn os_str_of(bytes: &[u8]) -> &OsStr {
    OsStr::from_bytes(bytes)
}
