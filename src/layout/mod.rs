//! Where Cargo, Maven and Gradle keep things: which files are a project's own, and which are output.

mod neighbours;

use std::ffi::OsStr;
use std::path::Path;

use walkdir::{DirEntry, WalkDir};

pub(crate) use neighbours::parts_of;

/// The one folder of a project that firmcov writes to.
pub(crate) const RESULTS_FOLDER: &str = ".firmcov";
/// Marks a folder as one that a program can make again (<https://bford.info/cachedir/>).
pub(crate) const CACHE_TAG: &str = "CACHEDIR.TAG";
pub(crate) const MANIFESTS: [&str; 6] = [
    "Cargo.toml",
    "pom.xml",
    GRADLE_SETTINGS[0],
    GRADLE_SETTINGS[1],
    GRADLE_BUILDS[0],
    GRADLE_BUILDS[1],
];
/// Beside the manifests, these choose what a build depends on.
pub(crate) const VERSION_FILES: [&str; 3] =
    ["Cargo.lock", "gradle.properties", "libs.versions.toml"];
pub(crate) const GRADLE_SETTINGS: [&str; 2] = ["settings.gradle", "settings.gradle.kts"];
const GRADLE_BUILDS: [&str; 2] = ["build.gradle", "build.gradle.kts"];

pub(crate) fn holds_manifest(folder: &Path) -> bool {
    holds_one_of(folder, &MANIFESTS)
}

fn holds_one_of(folder: &Path, names: &[&str]) -> bool {
    names.iter().any(|name| folder.join(name).is_file())
}

/// All at or below `root` that isn't [left out](is_left_out), by name.
pub(crate) fn walk_inputs(
    root: &Path,
) -> impl Iterator<Item = Result<DirEntry, walkdir::Error>> + use<> {
    let is_input = |entry: &DirEntry| {
        entry.depth() == 0
            || !entry
                .path()
                .parent()
                .is_some_and(|folder| is_left_out(folder, entry.file_name()))
    };
    WalkDir::new(root)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_input)
}

/// Whether an entry of `folder` is version control, firmcov's results or build output.
pub(crate) fn is_left_out(folder: &Path, name: &OsStr) -> bool {
    [".git", ".hg", ".jj", ".svn", RESULTS_FOLDER]
        .iter()
        .any(|other| name == *other)
        || is_output(folder, name)
        || folder.join(name).join(CACHE_TAG).is_file()
}

/// A package or module may be called `target` or `build` too: output lies beside a manifest, and holds none.
fn is_output(folder: &Path, name: &OsStr) -> bool {
    let is_gradle_root = |folder: &Path| holds_one_of(folder, &GRADLE_SETTINGS);
    let is_placed_as_output = match name.to_str() {
        Some("target") => holds_one_of(folder, &["Cargo.toml", "pom.xml"]),
        Some("build" | ".gradle" | ".kotlin") => {
            let is_bare_subproject =
                || folder.join("src/main").is_dir() && folder.ancestors().any(is_gradle_root);
            holds_one_of(folder, &GRADLE_BUILDS) || is_gradle_root(folder) || is_bare_subproject()
        }
        _ => false,
    };
    is_placed_as_output && !folder.join(name).is_file() && !holds_manifest(&folder.join(name))
}

/// Whether a build in `folder` makes the entry, and the next build is the quicker for it.
pub(crate) fn is_made_by_build(folder: &Path, name: &OsStr) -> bool {
    is_output(folder, name) || (name == "Cargo.lock" && folder.join("Cargo.toml").is_file())
}
