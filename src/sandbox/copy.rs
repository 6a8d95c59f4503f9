//! Bringing a copy up to date with its original, with as few writes as possible.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsStr;
use std::fs::{self, File, Metadata};
use std::io::{self, BufRead, BufReader};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use super::{Originals, stop_if_interrupted};
use crate::error::{IoContext, Result};
use crate::files::{entries_of, path_between, readable, remove};
use crate::language::Language;
use crate::layout::{holds_manifest, is_left_out, is_made_by_build};

/// What makes a repository, but for its objects, which the copy borrows.
const GIT_STATE: [&str; 7] = [
    "HEAD",
    "config",
    "index",
    "packed-refs",
    "refs",
    "reftable",
    "shallow",
];

pub(super) enum Purpose<'a> {
    /// A copy of firmcov's own, from which all strays are removed. The paths are those in the copy.
    Sandbox {
        changed: BTreeMap<PathBuf, &'a [u8]>,
        kept: BTreeSet<PathBuf>,
        spares_probed: bool,
    },
    /// A copy for the user, in a folder of theirs.
    Export,
}

pub(super) struct Copier<'a> {
    originals: &'a Originals,
    copies: &'a Path,
    purpose: Purpose<'a>,
    /// The linked folders that the walk is inside, so that a loop of links ends.
    followed: Vec<PathBuf>,
}

impl<'a> Copier<'a> {
    pub fn new(originals: &'a Originals, copies: &'a Path, purpose: Purpose<'a>) -> Self {
        Self {
            originals,
            copies,
            purpose,
            followed: Vec::new(),
        }
    }

    pub fn copy(mut self) -> Result<()> {
        for part in &self.originals.parts {
            let to = self.originals.place_in(self.copies, part);
            self.make_way_to(&to)?;
            self.entry(part, &to)?;
        }
        let Purpose::Sandbox { changed, .. } = &self.purpose else {
            return Ok(());
        };
        for (path, content) in changed {
            self.make_way_to(path)?;
            put(path, content)?;
        }
        Ok(())
    }

    /// Makes real folders of all above `path`, so that writing it can't go through a link.
    fn make_way_to(&self, path: &Path) -> Result<()> {
        let above = path
            .ancestors()
            .skip(1)
            .take_while(|folder| folder.starts_with(self.copies));
        above
            .collect::<Vec<_>>()
            .into_iter()
            .rev()
            .try_for_each(make_folder)
    }

    fn entry(&mut self, from: &Path, to: &Path) -> Result<()> {
        let Some(metadata) = readable(fs::symlink_metadata(from)).on("read", from)? else {
            return Ok(());
        };
        match &self.purpose {
            Purpose::Sandbox { changed, .. } if changed.contains_key(to) => Ok(()),
            Purpose::Sandbox {
                spares_probed: true,
                ..
            } if is_probed(to) => Ok(()),
            _ if metadata.is_symlink() => self.link(from, to),
            _ if metadata.is_dir() => self.folder(from, to),
            _ if metadata.is_file() => copy_file(from, &metadata, to),
            // A socket, pipe or device has no content to copy.
            _ => Ok(()),
        }
    }

    fn folder(&mut self, from: &Path, to: &Path) -> Result<()> {
        stop_if_interrupted()?;
        make_folder(to)?;
        let mut entries = entries_of(from)?;
        entries.retain(|name, _| !is_left_out(from, name) && from.join(name) != self.copies);
        if let Purpose::Sandbox { changed, kept, .. } = &self.purpose {
            for name in entries_of(to)?
                .into_keys()
                .filter(|name| !entries.contains_key(name))
            {
                let stray = to.join(&name);
                let is_wanted =
                    holds_any(changed, &stray) || kept.iter().any(|path| path.starts_with(&stray));
                if !is_wanted && !outlasts_fills(from, &name) {
                    remove(&stray)?;
                }
            }
            if from.join(".git/objects").is_dir() {
                self.repository(&from.join(".git"), &to.join(".git"))?;
            }
        }
        entries
            .keys()
            .try_for_each(|name| self.entry(&from.join(name), &to.join(name)))
    }

    /// Gives the copy a repository of its own, so that a build can ask git and can't change the user's.
    fn repository(&mut self, from: &Path, to: &Path) -> Result<()> {
        let alternates = to.join("objects/info/alternates");
        self.make_way_to(&alternates)?;
        put(
            &alternates,
            &[from.join("objects").as_os_str().as_bytes(), b"\n"].concat(),
        )?;
        GIT_STATE
            .iter()
            .try_for_each(|name| self.entry(&from.join(name), &to.join(name)))
    }

    /// A link to what is copied leads to the copy. What it leads to elsewhere is copied in its place, unless that
    /// is a folder without sources, which may be huge.
    fn link(&mut self, from: &Path, to: &Path) -> Result<()> {
        let Ok(target) = from.canonicalize() else {
            return put_link(to, &fs::read_link(from).on("read", from)?);
        };
        let holds_changes =
            matches!(&self.purpose, Purpose::Sandbox { changed, .. } if holds_any(changed, to));
        if !holds_changes && self.is_copied(&target) {
            return put_link(
                to,
                &path_between(
                    to.parent().unwrap_or(to),
                    &self.originals.place_in(self.copies, &target),
                ),
            );
        }
        if !target.is_dir() {
            return self.entry(&target, to);
        }
        let is_loop =
            self.originals.project.starts_with(&target) || self.followed.contains(&target);
        if holds_changes || (!is_loop && holds_sources(&target)) {
            self.followed.push(target.clone());
            self.folder(&target, to)?;
            self.followed.pop();
            return Ok(());
        }
        put_link(to, &target)
    }

    fn is_copied(&self, path: &Path) -> bool {
        let Some(part) = self
            .originals
            .parts
            .iter()
            .find(|part| path.starts_with(part))
        else {
            return false;
        };
        let mut steps = path.ancestors().take_while(|step| step != part);
        !steps.any(|step| {
            step.parent()
                .zip(step.file_name())
                .is_some_and(|(folder, name)| is_left_out(folder, name))
        })
    }
}

fn holds_any(changed: &BTreeMap<PathBuf, &[u8]>, folder: &Path) -> bool {
    changed
        .range(folder.to_owned()..)
        .next()
        .is_some_and(|(path, _)| path.starts_with(folder))
}

fn is_source(path: &Path) -> bool {
    Language::of_file(path).is_some()
}

fn is_probed(copy: &Path) -> bool {
    is_source(copy)
        && copy.is_file()
        && fs::read_to_string(copy).is_ok_and(|text| text.contains("__firmcov"))
}

fn holds_sources(folder: &Path) -> bool {
    let mut near = walkdir::WalkDir::new(folder)
        .into_iter()
        .flatten()
        .take(2000);
    holds_manifest(folder) || near.any(|entry| is_source(entry.path()))
}

/// Whether the copy of `folder` keeps an entry that the original lacks.
fn outlasts_fills(folder: &Path, name: &OsStr) -> bool {
    is_made_by_build(folder, name) || (name == ".git" && folder.join(".git/objects").is_dir())
}

/// The copy gets a fresh time stamp: with the original's, a build tool could take older output for current.
fn copy_file(from: &Path, metadata: &Metadata, to: &Path) -> Result<()> {
    let Some(original) = readable(File::open(from)).on("read", from)? else {
        return Ok(());
    };
    let is_alike = |copy: Metadata| {
        copy.is_file()
            && copy.len() == metadata.len()
            && copy.permissions() == metadata.permissions()
    };
    if fs::symlink_metadata(to).is_ok_and(is_alike)
        && has_content(to, BufReader::new(&original)).unwrap_or(false)
    {
        return Ok(());
    }
    remove(to)?;
    fs::copy(from, to).on("write", to)?;
    // Some systems carry the time stamp over.
    File::open(to)
        .and_then(|copy| copy.set_modified(std::time::SystemTime::now()))
        .on("write", to)
}

fn has_content(path: &Path, mut content: impl BufRead) -> io::Result<bool> {
    let mut present = BufReader::new(File::open(path)?);
    loop {
        let (ours, theirs) = (present.fill_buf()?, content.fill_buf()?);
        let common = ours.len().min(theirs.len());
        if common == 0 || ours[..common] != theirs[..common] {
            return Ok(ours.is_empty() && theirs.is_empty());
        }
        present.consume(common);
        content.consume(common);
    }
}

fn put(path: &Path, content: &[u8]) -> Result<()> {
    if fs::symlink_metadata(path).is_ok_and(|present| present.is_file())
        && has_content(path, content).unwrap_or(false)
    {
        return Ok(());
    }
    remove(path)?;
    fs::write(path, content).on("write", path)
}

fn put_link(path: &Path, target: &Path) -> Result<()> {
    if fs::read_link(path).is_ok_and(|present| present == target) {
        return Ok(());
    }
    remove(path)?;
    symlink(target, path).on("create", path)
}

fn make_folder(path: &Path) -> Result<()> {
    if fs::symlink_metadata(path).is_ok_and(|present| present.is_dir()) {
        return Ok(());
    }
    remove(path)?;
    fs::create_dir(path).on("create", path)
}
