//! Writing, removing and listing files.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::fs::{self, File, FileType};
use std::io::{self, Write};
use std::path::{Component, Path};

use crate::error::{Error, IoContext, Result};

/// Writes beside the file and then renames. So a kill or a full disk never leaves half of a file,
/// and a link at `path` is replaced, not written through.
pub(crate) fn write_whole(path: &Path, content: impl AsRef<[u8]>) -> Result<()> {
    require_no_detour(path)?;
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder).on("make the folder", folder)?;

    // Made by `File`, since tempfile's own files are readable by their owner alone.
    let mut draft = tempfile::Builder::new()
        .make_in(folder, |draft| File::create_new(draft))
        .on("write", path)?;
    draft
        .as_file_mut()
        .write_all(content.as_ref())
        .on("write", path)?;
    draft
        .persist(path)
        .map_err(io::Error::from)
        .on("write", path)?;
    Ok(())
}

/// Refuses an output path such as `new/../src`. While `new` is missing, every check finds nothing
/// there; once its folders are made, it leads to what exists.
pub(crate) fn require_no_detour(path: &Path) -> Result<()> {
    for step in path.ancestors() {
        let goes_up = step.components().next_back() == Some(Component::ParentDir);
        if goes_up && !step.exists() {
            return Err(Error::input(format!(
                "{} leads through a folder that doesn't exist; spell it without `..`",
                path.display()
            )));
        }
    }
    Ok(())
}

/// Leaves a file that already has this content untouched, so that nothing built from it turns
/// stale.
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
    let mut entries = BTreeMap::new();
    let Some(listing) = readable(fs::read_dir(folder)).on("read", folder)? else {
        return Ok(entries);
    };
    for entry in listing {
        let entry = entry.on("read", folder)?;
        entries.insert(entry.file_name(), entry.file_type().on("read", folder)?);
    }
    Ok(entries)
}
