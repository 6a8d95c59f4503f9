//! What firmcov's Maven extension or Gradle init script says of a build.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::launch::Launch;
use super::records::{self, fields};
use crate::error::{Error, Result};
use crate::files::relative;

/// A Maven module or Gradle project. Its paths are relative to the project; those outside it are left out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Module {
    pub name: String,
    /// The folders of its production sources.
    pub roots: BTreeSet<String>,
    pub encoding: Option<String>,
    /// The build's own folder, such as `target`.
    pub generated: Option<String>,
    /// Where its production classes go.
    pub output: Option<String>,
}

#[derive(Debug, Default)]
pub(crate) struct Description {
    /// The tool itself ran, as opposed to just its wrapper.
    pub started: bool,
    pub modules: Vec<Module>,
    /// The production sources that the compiler was given.
    pub compiled: BTreeSet<String>,
    pub launches: Vec<Launch>,
    pub warnings: Vec<String>,
}

impl Description {
    pub(super) fn read(file: &Path, root: &Path) -> Result<Self> {
        let mut description = Self::default();
        for record in String::from_utf8_lossy(&fs::read(file).unwrap_or_default())
            .lines()
            .map(records::parse)
        {
            match (
                &fields(&record)[..],
                description.modules.last_mut(),
                description.launches.last_mut(),
            ) {
                (["started"], ..) => description.started = true,
                (["fault", cause], ..) => {
                    return Err(Error::internal(format!(
                        "cannot fit the build to probes: {cause}"
                    )));
                }
                (["warning", text], ..) => description.warnings.push((*text).into()),
                (["module", name], ..) => description.modules.push(Module {
                    name: (*name).into(),
                    ..Module::default()
                }),
                (["root", path], Some(module), _) => module.roots.extend(relative(root, path)),
                (["encoding", name], Some(module), _) => module.encoding = Some((*name).into()),
                (["generated", path], Some(module), _) => module.generated = relative(root, path),
                (["output", path], Some(module), _) => module.output = relative(root, path),
                (["compiled", path], ..) => description.compiled.extend(relative(root, path)),
                (["launch", name], ..) => description.launches.push(Launch {
                    module: (*name).into(),
                    ..Launch::default()
                }),
                (_, _, Some(launch)) => launch.take_in(&record),
                _ => {
                    return Err(Error::internal(format!(
                        "cannot read {record:?} in {}",
                        file.display()
                    )));
                }
            }
        }
        Ok(description)
    }
}

impl Module {
    /// Its production sources under `root`, without generated ones.
    pub fn sources(&self, root: &Path) -> BTreeSet<String> {
        let generated: Option<PathBuf> = self.generated.as_ref().map(|folder| root.join(folder));
        let is_written = |entry: &walkdir::DirEntry| {
            let is_hidden =
                entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".");
            !is_hidden
                && generated
                    .as_ref()
                    .is_none_or(|generated| !entry.path().starts_with(generated))
        };
        let walk = |folder| {
            walkdir::WalkDir::new(root.join(folder))
                .follow_links(true)
                .into_iter()
        };
        let entries = self
            .roots
            .iter()
            .flat_map(|folder| walk(folder).filter_entry(is_written).flatten());
        let files = entries.filter(|entry| entry.file_type().is_file());
        files
            .filter_map(|entry| relative(root, entry.path()))
            .filter(|path| path.ends_with(".java"))
            .collect()
    }
}
