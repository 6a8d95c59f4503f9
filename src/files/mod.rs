//! Reading and writing files, with errors that name them.

mod paths;
mod text;
mod versions;

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, FileType};
use std::io;
use std::path::Path;

use crate::error::{IoContext, Result};
pub(crate) use paths::{normalized, path_between, relative};
pub(crate) use text::read_text;
pub(crate) use versions::{fault_in, parse_toml, require_version};

/// Writes beside the file and then renames, so that a kill or a full disk never leaves half of one.
pub(crate) fn write_whole(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    let (folder, name) = (
        path.parent().unwrap_or(path),
        path.file_name().unwrap_or_default(),
    );
    fs::create_dir_all(folder).on("make the folder", folder)?;
    let draft = folder.join(format!(".{}.{}", name.display(), std::process::id()));
    let written = fs::write(&draft, content).and_then(|()| fs::rename(&draft, path));
    if written.is_err() {
        let _ = fs::remove_file(&draft);
    }
    written.on("write", path)
}

/// Leaves a file that already has this content untouched, so that nothing built from it turns stale.
pub(crate) fn write_if_different(path: &Path, content: &[u8]) -> Result<()> {
    if fs::read(path).is_ok_and(|present| present == content) {
        return Ok(());
    }
    fs::write(path, content).on("write", path)
}

/// Removes whatever is at `path`; of a link, only the link.
pub(crate) fn remove(path: &Path) -> Result<()> {
    match fs::symlink_metadata(path) {
        Ok(present) if present.is_dir() => fs::remove_dir_all(path).on("remove", path),
        Ok(_) => fs::remove_file(path).on("remove", path),
        Err(_) => Ok(()),
    }
}

/// What vanished meanwhile, or what the user may not read, is of no use to their build either.
pub(crate) fn readable<T>(result: io::Result<T>) -> io::Result<Option<T>> {
    match result {
        Err(cause)
            if matches!(
                cause.kind(),
                io::ErrorKind::NotFound | io::ErrorKind::PermissionDenied
            ) =>
        {
            Ok(None)
        }
        other => other.map(Some),
    }
}

pub(crate) fn entries_of(folder: &Path) -> Result<BTreeMap<OsString, FileType>> {
    let entries = readable(fs::read_dir(folder))
        .on("read", folder)?
        .into_iter()
        .flatten();
    let typed =
        entries.map(|entry| entry.and_then(|entry| Ok((entry.file_name(), entry.file_type()?))));
    typed.collect::<io::Result<_>>().on("read", folder)
}
