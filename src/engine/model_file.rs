//! The file of a model that suspects tests of being flaky.

use std::fs;
use std::path::Path;

use crate::error::{Error, IoContext, Result};
use crate::files::write_whole;
use crate::flaky::predict::Model;

pub(crate) fn load(path: &Path) -> Result<Model> {
    Model::from_bytes(
        &fs::read(path).on("read the model", path)?,
        &path.display().to_string(),
    )
}

/// Refuses a path whose file a model must not replace.
pub(crate) fn may_save(path: &Path) -> Result<()> {
    match fs::read(path) {
        Ok(bytes) if !bytes.is_empty() && !Model::is_one(&bytes) => Err(Error::input(format!(
            "{} is no firmcov model; name another file, or remove it",
            path.display()
        ))),
        _ => Ok(()),
    }
}

pub(crate) fn save(model: &Model, path: &Path) -> Result<()> {
    write_whole(path, model.to_bytes()?)
}
