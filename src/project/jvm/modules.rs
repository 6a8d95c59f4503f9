//! A Maven module or Gradle project, and its production sources.

use std::collections::BTreeSet;
use std::path::Path;

use serde::{Deserialize, Serialize};
use walkdir::{DirEntry, WalkDir};

use crate::files::relative;

/// Its paths are relative to the project. Those outside the project are left out.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Module {
    /// What the ids of its tests begin with.
    pub name: String,
    /// Gradle's own name for it, where that is not fit for ids.
    pub alias: Option<String>,
    /// The folders of its production sources.
    pub source_folders: BTreeSet<String>,
    pub encoding: Option<String>,
    /// The build's own folder, such as `target`.
    pub build_folder: Option<String>,
    /// Where its production classes go.
    pub classes_folder: Option<String>,
}

impl Module {
    pub(super) fn is_called(&self, name: &str) -> bool {
        self.name == name || self.alias.as_deref() == Some(name)
    }

    /// Its production sources in the project at `root`, without generated ones.
    pub fn sources(&self, root: &Path) -> BTreeSet<String> {
        let mut sources = BTreeSet::new();
        for folder in &self.source_folders {
            let walk = WalkDir::new(root.join(folder)).follow_links(true);
            let entries = walk
                .into_iter()
                .filter_entry(|entry| !is_hidden(entry) && !self.is_generated(root, entry));
            for file in entries.flatten().filter(is_java_file) {
                sources.extend(relative(root, file.path()));
            }
        }
        sources
    }

    fn is_generated(&self, root: &Path, entry: &DirEntry) -> bool {
        let build_folder = self.build_folder.as_ref();
        build_folder.is_some_and(|folder| entry.path().starts_with(root.join(folder)))
    }
}

fn is_hidden(entry: &DirEntry) -> bool {
    entry.depth() > 0 && entry.file_name().as_encoded_bytes().starts_with(b".")
}

fn is_java_file(entry: &DirEntry) -> bool {
    entry.file_type().is_file() && entry.file_name().as_encoded_bytes().ends_with(b".java")
}
