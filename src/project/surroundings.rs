//! What a build takes from outside the project, in terms that are the same on another machine.

use std::collections::BTreeMap;
use std::env;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::tool::BuildOptions;
use super::{cargo, jvm};
use crate::digest::{digest_of, short_digest};
use crate::error::{IoContext, Result};

/// A digest of each tool and of its configuration, by a name that can be shown.
pub(crate) type Tools = BTreeMap<String, String>;

/// Builds nothing, and starts no build tool. `root` is canonical.
pub(crate) fn tools(root: &Path, options: &BuildOptions, scratch: &Path) -> Result<Tools> {
    let mut tools = if root.join("Cargo.toml").is_file() {
        cargo::tools(root, options, scratch)?
    } else {
        jvm::tools(root)
    };
    let platform = (env::consts::OS, env::consts::ARCH);
    tools.insert("the platform".into(), digest_of(&platform));
    Ok(tools)
}

/// A dependency that only a build can name.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Library {
    pub name: String,
    /// Of its content. Empty for a released version, which its name stands for.
    pub digest: String,
    /// Where a library with a digest lay.
    pub path: Option<String>,
}

impl Library {
    pub(super) fn released(name: &str) -> Self {
        Self {
            name: name.into(),
            digest: String::new(),
            path: None,
        }
    }

    /// A file or a folder.
    pub(super) fn changeable(name: &str, path: &Path) -> Result<Self> {
        Ok(Self {
            name: name.into(),
            digest: digest_of_tree(path)?,
            path: Some(path.to_string_lossy().into_owned()),
        })
    }

    /// One that may be another at each build, as a range of versions is.
    pub(super) fn unsettled(name: &str) -> Self {
        Self {
            path: Some(String::new()),
            ..Self::released(name)
        }
    }

    pub fn is_same_as(&self, other: &Self) -> bool {
        self.name == other.name && self.digest == other.digest
    }

    /// Whether a build would find it as it was. A relative path is taken from `root`.
    pub fn is_unchanged(&self, root: &Path) -> bool {
        match &self.path {
            None => true,
            Some(path) if path.is_empty() => false,
            Some(path) => digest_of_tree(&root.join(path)).is_ok_and(|it| it == self.digest),
        }
    }
}

fn digest_of_tree(top: &Path) -> Result<String> {
    let mut files = Vec::new();
    let entries = WalkDir::new(top).follow_links(true).sort_by_file_name();
    for entry in entries.into_iter().flatten() {
        if entry.file_type().is_file() {
            let path = entry.path();
            let name = path
                .strip_prefix(top)
                .map(PathBuf::from)
                .unwrap_or_default();
            let content = fs::read(path).on("read", path)?;
            files.push((name.to_string_lossy().into_owned(), short_digest(&content)));
        }
    }
    Ok(digest_of(&files))
}
