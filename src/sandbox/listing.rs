//! What a copy should hold.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::error::Result;
use crate::files::entries_of;

#[derive(Clone, Debug)]
pub(super) enum Entry {
    Folder,
    /// A copy of this file.
    File(PathBuf),
    /// A hard link to this file.
    SharedFile(PathBuf),
    /// A file with these bytes.
    Content(Vec<u8>),
    /// A link to the copy of this path of the user's.
    Link(PathBuf),
    /// A link with this very target, which may lead out of the copy.
    OutwardLink(PathBuf),
}

/// The entries of a copy, each under the path that it has for the user.
#[derive(Clone)]
pub(super) struct FileListing {
    /// The user's folder for which the copy's top folder stands.
    pub base: PathBuf,
    /// A folder comes before all that it holds.
    pub entries: BTreeMap<PathBuf, Entry>,
}

impl FileListing {
    pub fn new(base: &Path) -> Self {
        Self {
            base: base.to_owned(),
            entries: BTreeMap::from([(base.to_owned(), Entry::Folder)]),
        }
    }

    /// Where the copy in the folder `top` has the user's `path`.
    pub fn place_in(&self, top: &Path, path: &Path) -> PathBuf {
        let mut place = top.to_owned();
        if let Ok(below) = path.strip_prefix(&self.base) {
            place.extend(below);
        }
        place
    }

    /// Makes real folders of all above `path`, so that writing it can't go through a link.
    pub fn make_way_to(&mut self, path: &Path) -> Result<()> {
        let Some(folder) = path.parent().filter(|it| it.starts_with(&self.base)) else {
            return Ok(());
        };
        if matches!(self.entries.get(folder), Some(Entry::Folder)) {
            return Ok(());
        }
        self.make_way_to(folder)?;

        match self.entries.insert(folder.to_owned(), Entry::Folder) {
            Some(Entry::Link(target)) => self.repeat_contents(&target, folder),
            Some(Entry::OutwardLink(target)) => {
                for name in entries_of(&target)?.keys() {
                    let link = Entry::OutwardLink(target.join(name));
                    self.entries.insert(folder.join(name), link);
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// Lists under `to` all that is listed under `from`.
    fn repeat_contents(&mut self, from: &Path, to: &Path) {
        let mut repeated = Vec::new();
        for (path, entry) in self.entries.range(from.to_owned()..).skip(1) {
            let Ok(below) = path.strip_prefix(from) else {
                break;
            };
            repeated.push((to.join(below), entry.clone()));
        }
        self.entries.extend(repeated);
    }
}
