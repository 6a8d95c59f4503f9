//! The user's files as they were when a run began. Every sandbox is filled from here.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use super::ignored::ignored_bulk;
use super::listing::{Entry, FileListing};
use super::mirror::{Purpose, mirror, replace_with_copy};
use super::repository::{list_repositories, work_tree_around};
use super::survey::Originals;
use crate::error::{Error, IoContext, Result};
use crate::layout::{is_code_or_manifest, parts_of};
use crate::os::FileStamp;

/// Sources that are saved while they are copied are copied again, but not for ever.
const MOST_ATTEMPTS: usize = 3;

pub(super) struct Snapshot {
    pub originals: Originals,
    /// The frozen copy of the project's top folder.
    pub root: PathBuf,
    /// Holds `root`, and around it the copies of what the build needs from outside the project.
    pub top: PathBuf,
    /// Its files are the frozen ones.
    pub listing: FileListing,
    /// Of each frozen file. It changes only when the file's content or permissions do.
    stamps: BTreeMap<PathBuf, FileStamp>,
    /// The files that all sandboxes share by hard links, until a test writes to them.
    shared: Mutex<BTreeMap<PathBuf, SharedFile>>,
}

/// The user's file, from which the frozen one can be restored.
struct SharedFile {
    original: PathBuf,
    original_stamp: Option<FileStamp>,
}

impl Snapshot {
    /// Brings the copy in `folder` up to date. `project` is canonical.
    pub fn take(project: &Path, folder: &Path) -> Result<Self> {
        let top = folder.join("copy");
        fs::create_dir_all(&top).on("create", &top)?;

        let mut attempts = 0;
        loop {
            let originals = originals_of(project)?;
            let mut listing = originals.survey(&top)?;
            let bulk = ignored_bulk(&listing, &originals.parts);
            list_repositories(&mut listing)?;

            let before = stamps_of_code(&listing);
            mirror(&listing, &top, Purpose::Snapshot)?;
            attempts += 1;
            if before == stamps_of_code(&listing) || attempts == MOST_ATTEMPTS {
                return Ok(Self::of_mirrored(originals, top, &listing, &bulk));
            }
        }
    }

    fn of_mirrored(
        originals: Originals,
        top: PathBuf,
        live: &FileListing,
        bulk: &HashSet<PathBuf>,
    ) -> Self {
        let mut listing = FileListing::new(&live.base);
        let mut stamps = BTreeMap::new();
        let mut shared = BTreeMap::new();
        for (path, entry) in &live.entries {
            if !matches!(entry, Entry::File(_) | Entry::Content(_)) {
                listing.entries.insert(path.clone(), entry.clone());
                continue;
            }
            let frozen = live.place_in(&top, path);
            // It has none if it was deleted since the survey.
            let Some(stamp) = stamp_of(&frozen) else {
                continue;
            };
            stamps.insert(path.clone(), stamp.ignoring_links());
            listing.entries.insert(path.clone(), Entry::File(frozen));

            if let Entry::File(original) = entry
                && bulk.contains(path)
            {
                let file = SharedFile {
                    original: original.clone(),
                    original_stamp: stamp_of(original),
                };
                shared.insert(path.clone(), file);
            }
        }
        Self {
            root: listing.place_in(&top, &originals.project),
            originals,
            top,
            listing,
            stamps,
            shared: Mutex::new(shared),
        }
    }

    /// What a sandbox without changes holds. A shared file that a test has written to is restored,
    /// and from then on each sandbox gets a copy of its own.
    pub fn listing_for_sandbox(&self) -> Result<FileListing> {
        let mut listing = self.listing.clone();
        let mut shared = self.shared.lock().unwrap_or_else(PoisonError::into_inner);
        let mut restored = Vec::new();
        for (path, file) in shared.iter() {
            let frozen = listing.place_in(&self.top, path);
            let stamp = stamp_of(&frozen).map(FileStamp::ignoring_links);
            if stamp.as_ref() == self.stamps.get(path) {
                let link = Entry::SharedFile(frozen);
                listing.entries.insert(path.clone(), link);
            } else {
                file.restore(&frozen)?;
                restored.push(path.clone());
            }
        }
        for path in restored {
            shared.remove(&path);
        }
        Ok(listing)
    }

    /// A number that changes when a file or link that `matters` is added, changed or removed.
    pub fn version(&self, matters: impl Fn(&Path) -> bool) -> u64 {
        let mut hasher = DefaultHasher::new();
        for (path, entry) in self.listing.entries.iter().filter(|(it, _)| matters(it)) {
            path.hash(&mut hasher);
            self.stamps.get(path).hash(&mut hasher);
            if let Entry::Link(target) | Entry::OutwardLink(target) = entry {
                target.hash(&mut hasher);
            }
        }
        hasher.finish()
    }
}

impl SharedFile {
    fn restore(&self, frozen: &Path) -> Result<()> {
        if stamp_of(&self.original) != self.original_stamp {
            return Err(Error::input(format!(
                "{} was changed during the run, and a test has overwritten firmcov's copy; \
                 run again",
                self.original.display()
            )));
        }
        replace_with_copy(&self.original, frozen)
    }
}

/// The base lies above every part and above the work tree, so that their folders keep their names.
fn originals_of(project: &Path) -> Result<Originals> {
    let parts = parts_of(project)?;
    let mut tops: Vec<&Path> = parts.iter().map(PathBuf::as_path).collect();
    tops.extend(work_tree_around(project));

    let mut base = project.to_owned();
    for top in tops {
        while !top.starts_with(&base) || top == base {
            if !base.pop() {
                break;
            }
        }
    }
    Ok(Originals {
        project: project.to_owned(),
        parts,
        base,
    })
}

fn stamp_of(file: &Path) -> Option<FileStamp> {
    fs::metadata(file).ok().map(|found| FileStamp::of(&found))
}

fn stamps_of_code(listing: &FileListing) -> Vec<Option<FileStamp>> {
    let mut stamps = Vec::new();
    for entry in listing.entries.values() {
        if let Entry::File(file) = entry
            && is_code_or_manifest(file)
        {
            stamps.push(stamp_of(file));
        }
    }
    stamps
}
