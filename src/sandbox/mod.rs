//! Copies of a project to build in, and the child processes that run there.

use std::path::{Path, PathBuf};

use crate::error::Result;

/// All of one project's sandboxes. It holds a lock, so that a second run waits its turn.
pub(crate) struct Workshop {}

impl Workshop {
    /// `on_wait` is called once if another run holds the lock.
    pub fn open(_project: &Path, _on_wait: &dyn Fn()) -> Result<Self> {
        unimplemented!()
    }

    /// The sandbox of that name (any text), at the same path in every run. It is empty until it is filled.
    pub fn sandbox(&self, _name: &str) -> Result<Sandbox> {
        unimplemented!()
    }
}

/// One copy of the project.
pub(crate) struct Sandbox {
    /// The copy's top folder.
    pub root: PathBuf,
    /// For this sandbox's logs, hits and other files that aren't part of the copy.
    pub scratch: PathBuf,
    /// For what all of the project's sandboxes share, such as the compiled runtime.
    pub shared: PathBuf,
}

impl Sandbox {
    /// Makes the copy equal to the project, but for `changed` (relative path, content). Only files that differ
    /// are written, and build output stays, so that the next build is incremental.
    pub fn fill(&self, _changed: &[(String, Vec<u8>)]) -> Result<()> {
        unimplemented!()
    }
}

/// Copies a project without its build output, version control and `.firmcov`.
pub(crate) fn copy_project(_from: &Path, _to: &Path) -> Result<()> {
    unimplemented!()
}
