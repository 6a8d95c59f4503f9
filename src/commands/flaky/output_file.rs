//! A single file that a command writes on request.

use std::fs;
use std::path::Path;

use crate::error::{Error, IoContext, Result};
use crate::files::write_whole;

/// Replaces only a file that is empty, or that begins with `opening` as an earlier one does.
pub(super) fn write_output(path: &Path, content: &str, opening: &str) -> Result<()> {
    remove_output(path, opening)?;
    // It is a pipe or a device, such as /dev/stdout.
    if path.exists() {
        return fs::write(path, content).on("write", path);
    }
    write_whole(path, content)
}

pub(super) fn remove_output(path: &Path, opening: &str) -> Result<()> {
    if !path.is_file() {
        return Ok(());
    }
    let present = fs::read(path).on("read", path)?;
    if present.is_empty() {
        return Ok(());
    }
    if !present.starts_with(opening.as_bytes()) {
        return Err(Error::input(format!(
            "firmcov didn't write {}; name another file, or move that one",
            path.display()
        )));
    }
    fs::remove_file(path).on("remove", path)
}
