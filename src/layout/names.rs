//! The names by which build tools, and firmcov, know their files.

use std::path::Path;

use crate::language::Language;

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
pub(super) const GRADLE_BUILDS: [&str; 2] = ["build.gradle", "build.gradle.kts"];

pub(crate) fn holds_manifest(folder: &Path) -> bool {
    holds_one_of(folder, &MANIFESTS)
}

pub(super) fn holds_one_of(folder: &Path, names: &[&str]) -> bool {
    names.iter().any(|name| folder.join(name).is_file())
}

/// Whether a build can't do without the file, to judge by its name.
pub(crate) fn is_code_or_manifest(file: &Path) -> bool {
    let mut build_files = MANIFESTS.iter().chain(&VERSION_FILES);
    Language::of_file(file).is_some() || build_files.any(|name| file.ends_with(name))
}
