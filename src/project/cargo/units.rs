//! How each crate of a build was compiled, from what the wrapper noted.

use std::collections::BTreeSet;
use std::fs;
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};

use cargo_metadata::Artifact;

use super::arguments::{value_of, values_of};
use super::building::UNITS;
use super::workspace::is_production;
use super::{Cargo, hits};
use crate::coverage::Hits;
use crate::digest::short_digest;
use crate::error::{Error, IoContext, Result};
use crate::files::{normalized, relative};
use crate::project::Compiled;
use crate::sandbox::Sandbox;

/// The options of `-C` on which `cfg` depends.
const CONFIGURING: [&str; 6] = [
    "debug-assertions",
    "opt-level",
    "overflow-checks",
    "panic",
    "target-cpu",
    "target-feature",
];

/// One call of rustc on a member of the workspace.
pub(super) struct Unit {
    pub artifact: Artifact,
    pub package: String,
    note: Note,
}

#[derive(Clone)]
struct Note {
    path: PathBuf,
    /// The crate's name and hash, as in the names of its outputs.
    stem: String,
    arguments: Vec<String>,
}

impl Note {
    fn read(path: PathBuf) -> Option<Self> {
        let stem = path
            .file_name()?
            .to_str()?
            .strip_suffix(".arguments")?
            .to_owned();
        let arguments = String::from_utf8_lossy(&fs::read(&path).ok()?)
            .split('\0')
            .map(str::to_owned)
            .collect();
        Some(Self {
            path,
            stem,
            arguments,
        })
    }

    fn output(&self, name: String) -> PathBuf {
        Path::new(value_of(&self.arguments, "--out-dir").unwrap_or_default()).join(name)
    }

    /// Cargo may name an output by a link to it, or by a copy, without the hash.
    fn made(&self, file: &Path) -> bool {
        let ours = self.output(match file.extension() {
            Some(extension) => format!("lib{}.{}", self.stem, extension.to_string_lossy()),
            None => self.stem.clone(),
        });
        let (Ok(one), Ok(other)) = (fs::metadata(&ours), fs::metadata(file)) else {
            return false;
        };
        let is_copy = || {
            other.nlink() == 1
                && ours.parent() != file.parent()
                && fs::read(&ours).ok() == fs::read(file).ok()
        };
        one.len() == other.len() && (one.ino() == other.ino() || is_copy())
    }
}

impl Unit {
    /// Whether its `main` is libtest's, and not the project's own.
    pub fn has_harness(&self) -> bool {
        self.note
            .arguments
            .iter()
            .any(|argument| argument == "--test")
    }

    /// What procedural macros hit while it was compiled. It stays true until they change, which compiles it again.
    pub fn hits_of_macros(&self) -> Hits {
        fs::read(self.note.path.with_extension("hits"))
            .map(|cells| hits::marked(&cells))
            .unwrap_or_default()
    }

    /// The files that rustc read. Its dependency file ends with a rule for each, with spaces escaped.
    pub fn files(&self, root: &Path) -> Result<Vec<PathBuf>> {
        let path = self.note.output(format!("{}.d", self.note.stem));
        let text = fs::read_to_string(&path).on("read", &path)?;
        let rules = text
            .lines()
            .filter(|line| !line.starts_with('#'))
            .filter_map(|line| line.strip_suffix(':'));
        Ok(rules
            .map(|file| normalized(&root.join(file.replace("\\ ", " "))))
            .collect())
    }
}

impl Cargo {
    pub(super) fn units(&self, sandbox: &Sandbox, artifacts: Vec<Artifact>) -> Result<Vec<Unit>> {
        let folder = self.target_folder(sandbox).join(UNITS);
        let entries = fs::read_dir(&folder).on("read", &folder)?.flatten();
        let notes: Vec<Note> = entries
            .filter_map(|entry| Note::read(entry.path()))
            .collect();
        let mut units = Vec::new();
        for artifact in artifacts
            .into_iter()
            .filter(|artifact| !artifact.target.is_custom_build())
        {
            let Some(package) = self
                .workspace
                .member_at(sandbox, artifact.manifest_path.as_ref())
            else {
                continue;
            };
            let name = artifact.target.name.replace('-', "_");
            let mut of_crate = notes
                .iter()
                .filter(|note| note.stem.split('-').next() == Some(&name));
            let note = of_crate.find(|note| {
                artifact
                    .filenames
                    .iter()
                    .any(|file| note.made(file.as_ref()))
            });
            let Some(note) = note.cloned() else {
                let target = self.target_folder(sandbox);
                let advice = format!("remove {} and run again", target.display());
                return Err(Error::internal(format!(
                    "`{name}` was compiled without firmcov's wrapper; {advice}"
                )));
            };
            units.push(Unit {
                artifact,
                package: package.to_owned(),
                note,
            });
        }
        Ok(units)
    }

    pub(super) fn compiled(&self, sandbox: &Sandbox, units: &[Unit]) -> Result<Compiled> {
        let (root, target) = (self.workspace.root_in(sandbox), self.target_folder(sandbox));
        let (mut compiled, mut files, mut generated) =
            (Compiled::default(), BTreeSet::new(), Vec::new());
        for unit in units {
            let read = unit
                .files(&root)?
                .into_iter()
                .filter(|file| !file.starts_with(&target));
            let read: Vec<String> = read
                .filter_map(|file| relative(&sandbox.root, &file))
                .collect();
            let is_generated = |file: &&String| !self.toolchain.project.join(file).exists();
            generated.extend(
                read.iter()
                    .filter(is_generated)
                    .map(|file| sandbox.root.join(file)),
            );
            let crate_root = relative(&sandbox.root, &unit.artifact.target.src_path);
            if let Some(crate_root) = crate_root.filter(|_| is_production(&unit.artifact.target)) {
                compiled
                    .cfgs
                    .entry(crate_root)
                    .or_default()
                    .extend(self.cfgs(sandbox, &unit.note.arguments)?);
                files.extend(read);
            }
        }
        Ok(Compiled {
            files: Some(files),
            ..compiled
        })
    }

    fn cfgs(&self, sandbox: &Sandbox, arguments: &[String]) -> Result<BTreeSet<String>> {
        let mut question = vec!["--print", "cfg"];
        let is_configuring =
            |option: &&str| CONFIGURING.contains(&option.split('=').next().unwrap_or_default());
        let options = values_of(arguments, "-C")
            .chain(values_of(arguments, "--codegen"))
            .filter(is_configuring);
        question.extend(options.flat_map(|option| ["-C", option]));
        question.extend(
            value_of(arguments, "--target")
                .into_iter()
                .flat_map(|target| ["--target", target]),
        );
        let saved = self.toolkit()?.folder.join(format!(
            "cfg-{}",
            short_digest(question.join(" ").as_bytes())
        ));
        let built_in = match fs::read_to_string(&saved) {
            Ok(answer) => answer,
            Err(_) => {
                let (answer, draft) = (
                    self.toolchain.ask_rustc(&question, &sandbox.scratch)?,
                    sandbox.scratch.join("cfg"),
                );
                fs::write(&draft, &answer)
                    .and_then(|()| fs::rename(&draft, &saved))
                    .on("write", &saved)?;
                answer
            }
        };
        let given = values_of(arguments, "--cfg").map(|cfg| match cfg.split_once('=') {
            Some((name, value)) => format!("{}={}", name.trim(), value.trim()),
            None => cfg.trim().to_owned(),
        });
        let is_macro = values_of(arguments, "--extern").any(|name| name == "proc_macro");
        let all = built_in
            .lines()
            .chain(is_macro.then_some("proc_macro"))
            .map(str::to_owned)
            .chain(given);
        Ok(all.filter(|cfg| cfg != "test").collect())
    }
}
