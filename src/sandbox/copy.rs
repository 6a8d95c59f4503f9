//! One copy of the project, to build and test in.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::listing::{Entry, FileListing};
use super::mirror::{Purpose, mirror};
use super::snapshot::Snapshot;
use crate::error::{Error, IoContext, Result};
use crate::files::{normalized, path_between};
use crate::language::Language;

/// Every probe names the runtime.
const SIGN_OF_PROBES: &str = "__firmcov";

pub(crate) struct Sandbox {
    /// The copy of the project's top folder.
    pub root: PathBuf,
    /// For this sandbox's logs, hits and other files that aren't part of the copy.
    pub scratch: PathBuf,
    /// For what all of the project's sandboxes share, such as the compiled runtime.
    pub shared: PathBuf,
    pub is_original: bool,
    /// Whether the project's lints apply, as they must to a copy that the user will build.
    pub keeps_lints: bool,
    /// Holds `root`, and around it the copies of what the build needs from outside the project.
    pub top: PathBuf,
    snapshot: Arc<Snapshot>,
}

impl Sandbox {
    pub(super) fn create(folder: &Path, shared: PathBuf, snapshot: &Arc<Snapshot>) -> Result<Self> {
        let top = folder.join("copy");
        let sandbox = Self {
            root: snapshot.listing.place_in(&top, &snapshot.originals.project),
            scratch: folder.join("scratch"),
            shared,
            is_original: false,
            keeps_lints: false,
            top,
            snapshot: Arc::clone(snapshot),
        };
        for folder in [&sandbox.top, &sandbox.scratch, &sandbox.shared] {
            fs::create_dir_all(folder).on("create", folder)?;
        }
        Ok(sandbox)
    }

    pub fn with_lints(self) -> Self {
        Self {
            keeps_lints: true,
            ..self
        }
    }

    /// The project's top folder as it was when the run began. Nothing may write there.
    pub fn snapshot(&self) -> &Path {
        &self.snapshot.root
    }

    /// The folder of the snapshot for which `top` stands.
    pub fn snapshot_top(&self) -> &Path {
        &self.snapshot.top
    }

    /// The user's own folder, for which [`Self::root`] stands.
    pub fn project(&self) -> &Path {
        &self.snapshot.originals.project
    }

    /// A number that changes from one run to the next if the user has added, changed or removed a
    /// file that `matters`. That is given the user's own paths.
    pub fn snapshot_version(&self, matters: impl Fn(&Path) -> bool) -> u64 {
        self.snapshot.version(matters)
    }

    /// Makes the copy equal to the snapshot, but for `changed` (relative path, content), whatever a
    /// test has changed or left. Only files that differ are written, and build output stays, so
    /// that the next build is incremental.
    pub fn fill(&self, changed: &[(String, Vec<u8>)]) -> Result<()> {
        self.refill(changed)?;
        Ok(())
    }

    /// The same. Tells whether a file had been added, or one of the user's changed.
    pub fn refill(&self, changed: &[(String, Vec<u8>)]) -> Result<bool> {
        let mut listing = self.snapshot.listing_for_sandbox()?;
        for (relative_path, content) in changed {
            let path = normalized(&self.snapshot.originals.project.join(relative_path));
            if !path.starts_with(&listing.base) {
                let flaw = format!("{relative_path} lies outside the sandbox");
                return Err(Error::internal(flaw));
            }
            listing.make_way_to(&path)?;
            listing
                .entries
                .insert(path, Entry::Content(content.clone()));
        }
        mirror(&listing, &self.top, Purpose::Sandbox)
    }

    /// As [`Self::fill`], but sources that hold probes stay: most will be filled in just as they
    /// are, and the build should find those untouched.
    pub fn fill_around_probes(&self) -> Result<()> {
        let mut listing = self.snapshot.listing_for_sandbox()?;
        self.spare_probed_sources(&mut listing);
        mirror(&listing, &self.top, Purpose::Sandbox)?;
        Ok(())
    }

    fn spare_probed_sources(&self, listing: &mut FileListing) {
        for (path, entry) in &mut listing.entries {
            if Language::of_file(path).is_some()
                && let Ok(present) = fs::read(self.snapshot.listing.place_in(&self.top, path))
                && String::from_utf8_lossy(&present).contains(SIGN_OF_PROBES)
            {
                *entry = Entry::Content(present);
            }
        }
    }

    /// Where this sandbox holds its copy of a file or folder of the user's, if it does.
    pub fn copy_of(&self, original: &Path) -> Option<PathBuf> {
        self.snapshot.originals.part_with(original)?;
        Some(self.snapshot.listing.place_in(&self.top, original))
    }

    /// `text` with the user's own paths in place of the sandbox's and the snapshot's.
    pub fn in_users_terms(&self, text: &str) -> String {
        let originals = &self.snapshot.originals;
        let seen_from_project = path_between(&originals.project, &self.top);
        let mut text = text.to_owned();
        for top in [&self.top, &self.snapshot.top, &seen_from_project] {
            text = text.replace(&as_prefix(top), &as_prefix(&originals.base));
        }
        text
    }
}

fn as_prefix(folder: &Path) -> String {
    folder.join("").to_string_lossy().into_owned()
}
