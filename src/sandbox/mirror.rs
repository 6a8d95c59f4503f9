//! Bringing a copy in line with its listing, with as few reads and writes as possible.

use std::collections::HashSet;
use std::fs::{self, File, Metadata};
use std::io::{self, BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use serde::{Deserialize, Serialize};

use super::interrupts::stop_if_interrupted;
use super::listing::{Entry, FileListing};
use crate::error::{IoContext, Result};
use crate::files::{entries_of, path_between, remove};
use crate::layout::{is_build_output, is_code_or_manifest};
use crate::os::{self, FileStamp};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// From the user's files. All that isn't listed is removed.
    Snapshot,
    /// From the snapshot. All that isn't listed is removed, but for build output.
    Sandbox,
    /// From the user's files to a folder of theirs, from which nothing is removed.
    Export,
}

/// Two files that were found equal. They still are while their stamps are the same.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
struct EqualFiles {
    original: FileStamp,
    copy: FileStamp,
}

/// Makes the folder `top` hold what `listing` says. What is written gets a fresh time stamp: with
/// the original's, a build tool could take older output for current. Tells whether it has
/// copied a file or removed one.
pub(super) fn mirror(listing: &FileListing, top: &Path, purpose: Purpose) -> Result<bool> {
    let memory = top.with_extension("stamps");
    let mut mirror = Mirror {
        listing,
        top,
        purpose,
        began: SystemTime::now(),
        known_equal: HashSet::new(),
        found_equal: HashSet::new(),
        has_changed: false,
    };
    if purpose == Purpose::Export {
        mirror.put_all()?;
        return Ok(mirror.has_changed);
    }

    // If the stamps are lost, the files are compared instead.
    if let Ok(bytes) = fs::read(&memory) {
        mirror.known_equal = rmp_serde::from_slice(&bytes).unwrap_or_default();
    }
    mirror.put_all()?;
    mirror.remove_strays()?;
    if mirror.found_equal != mirror.known_equal {
        let bytes = rmp_serde::to_vec(&mirror.found_equal).unwrap_or_default();
        fs::write(&memory, bytes).on("write", &memory)?;
    }
    Ok(mirror.has_changed)
}

struct Mirror<'a> {
    listing: &'a FileListing,
    top: &'a Path,
    purpose: Purpose,
    began: SystemTime,
    /// From the last time.
    known_equal: HashSet<EqualFiles>,
    /// For the next time.
    found_equal: HashSet<EqualFiles>,
    has_changed: bool,
}

impl Mirror<'_> {
    fn place_of(&self, path: &Path) -> PathBuf {
        self.listing.place_in(self.top, path)
    }

    fn put_all(&mut self) -> Result<()> {
        for (path, entry) in &self.listing.entries {
            stop_if_interrupted()?;
            let place = self.place_of(path);
            match entry {
                Entry::Folder => put_folder(&place)?,
                Entry::File(original) => self.put_copy(original, &place)?,
                Entry::SharedFile(original) => self.put_hard_link(original, &place)?,
                Entry::Content(content) => put_content(content, &place)?,
                Entry::Link(target) => {
                    let folder = place.parent().unwrap_or(&place);
                    put_link(&path_between(folder, &self.place_of(target)), &place)?;
                }
                Entry::OutwardLink(target) => put_link(target, &place)?,
            }
        }
        Ok(())
    }

    fn put_copy(&mut self, original: &Path, place: &Path) -> Result<()> {
        let found = match fs::metadata(original) {
            Ok(found) => found,
            Err(cause) => return self.do_without(original, place, cause),
        };
        let mut present = fs::symlink_metadata(place)
            .ok()
            .filter(|copy| is_alike(&found, copy));
        if let Some(copy) = &present
            && let Some(known) = self.known_equal.get(&self.pair(&found, copy))
        {
            self.found_equal.insert(*known);
            return Ok(());
        }

        let content = match File::open(original) {
            Ok(file) => BufReader::new(file),
            Err(cause) => return self.do_without(original, place, cause),
        };
        if present.is_none() || !has_content(place, content).unwrap_or(false) {
            replace_with_copy(original, place)?;
            self.has_changed = true;
            present = Some(fs::metadata(place).on("read", place)?);
        }

        if let Some(copy) = &present
            && FileStamp::of(&found).is_settled_at(self.began)
        {
            self.found_equal.insert(self.pair(&found, copy));
        }
        Ok(())
    }

    fn pair(&self, original: &Metadata, copy: &Metadata) -> EqualFiles {
        let mut copy = FileStamp::of(copy);
        if self.purpose == Purpose::Snapshot {
            copy = copy.ignoring_links();
        }
        EqualFiles {
            original: FileStamp::of(original),
            copy,
        }
    }

    /// A file of the user's may be deleted at any time, and one that they can't read is of no use
    /// to their tests either. But a build would fail on an unreadable source, not pass over it.
    fn do_without(&self, original: &Path, place: &Path, cause: io::Error) -> Result<()> {
        let is_dispensable = match cause.kind() {
            io::ErrorKind::NotFound => true,
            io::ErrorKind::PermissionDenied => !is_code_or_manifest(original),
            _ => false,
        };
        match self.purpose {
            Purpose::Snapshot if is_dispensable => remove_by_force(place),
            Purpose::Export if is_dispensable => Ok(()),
            _ => Err(cause).on("read", original),
        }
    }

    fn put_hard_link(&mut self, original: &Path, place: &Path) -> Result<()> {
        let found = fs::metadata(original).on("read", original)?;
        if fs::symlink_metadata(place).is_ok_and(|present| os::is_same_file(&present, &found)) {
            return Ok(());
        }
        remove_by_force(place)?;
        if fs::hard_link(original, place).is_err() {
            // Not every file system has hard links.
            self.put_copy(original, place)?;
        }
        Ok(())
    }

    fn remove_strays(&mut self) -> Result<()> {
        for (path, entry) in &self.listing.entries {
            if !matches!(entry, Entry::Folder) {
                continue;
            }
            let folder = self.place_of(path);
            let mut strays: Vec<_> = entries_of(&folder)?.into_iter().collect();
            strays.retain(|(name, _)| !self.listing.entries.contains_key(&path.join(name)));

            // Files go first, since a stray manifest would vouch for the output beside it.
            strays.sort_by_key(|(_, kind)| kind.is_dir());
            for (name, kind) in strays {
                let is_kept = self.purpose == Purpose::Sandbox
                    && kind.is_dir()
                    && is_build_output(&folder, &name);
                if !is_kept {
                    remove_by_force(&folder.join(name))?;
                    self.has_changed = true;
                }
            }
        }
        Ok(())
    }
}

/// A hard link to the original won't do as its copy.
fn is_alike(original: &Metadata, copy: &Metadata) -> bool {
    copy.is_file()
        && copy.len() == original.len()
        && copy.permissions() == original.permissions()
        && !os::is_same_file(original, copy)
}

/// Never writes into the file at `place`, which may have other names.
pub(super) fn replace_with_copy(original: &Path, place: &Path) -> Result<()> {
    remove_by_force(place)?;
    fs::copy(original, place).on("write", place)?;
    mark_as_new(place)
}

/// The file system's own clock may lag behind, and some systems copy a file's time stamp with it.
fn mark_as_new(file: &Path) -> Result<()> {
    File::open(file)
        .and_then(|opened| opened.set_modified(SystemTime::now()))
        .on("write", file)
}

fn has_content(path: &Path, mut content: impl BufRead) -> io::Result<bool> {
    let mut present = BufReader::new(File::open(path)?);
    loop {
        let found = present.fill_buf()?;
        let expected = content.fill_buf()?;
        let common = found.len().min(expected.len());
        if common == 0 {
            return Ok(found.is_empty() && expected.is_empty());
        }
        if found[..common] != expected[..common] {
            return Ok(false);
        }
        present.consume(common);
        content.consume(common);
    }
}

fn put_content(content: &[u8], place: &Path) -> Result<()> {
    let is_file = fs::symlink_metadata(place).is_ok_and(|present| present.is_file());
    if is_file && has_content(place, content).unwrap_or(false) {
        return Ok(());
    }
    remove_by_force(place)?;
    fs::write(place, content).on("write", place)?;
    mark_as_new(place)
}

fn put_link(target: &Path, place: &Path) -> Result<()> {
    if fs::read_link(place).is_ok_and(|present| present == target) {
        return Ok(());
    }
    remove_by_force(place)?;
    os::make_link(target, place).on("create", place)
}

fn put_folder(place: &Path) -> Result<()> {
    if let Ok(present) = fs::symlink_metadata(place)
        && present.is_dir()
    {
        return os::open_to_owner(place, &present).on("write", place);
    }
    remove(place)?;
    fs::create_dir(place).on("create", place)
}

/// A test may leave a folder that nobody may change.
pub(super) fn remove_by_force(path: &Path) -> Result<()> {
    if remove(path).is_ok() {
        return Ok(());
    }
    if let Ok(present) = fs::symlink_metadata(path)
        && present.is_dir()
    {
        os::open_to_owner(path, &present).on("remove", path)?;
        for name in entries_of(path)?.keys() {
            remove_by_force(&path.join(name))?;
        }
    }
    remove(path)
}
