//! How each crate of a build was compiled, from what the wrapper noted.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use cargo_metadata::{Artifact, Package};

use super::arguments::{remove_option, value_of};
use super::freshness::NOTES;
use super::hits::hits_in;
use super::workspace::Workspace;
use crate::coverage::Hits;
use crate::error::{Error, IoContext, Result};
use crate::files::{entries_of, normalized};
use crate::os;
use crate::sandbox::Sandbox;

/// One call of rustc on a member of the workspace.
pub(super) struct Unit<'w> {
    pub artifact: Artifact,
    pub package: &'w Package,
    note: Note,
}

/// The wrapper's note of one call of rustc.
#[derive(Clone)]
struct Note {
    path: PathBuf,
    /// The crate's name and hash, as in the names of its outputs.
    stem: String,
    arguments: Vec<String>,
}

/// The units of the members' artifacts, build scripts aside.
pub(super) fn read_units<'w>(
    workspace: &'w Workspace,
    sandbox: &Sandbox,
    artifacts: Vec<Artifact>,
) -> Result<Vec<Unit<'w>>> {
    let target = workspace.target_folder(sandbox);
    let notes = read_notes(&target.join(NOTES))?;

    let mut units = Vec::new();
    for artifact in artifacts {
        let Some(package) = workspace.member_at(sandbox, artifact.manifest_path.as_ref()) else {
            continue;
        };
        if artifact.target.is_custom_build() {
            continue;
        }
        let Some(note) = notes.iter().find(|note| note.is_of(&artifact)) else {
            return Err(Error::internal(format!(
                "`{}` was compiled without firmcov's wrapper; remove {} and run again",
                artifact.target.name,
                target.display()
            )));
        };
        units.push(Unit {
            artifact,
            package,
            note: note.clone(),
        });
    }
    Ok(units)
}

fn read_notes(folder: &Path) -> Result<Vec<Note>> {
    let mut notes = Vec::new();
    for name in entries_of(folder)?.keys() {
        let path = folder.join(name);
        if path.extension() != Some(OsStr::new("arguments")) {
            continue;
        }
        let bytes = fs::read(&path).on("read", &path)?;
        let text = String::from_utf8_lossy(&bytes);
        let stem = path.file_stem().unwrap_or_default();
        notes.push(Note {
            stem: stem.to_string_lossy().into_owned(),
            arguments: text.split('\0').map(str::to_owned).collect(),
            path,
        });
    }
    Ok(notes)
}

impl Note {
    fn is_of(&self, artifact: &Artifact) -> bool {
        let crate_name = artifact.target.name.replace('-', "_");
        self.stem.split('-').next() == Some(&crate_name)
            && artifact.filenames.iter().any(|it| self.made(it.as_ref()))
    }

    /// Cargo may name an output by a link to it, or by a copy, without the hash.
    fn made(&self, file: &Path) -> bool {
        let output = match file.extension() {
            Some(extension) => self.output(&format!("lib{}.{}", self.stem, extension.display())),
            None => self.output(&self.stem),
        };
        let (Ok(ours), Ok(theirs)) = (fs::metadata(&output), fs::metadata(file)) else {
            return false;
        };
        if os::is_same_file(&ours, &theirs) {
            return true;
        }

        let may_be_a_copy = ours.len() == theirs.len()
            && os::link_count(&theirs) == 1
            && output.parent() != file.parent();
        may_be_a_copy && matches!((fs::read(&output), fs::read(file)), (Ok(a), Ok(b)) if a == b)
    }

    fn output(&self, name: &str) -> PathBuf {
        let folder = value_of(&self.arguments, "--out-dir").unwrap_or_default();
        Path::new(folder).join(name)
    }
}

impl Unit<'_> {
    /// As Cargo gave them to rustc.
    pub fn arguments(&self) -> &[String] {
        &self.note.arguments
    }

    /// Whether its `main` is libtest's, and not the project's own.
    pub fn has_harness(&self) -> bool {
        self.arguments().iter().any(|it| it == "--test")
    }

    /// What procedural macros hit while it was compiled. It stays true until they change, which
    /// compiles it again.
    pub fn hits_of_macros(&self) -> Result<Hits> {
        let path = self.note.path.with_extension("hits");
        if !path.exists() {
            return Ok(Hits::new());
        }
        Ok(hits_in(&fs::read(&path).on("read", &path)?))
    }

    /// The files that rustc read. Its dependency file ends with a rule for each, with spaces
    /// escaped, and with paths that begin at the workspace's `root`.
    pub fn files(&self, root: &Path) -> Result<Vec<PathBuf>> {
        let mut files = Vec::new();
        for line in self.dependencies()?.lines() {
            if let Some(file) = line.strip_suffix(':')
                && !line.starts_with('#')
            {
                files.push(normalized(&root.join(file.replace("\\ ", " "))));
            }
        }
        Ok(files)
    }

    /// The environment variables that its code asked for, set or not.
    pub fn variable_names(&self) -> Result<Vec<String>> {
        let dependencies = self.dependencies()?;
        let names = variables_in(&dependencies).filter_map(|entry| entry.split('=').next());
        Ok(names.map(String::from).collect())
    }

    fn dependencies(&self) -> Result<String> {
        let path = self.note.output(&format!("{}.d", self.note.stem));
        fs::read_to_string(&path).on("read", &path)
    }

    /// The arguments for the crate as its users get it. They name no output.
    pub fn arguments_without_tests(&self) -> Vec<String> {
        // Before Cargo's first argument stand the compiler and the user's wrappers.
        let all = self.arguments().iter().filter(|it| !it.is_empty());
        let own = all.skip_while(|it| *it != "--crate-name");
        let mut kept: Vec<String> = own.filter(|it| *it != "--test").cloned().collect();
        for flag in [
            "--out-dir",
            "--emit",
            "--error-format",
            "--json",
            "--cap-lints",
        ] {
            remove_option(&mut kept, flag);
        }
        let is_dropped = |pair: &[String]| {
            (pair[0] == "--cfg" && pair[1] == "test") || pair[1].starts_with("incremental=")
        };
        while let Some(index) = kept.windows(2).position(is_dropped) {
            kept.drain(index..index + 2);
        }
        if self.artifact.target.is_proc_macro() && value_of(&kept, "--crate-type").is_none() {
            kept.push("--crate-type=proc-macro".to_owned());
        }
        kept
    }

    /// The variables that the crate read, and those that procedural macros commonly ask for.
    pub fn environment(&self) -> Result<BTreeMap<String, String>> {
        let package = self.package;
        let crate_name = self.artifact.target.name.replace('-', "_");
        let mut environment = BTreeMap::from([
            ("CARGO_CRATE_NAME".into(), crate_name),
            ("CARGO_PKG_NAME".into(), package.name.to_string()),
            ("CARGO_PKG_VERSION".into(), package.version.to_string()),
        ]);
        if let Some(folder) = self.artifact.manifest_path.parent() {
            environment.insert("CARGO_MANIFEST_DIR".into(), folder.to_string());
        }
        for variable in variables_in(&self.dependencies()?) {
            if let Some((name, value)) = variable.split_once('=') {
                environment.insert(name.to_owned(), value.replace(r"\\", r"\"));
            }
        }
        Ok(environment)
    }
}

/// What a dependency file says of each variable that the crate read: `NAME=value`, or `NAME` if it
/// was unset.
pub(super) fn variables_in(dependencies: &str) -> impl Iterator<Item = &str> {
    let lines = dependencies.lines();
    lines.filter_map(|line| line.strip_prefix("# env-dep:"))
}
