//! Rewritten copies of a project, a folder or a file, for the user to keep.

use std::fs;
use std::path::Path;

use crate::engine::TransformedVariant;
use crate::error::{Error, IoContext, Result};
use crate::sandbox::copy_project;

/// The copy must replace nothing, least of all the sources themselves.
pub(crate) fn require_room(out: &Path) -> Result<()> {
    if out.exists() && fs::read_dir(out).on("read", out)?.next().is_some() {
        return Err(Error::input(format!(
            "{} isn't empty; give --out a new or empty folder",
            out.display()
        )));
    }
    Ok(())
}

pub(crate) fn write_copies(path: &Path, out: &Path, variants: &[TransformedVariant]) -> Result<()> {
    // `out` may lie inside `path`, and must not be copied into itself.
    let snapshot = tempfile::tempdir().on("create a folder in", std::env::temp_dir())?;
    match path.file_name().filter(|_| path.is_file()) {
        Some(name) => drop(fs::copy(path, snapshot.path().join(name)).on("copy", path)?),
        None => copy_project(path, snapshot.path())?,
    }
    let folder = |variant: &TransformedVariant| {
        if variants.len() > 1 {
            out.join(&variant.name)
        } else {
            out.into()
        }
    };
    variants
        .iter()
        .try_for_each(|variant| write_copy(snapshot.path(), &folder(variant), variant))
}

fn write_copy(path: &Path, out: &Path, variant: &TransformedVariant) -> Result<()> {
    fs::create_dir_all(out).on("create", out)?;
    copy_project(path, out)?;
    for file in &variant.files {
        let target = out.join(&file.path);
        // It may be a link, or read-only.
        fs::remove_file(&target)
            .and_then(|()| fs::write(&target, &file.bytes))
            .on("write", &target)?;
    }
    Ok(())
}
