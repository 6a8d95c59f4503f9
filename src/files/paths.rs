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
    Some(
        normalized(&root.join(path))
            .strip_prefix(root)
            .ok()?
            .to_string_lossy()
            .into_owned(),
    )
}

/// The relative path that leads from the folder `start` to `target`.
pub(crate) fn path_between(start: &Path, target: &Path) -> PathBuf {
    let mut way_up = PathBuf::new();
    for folder in start.ancestors() {
        if let Ok(way_down) = target.strip_prefix(folder) {
            way_up.extend(way_down);
            break;
        }
        way_up.push("..");
    }
    if way_up.as_os_str().is_empty() {
        ".".into()
    } else {
        way_up
    }
}
