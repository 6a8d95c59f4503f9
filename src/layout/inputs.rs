//! Telling a project's own files from build output and version control.

use std::ffi::OsStr;
use std::path::Path;

use walkdir::{DirEntry, WalkDir};

use super::names::{
    CACHE_TAG, GRADLE_BUILDS, GRADLE_SETTINGS, RESULTS_FOLDER, holds_manifest, holds_one_of,
};

const NEVER_INPUTS: [&str; 5] = [".git", ".hg", ".jj", ".svn", RESULTS_FOLDER];

/// All at or below `root` that isn't [left out](is_left_out), by name.
pub(crate) fn walk_inputs(
    root: &Path,
) -> impl Iterator<Item = Result<DirEntry, walkdir::Error>> + use<> {
    WalkDir::new(root)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_input)
}

fn is_input(entry: &DirEntry) -> bool {
    match entry.path().parent() {
        Some(folder) if entry.depth() > 0 => !is_left_out(folder, entry.file_name()),
        _ => true,
    }
}

/// Whether an entry of `folder` is version control, firmcov's results or build output.
pub(crate) fn is_left_out(folder: &Path, name: &OsStr) -> bool {
    NEVER_INPUTS.iter().any(|other| name == *other)
        || is_build_output(folder, name)
        || folder.join(name).join(CACHE_TAG).is_file()
}

/// A package or module may be called `target` or `build` too: output lies beside a manifest, and
/// holds none.
pub(crate) fn is_build_output(folder: &Path, name: &OsStr) -> bool {
    let is_placed_as_output = match name.to_str() {
        Some("target") => holds_one_of(folder, &["Cargo.toml", "pom.xml"]),
        Some("build" | ".gradle" | ".kotlin") => is_gradle_project(folder),
        _ => false,
    };
    is_placed_as_output && !folder.join(name).is_file() && !holds_manifest(&folder.join(name))
}

fn is_gradle_project(folder: &Path) -> bool {
    if holds_one_of(folder, &GRADLE_BUILDS) || holds_one_of(folder, &GRADLE_SETTINGS) {
        return true;
    }
    // A subproject needs no build file of its own.
    let mut above = folder.ancestors();
    folder.join("src/main").is_dir() && above.any(|root| holds_one_of(root, &GRADLE_SETTINGS))
}
