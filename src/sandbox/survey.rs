//! Listing the user's files that a copy needs.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::interrupts::stop_if_interrupted;
use super::listing::{Entry, FileListing};
use crate::error::{IoContext, Result};
use crate::files::{entries_of, normalized, readable};
use crate::layout::{holds_manifest, is_code_or_manifest, is_left_out};

/// A linked folder outside the project is copied if it has a source among this many entries, or if
/// it has no more entries and no more bytes than this.
const MOST_LINKED_ENTRIES: usize = 20_000;
const MOST_LINKED_BYTES: u64 = 64 << 20;

/// The user's folders and files that are copied.
pub(super) struct Originals {
    pub project: PathBuf,
    /// The project or the workspace around it, and what its build needs from outside. None lies
    /// within another.
    pub parts: Vec<PathBuf>,
    /// The folder at or above all of the parts, for which a copy's top folder stands.
    pub base: PathBuf,
}

impl Originals {
    /// Lists them without build output, version control, and the folder `destination`.
    pub fn survey(&self, destination: &Path) -> Result<FileListing> {
        let mut survey = Survey {
            originals: self,
            destination,
            listing: FileListing::new(&self.base),
            followed: Vec::new(),
        };
        for part in &self.parts {
            survey.listing.make_way_to(part)?;
            survey.add(part, part)?;
        }
        Ok(survey.listing)
    }

    pub fn part_with(&self, path: &Path) -> Option<&PathBuf> {
        self.parts.iter().find(|part| path.starts_with(part))
    }

    fn is_copied(&self, path: &Path) -> bool {
        let Some(part) = self.part_with(path) else {
            return false;
        };
        for step in path.ancestors().take_while(|step| step != part) {
            if let (Some(folder), Some(name)) = (step.parent(), step.file_name())
                && is_left_out(folder, name)
            {
                return false;
            }
        }
        true
    }
}

struct Survey<'a> {
    originals: &'a Originals,
    destination: &'a Path,
    listing: FileListing,
    /// The linked folders that the walk is inside, so that a loop of links ends.
    followed: Vec<FollowedLink>,
}

struct FollowedLink {
    target: PathBuf,
    listed_as: PathBuf,
}

impl Survey<'_> {
    /// Lists `real` under `path`. The two differ once a link has been followed.
    fn add(&mut self, real: &Path, path: &Path) -> Result<()> {
        let Some(found) = readable(fs::symlink_metadata(real)).on("read", real)? else {
            return Ok(());
        };
        if found.is_symlink() {
            return self.add_link(real, path);
        }
        if found.is_dir() {
            return self.add_folder(real, path);
        }
        // A socket, pipe or device has no content to copy.
        if found.is_file() {
            self.list(path, Entry::File(real.to_owned()));
        }
        Ok(())
    }

    fn list(&mut self, path: &Path, entry: Entry) {
        self.listing.entries.insert(path.to_owned(), entry);
    }

    fn add_folder(&mut self, real: &Path, path: &Path) -> Result<()> {
        stop_if_interrupted()?;
        self.list(path, Entry::Folder);

        let entries = entries_of(real)?;
        if entries.is_empty() && self.may_hold_code(path) {
            require_readable(real)?;
        }
        for name in entries.keys() {
            let inner = real.join(name);
            if !is_left_out(real, name) && inner != self.destination {
                self.add(&inner, &path.join(name))?;
            }
        }
        Ok(())
    }

    /// Any other folder that the user can't read, such as a database's, is of no use to a build.
    fn may_hold_code(&self, folder: &Path) -> bool {
        let inside = folder.strip_prefix(&self.originals.project);
        inside.is_ok_and(|inside| inside.iter().any(|name| name == "src" || name == "tests"))
    }

    /// A link to what is copied leads to the copy. What it leads to elsewhere is copied in its
    /// place, unless that is a large folder without sources.
    fn add_link(&mut self, real: &Path, path: &Path) -> Result<()> {
        let Ok(target) = real.canonicalize() else {
            return self.add_broken_link(real, path);
        };
        if self.originals.is_copied(&target) {
            self.list(path, Entry::Link(target));
        } else if let Some(outer) = self.followed.iter().find(|link| link.target == target) {
            self.list(path, Entry::Link(outer.listed_as.clone()));
        } else if target.is_file() {
            self.list(path, Entry::File(target));
        } else if !self.originals.project.starts_with(&target) && is_worth_copying(&target) {
            self.followed.push(FollowedLink {
                target: target.clone(),
                listed_as: path.to_owned(),
            });
            self.add_folder(&target, path)?;
            self.followed.pop();
        } else {
            self.list(path, Entry::OutwardLink(target));
        }
        Ok(())
    }

    /// To write to a broken link makes its target, so one into the project must lead to the copy.
    fn add_broken_link(&mut self, real: &Path, path: &Path) -> Result<()> {
        let written = fs::read_link(real).on("read", real)?;
        let target = normalized(&real.with_file_name("").join(&written));
        if self.originals.part_with(&target).is_some() && !target.exists() {
            self.list(path, Entry::Link(target));
        } else {
            self.list(path, Entry::OutwardLink(written));
        }
        Ok(())
    }
}

fn require_readable(folder: &Path) -> Result<()> {
    match fs::read_dir(folder) {
        Err(cause) if cause.kind() != io::ErrorKind::NotFound => Err(cause).on("read", folder),
        _ => Ok(()),
    }
}

fn is_worth_copying(folder: &Path) -> bool {
    if holds_manifest(folder) {
        return true;
    }
    let mut bytes = 0;
    let mut has_devices = false;
    let entries = walkdir::WalkDir::new(folder).into_iter().flatten();
    for (count, entry) in entries.enumerate() {
        if is_code_or_manifest(entry.path()) {
            return true;
        }
        if count >= MOST_LINKED_ENTRIES {
            return false;
        }
        let kind = entry.file_type();
        has_devices |= !(kind.is_file() || kind.is_dir() || kind.is_symlink());
        bytes += entry.metadata().map_or(0, |file| file.len());
    }
    !has_devices && bytes <= MOST_LINKED_BYTES
}
