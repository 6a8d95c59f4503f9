//! Finds the `firmcov.toml` that applies to a project.

use std::fs;
use std::path::{Path, PathBuf};

use super::workspace::enclosing_builds;
use crate::error::{Error, Result};
use crate::files::{entries_of, path_between};

pub(super) const FILE: &str = "firmcov.toml";

/// Where the settings of a project stand.
pub(super) struct SettingsFile {
    /// The folder that holds the file.
    pub folder: PathBuf,
    /// The way from there to the project, such as `core/`; empty for the project's own file.
    pub member_folder: String,
}

impl SettingsFile {
    /// The project's own file, or else that of the nearest build that it is a member of.
    pub fn find(project: &Path) -> Result<Option<Self>> {
        if holds_file(project)? {
            return Ok(Some(Self {
                folder: project.to_owned(),
                member_folder: String::new(),
            }));
        }

        // A project that is missing is reported by whoever opens it.
        let Ok(project) = project.canonicalize() else {
            return Ok(None);
        };
        for folder in enclosing_builds(&project) {
            if holds_file(&folder)? {
                let member_folder = format!("{}/", path_between(&folder, &project).display());
                return Ok(Some(Self {
                    folder,
                    member_folder,
                }));
            }
        }
        Ok(None)
    }

    pub fn path(&self) -> PathBuf {
        self.folder.join(FILE)
    }
}

/// Anything else of that name is an error, since the gates that it stands for would be lost.
fn holds_file(folder: &Path) -> Result<bool> {
    let path = folder.join(FILE);
    if path.is_file() {
        return Ok(true);
    }
    if path.symlink_metadata().is_err() {
        return Ok(false);
    }
    let flaw = match fs::read_link(&path) {
        Ok(target) => format!("is a link to {}, which is no file", target.display()),
        Err(_) => "is no file".to_owned(),
    };
    Err(Error::input(format!(
        "{} {flaw}; mend it or remove it",
        path.display()
    )))
}

/// A warning for each file in `project` that was probably meant to be its settings.
pub(super) fn near_misses(project: &Path) -> Result<Vec<String>> {
    let mut warnings = Vec::new();
    if !project.is_dir() {
        return Ok(warnings);
    }
    for name in entries_of(project)?.into_keys() {
        let name = name.to_string_lossy();
        if is_near_miss(&name) {
            warnings.push(format!(
                "`{name}` isn't read; settings go in a file named {FILE}"
            ));
        }
    }
    Ok(warnings)
}

fn is_near_miss(name: &str) -> bool {
    let name = name.to_lowercase();
    // Windows adds `.txt` unseen. A YAML file of this name is more likely a CI workflow.
    let name = name.trim_end_matches(".txt");
    let is_of_another_kind = [".yml", ".yaml", ".html", ".xml"]
        .iter()
        .any(|end| name.ends_with(end));
    !is_of_another_kind && strsim::damerau_levenshtein(name, FILE) <= 2
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn slips_in_the_name_are_told_from_other_files() {
        for name in [
            ".firmcov.toml",
            "FirmCov.TOML",
            "frimcov.toml",
            "firmcov.toml.txt",
        ] {
            assert!(is_near_miss(name), "{name}");
        }
        for name in [
            ".firmcov",
            "firmcov.yml",
            "firmcov.html",
            "firmcov.toml.bak",
            "Cargo.toml",
        ] {
            assert!(!is_near_miss(name), "{name}");
        }
    }
}
