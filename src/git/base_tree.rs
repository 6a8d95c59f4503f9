//! The files of one commit, found as a checkout of it would show them: through links and
//! submodules.

use std::collections::{BTreeMap, VecDeque};
use std::path::{Path, PathBuf};

use super::command::Git;
use crate::error::{Error, Result};

/// As many as Linux follows in one path.
const MOST_LINKS: usize = 40;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum EntryKind {
    File,
    Link,
    Submodule,
}

pub(super) struct TreeEntry {
    pub kind: EntryKind,
    pub object: String,
    /// From the top of its repository.
    pub path: String,
}

impl Git {
    pub(super) fn tree_entries(&self, commit: &str) -> Result<Vec<TreeEntry>> {
        let records = self.records(&["ls-tree", "-r", "-z", "--full-tree", commit])?;
        Ok(records
            .iter()
            .filter_map(|record| tree_entry(record))
            .collect())
    }
}

/// Of a record such as `100644 blob 1f7a…<tab>src/lib.rs`.
fn tree_entry(record: &str) -> Option<TreeEntry> {
    let (fields, path) = record.split_once('\t')?;
    let kind = match fields.split(' ').next()? {
        "120000" => EntryKind::Link,
        "160000" => EntryKind::Submodule,
        _ => EntryKind::File,
    };
    Some(TreeEntry {
        kind,
        object: fields.rsplit(' ').next()?.to_owned(),
        path: path.to_owned(),
    })
}

/// A file as it was committed.
#[derive(Clone, Copy)]
pub(super) struct BaseFile<'t> {
    git: &'t Git,
    entry: &'t TreeEntry,
}

impl<'t> BaseFile<'t> {
    pub fn object(self) -> &'t str {
        &self.entry.object
    }

    pub fn path(self) -> &'t str {
        &self.entry.path
    }

    /// As a checkout would write it, after the repository's filters and conversions.
    pub fn content(self) -> Result<Vec<u8>> {
        let path = format!("--path={}", self.entry.path);
        self.git
            .bytes(["cat-file", "--filters", &path, self.object()])
    }
}

/// All paths are from the top of the outermost repository.
pub(super) struct BaseTree {
    top: PathBuf,
    /// The outermost repository and its submodules.
    repositories: Vec<Git>,
    nodes: BTreeMap<String, BaseEntry>,
    /// The paths at which git sees the work tree differ from the commit, untracked files included.
    pub touched_paths: Vec<String>,
}

enum BaseEntry {
    File {
        repository: usize,
        entry: TreeEntry,
    },
    Link {
        target: PathBuf,
    },
    /// A submodule that lacks the commit. That is an error only for a source within it.
    Unknown(Error),
}

impl BaseTree {
    /// `top` runs at the top of its work tree.
    pub fn read(top: &Git, commit: &str) -> Result<Self> {
        let mut tree = Self {
            top: top.folder.clone(),
            repositories: Vec::new(),
            nodes: BTreeMap::new(),
            touched_paths: Vec::new(),
        };
        tree.add_repository(top, commit, "")?;
        Ok(tree)
    }

    fn add_repository(&mut self, git: &Git, commit: &str, prefix: &str) -> Result<()> {
        let repository = self.repositories.len();
        self.repositories.push(git.clone());

        let differing = [
            "diff-index",
            "--name-only",
            "-z",
            "--ignore-submodules",
            commit,
            "--",
        ];
        let untracked = ["ls-files", "-z", "--others", "--exclude-standard"];
        for path in [git.records(&differing)?, git.records(&untracked)?].concat() {
            self.touched_paths.push(format!("{prefix}{path}"));
        }

        for entry in git.tree_entries(commit)? {
            let path = format!("{prefix}{}", entry.path);
            match entry.kind {
                EntryKind::File => {
                    self.nodes
                        .insert(path, BaseEntry::File { repository, entry });
                }
                EntryKind::Link => {
                    let target = git.text(["cat-file", "blob", &entry.object])?.into();
                    self.nodes.insert(path, BaseEntry::Link { target });
                }
                EntryKind::Submodule => self.add_submodule(git, &entry, path)?,
            }
        }
        Ok(())
    }

    fn add_submodule(&mut self, parent: &Git, entry: &TreeEntry, path: String) -> Result<()> {
        let Some(submodule) = parent.submodule(&entry.path) else {
            return Ok(());
        };
        match submodule.commit(&entry.object) {
            Ok(pinned) => self.add_repository(&submodule, &pinned, &format!("{path}/")),
            Err(error) => {
                self.nodes.insert(path, BaseEntry::Unknown(error));
                Ok(())
            }
        }
    }

    /// The file that was committed at exactly `path`.
    pub fn file_at(&self, path: &str) -> Option<BaseFile<'_>> {
        let BaseEntry::File { repository, entry } = self.nodes.get(path)? else {
            return None;
        };
        let git = &self.repositories[*repository];
        Some(BaseFile { git, entry })
    }

    /// The file that `path` led to. `None` if there was none, or it lay outside the repository.
    pub fn resolve(&self, path: &str) -> Result<Option<BaseFile<'_>>> {
        let mut reached = self.top.clone();
        let mut ahead = steps_of(Path::new(path));
        let mut links_followed = 0;
        while let Some(step) = ahead.pop_front() {
            if step == Path::new("..") {
                reached.pop();
                continue;
            }
            // The first step of an absolute target replaces all that was reached.
            reached.push(step);
            match self
                .path_within(&reached)
                .and_then(|path| self.nodes.get(&path))
            {
                Some(BaseEntry::Link { .. }) if links_followed == MOST_LINKS => return Ok(None),
                Some(BaseEntry::Link { target }) => {
                    links_followed += 1;
                    reached.pop();
                    ahead = steps_of(target).into_iter().chain(ahead).collect();
                }
                Some(BaseEntry::Unknown(error)) => return Err(error.clone()),
                Some(BaseEntry::File { .. }) | None => {}
            }
        }
        Ok(self
            .path_within(&reached)
            .and_then(|path| self.file_at(&path)))
    }

    fn path_within(&self, path: &Path) -> Option<String> {
        Some(
            path.strip_prefix(&self.top)
                .ok()?
                .to_string_lossy()
                .into_owned(),
        )
    }
}

fn steps_of(path: &Path) -> VecDeque<PathBuf> {
    path.iter()
        .filter(|step| *step != ".")
        .map(PathBuf::from)
        .collect()
}
