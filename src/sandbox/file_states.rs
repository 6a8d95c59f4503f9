//! What the files of a sandbox hold at one moment, to compare with another.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::digest::short_digest;
use crate::error::{IoContext, Result};
use crate::files::readable;
use crate::layout::walk_inputs;
use crate::os::FileStamp;

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct FileState {
    stamp: FileStamp,
    digest: String,
}

/// Every file and link but build output.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct FileStates(BTreeMap<PathBuf, FileState>);

impl FileStates {
    /// Opens only the files whose stamps differ from those in `earlier`.
    pub fn read(top: &Path, earlier: &Self) -> Result<Self> {
        let mut states = BTreeMap::new();
        for entry in walk_inputs(top).flatten() {
            let path = entry.path();
            let kind = entry.file_type();
            let Some(stamp) = stamp_of(path).filter(|_| kind.is_file() || kind.is_symlink()) else {
                continue;
            };
            let digest = match earlier.0.get(path) {
                Some(known) if known.stamp == stamp => known.digest.clone(),
                _ if kind.is_symlink() => {
                    let target = fs::read_link(path).on("read", path)?;
                    short_digest(target.as_os_str().as_encoded_bytes())
                }
                _ => match readable(fs::read(path)).on("read", path)? {
                    Some(content) => short_digest(&content),
                    None => continue,
                },
            };
            states.insert(path.to_owned(), FileState { stamp, digest });
        }
        Ok(Self(states))
    }

    pub fn digests(&self) -> impl Iterator<Item = (&Path, &str)> {
        let states = self.0.iter();
        states.map(|(path, state)| (path.as_path(), state.digest.as_str()))
    }

    pub fn holds(&self, path: &Path) -> bool {
        self.0.contains_key(path)
    }

    pub fn paths(&self) -> impl Iterator<Item = &PathBuf> {
        self.0.keys()
    }

    /// Whether both have the file with the same content, or both lack it.
    pub fn agree_on(&self, other: &Self, path: &Path) -> bool {
        let ours = self.0.get(path).map(|state| &state.digest);
        ours == other.0.get(path).map(|state| &state.digest)
    }

    /// The files that only one of the two has, or that differ.
    pub fn differences<'a>(&'a self, other: &'a Self) -> impl Iterator<Item = &'a PathBuf> {
        let only_theirs = other.paths().filter(|path| !self.holds(path));
        let ours = self.paths().filter(|path| !self.agree_on(other, path));
        ours.chain(only_theirs)
    }
}

/// `None` if there is no such file. Of a link, the stamp is the link's own.
pub(crate) fn stamp_of(path: &Path) -> Option<FileStamp> {
    let metadata = fs::symlink_metadata(path).ok()?;
    Some(FileStamp::of(&metadata))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_content_makes_a_difference() {
        let folder = tempfile::tempdir().unwrap();
        let top = folder.path();
        for name in ["changed", "removed", "rewritten"] {
            fs::write(top.join(name), "old").unwrap();
        }
        let before = FileStates::read(top, &FileStates::default()).unwrap();

        fs::write(top.join("added"), "new").unwrap();
        fs::write(top.join("changed"), "newer").unwrap();
        fs::remove_file(top.join("removed")).unwrap();
        fs::write(top.join("rewritten"), "old").unwrap();
        let after = FileStates::read(top, &before).unwrap();

        let differences: Vec<PathBuf> = before.differences(&after).cloned().collect();
        let expected = ["changed", "removed", "added"].map(|name| top.join(name));
        assert_eq!(differences, expected);
    }
}
