//! Where a project's files lie in its repository. Code hosts and diff tools know them by that path.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::command::Git;
use crate::files::relative;

/// The default stands for a project in no repository, whose paths stay as they are.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct RepositoryPaths {
    /// By path in the project, for those that differ.
    moved: BTreeMap<String, String>,
    /// The top of the work tree. A shard doesn't keep it, since it is merged elsewhere.
    #[serde(skip)]
    pub top: Option<PathBuf>,
}

impl RepositoryPaths {
    /// Finds each of `paths` of the project at `root`. A file behind a link is where it really
    /// lies.
    pub fn locate<'p>(root: &Path, paths: impl IntoIterator<Item = &'p str>) -> Self {
        let top = Git::open(root).and_then(|git| git.at_top());
        let (Ok(top), Ok(root)) = (top, root.canonicalize()) else {
            return Self::default();
        };

        let mut moved = BTreeMap::new();
        for path in paths {
            let file = root.join(path);
            let real = file
                .canonicalize()
                .ok()
                .and_then(|real| relative(&top.folder, real));
            if let Some(found) = real.or_else(|| relative(&top.folder, &file))
                && found != path
            {
                moved.insert(path.to_owned(), found);
            }
        }
        Self {
            moved,
            top: Some(top.folder),
        }
    }

    pub fn of<'a>(&'a self, path: &'a str) -> &'a str {
        self.moved.get(path).map_or(path, String::as_str)
    }

    /// Adds what another shard knows: one may have run in a copy without the repository.
    pub fn extend(&mut self, other: Self) {
        self.moved.extend(other.moved);
    }
}
