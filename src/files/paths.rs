//! Working with paths without asking the file system.

use std::path::{Component, Path, PathBuf};

/// Resolves `.` and `..`. A relative path keeps each `..` that leads out of its start.
pub(crate) fn normalized(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in path.components() {
        match component {
            Component::CurDir => {}
            Component::ParentDir if plain.file_name().is_some() || plain.has_root() => {
                plain.pop();
            }
            name => plain.push(name),
        }
    }
    plain
}

/// `path` as seen from the folder `root`, if it lies within.
pub(crate) fn relative(root: &Path, path: impl AsRef<Path>) -> Option<String> {
    let whole = normalized(&root.join(path));
    let within = whole.strip_prefix(root).ok()?;
    Some(within.to_string_lossy().into_owned())
}

/// The relative path that leads from the folder `start` to `target`. Both are absolute.
pub(crate) fn path_between(start: &Path, target: &Path) -> PathBuf {
    match pathdiff::diff_paths(target, start) {
        Some(way) if way.as_os_str().is_empty() => ".".into(),
        Some(way) => way,
        None => target.to_owned(),
    }
}
