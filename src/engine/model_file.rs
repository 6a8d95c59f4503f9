//! The file of a model that suspects tests of being flaky.

use std::fs;
use std::io::ErrorKind;
use std::path::{self, Component, Path, PathBuf};

use crate::error::{Error, IoContext, Result};
use crate::files::write_whole;
use crate::flaky::predict::Model;

/// An empty file with such an extension is a part of a project, as an empty `mod.rs` is. Any other
/// empty file is taken for a placeholder, such as `mktemp` makes.
const PROJECT_EXTENSIONS: [&str; 13] = [
    "gradle",
    "groovy",
    "java",
    "jsonl",
    "kt",
    "kts",
    "properties",
    "py",
    "rs",
    "sqlite",
    "toml",
    "txt",
    "xml",
];

pub(crate) fn load(path: &Path) -> Result<Model> {
    let bytes = fs::read(path).on("read the model", path)?;
    Model::from_bytes(&bytes, &path.display().to_string())
}

/// A model may replace only another model, or an empty placeholder.
pub(crate) fn may_save(path: &Path) -> Result<()> {
    let target = resolved(path)?;
    let metadata = match fs::metadata(&target) {
        Err(cause) if cause.kind() == ErrorKind::NotFound => return Ok(()),
        found => found.on("read", path)?,
    };

    let is_replaceable = if !metadata.is_file() {
        false
    } else if metadata.len() == 0 {
        !has_project_extension(path) && !has_project_extension(&target)
    } else {
        Model::is_one(&fs::read(&target).on("read", path)?)
    };
    if !is_replaceable {
        return Err(Error::input(format!(
            "{} is no firmcov model; name another file, or remove it",
            path.display()
        )));
    }
    Ok(())
}

pub(crate) fn save(model: &Model, path: &Path) -> Result<()> {
    may_save(path)?;
    write_whole(path, model.to_bytes()?)
}

/// The file that `path` names once its folders are made. While `new` doesn't exist, neither does
/// `new/../src/lib.rs`, and yet writing there would replace `src/lib.rs`.
fn resolved(path: &Path) -> Result<PathBuf> {
    let mut resolved = PathBuf::new();
    for component in path::absolute(path).on("find", path)?.components() {
        if component == Component::ParentDir {
            resolved.pop();
            continue;
        }
        resolved.push(component);
        if let Ok(real) = resolved.canonicalize() {
            resolved = real;
        }
    }
    Ok(resolved)
}

fn has_project_extension(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    PROJECT_EXTENSIONS
        .iter()
        .any(|known| extension.eq_ignore_ascii_case(known))
}
