//! What a build's description depends on beside the sandbox: the environment, the tools, their
//! settings and the libraries.

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::fs;
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::description::Description;
use crate::digest::{digest_of, short_digest};
use crate::files::normalized;
use crate::os::FileStamp;
use crate::sandbox::FileStates;

/// By default, Maven and Gradle look for newer versions within a range once a day.
const LONGEST_LIFE: Duration = Duration::from_secs(24 * 60 * 60);
/// A shell changes these by itself.
const SHELL_VARIABLES: [&str; 4] = ["_", "OLDPWD", "PWD", "SHLVL"];
const PROGRAMS: [&str; 4] = ["java", "javac", "mvn", "gradle"];
/// A link may lead to a whole disk.
const MOST_FILES: usize = 50_000;

#[derive(Clone, Serialize, Deserialize)]
pub(super) struct OutsideInputs {
    /// The files and folders to watch, whether they exist or not.
    paths: BTreeSet<PathBuf>,
    /// Of the environment, and of the stamps of all files at or below `paths`.
    digest: String,
    noted_at: SystemTime,
}

impl OutsideInputs {
    /// `None` if only the tool can tell whether `description` still holds. `files` are the
    /// sandbox's, which lie in `top`.
    pub fn note(top: &Path, files: &FileStates, description: &Description) -> Option<Self> {
        let steps = &description.steps;
        if steps.always_needs_tool || steps.inputs.is_empty() {
            return None;
        }

        let mut paths: BTreeSet<PathBuf> = steps.inputs.iter().map(|it| normalized(it)).collect();
        for compilation in &steps.compilations {
            paths.insert(compilation.javac.clone());
            paths.extend(compilation.sources.iter().cloned());
        }
        for launch in &description.launches {
            paths.insert(launch.java.clone());
            paths.extend(launch.libraries().cloned());
        }
        for link in files.paths().filter(|path| path.is_symlink()) {
            paths.extend(link.canonicalize());
        }
        paths.retain(|path| !path.starts_with(top));
        // A repository may have a newer one at any time.
        if paths.iter().any(|path| is_snapshot(path)) {
            return None;
        }

        paths.extend(programs());
        Some(Self {
            digest: digest_of_state(&paths)?,
            paths,
            noted_at: SystemTime::now(),
        })
    }

    pub fn are_unchanged(&self) -> bool {
        self.noted_at.elapsed().is_ok_and(|age| age < LONGEST_LIFE)
            && digest_of_state(&self.paths).as_ref() == Some(&self.digest)
    }
}

/// In a repository, a file lies in a folder that is named after its version.
fn is_snapshot(path: &Path) -> bool {
    let mut steps = path.iter();
    steps.any(|step| step.as_encoded_bytes().ends_with(b"-SNAPSHOT"))
}

/// firmcov itself, and each place where a tool may be found. A version manager changes a link.
fn programs() -> Vec<PathBuf> {
    let mut folders: Vec<PathBuf> =
        env::split_paths(&env::var_os("PATH").unwrap_or_default()).collect();
    folders.extend(env::var_os("JAVA_HOME").map(|home| Path::new(&home).join("bin")));

    let mut programs = Vec::from_iter(env::current_exe());
    for folder in folders {
        programs.extend(PROGRAMS.map(|name| folder.join(name)));
    }
    programs
}

/// `None` if there are too many files to watch.
fn digest_of_state(paths: &BTreeSet<PathBuf>) -> Option<String> {
    let mut stamps = Vec::new();
    for path in paths {
        let walk = WalkDir::new(path).follow_links(true).sort_by_file_name();
        for entry in walk.into_iter().flatten() {
            let stamp = fs::metadata(entry.path()).ok().map(|it| FileStamp::of(&it));
            stamps.push((entry.path().to_string_lossy().into_owned(), stamp));
            if stamps.len() > MOST_FILES {
                return None;
            }
        }
    }

    let mut variables = BTreeMap::new();
    for (name, value) in env::vars_os() {
        if !SHELL_VARIABLES.iter().any(|other| name == *other) {
            let name = name.to_string_lossy().into_owned();
            variables.insert(name, short_digest(value.as_encoded_bytes()));
        }
    }
    Some(digest_of(&(stamps, variables)))
}
