//! The folders of a sandbox that lie above the project's copy.

use std::path::Path;

use crate::sandbox::Sandbox;

/// The project's copy, and then each folder above it that holds copies of its neighbours.
pub(super) fn copied_folders(sandbox: &Sandbox) -> impl Iterator<Item = &Path> {
    let folders = sandbox.root.ancestors();
    folders.take_while(|folder| !sandbox.scratch.starts_with(folder))
}

/// The folder that holds all copies.
pub(super) fn top_of(sandbox: &Sandbox) -> &Path {
    copied_folders(sandbox).last().unwrap_or(&sandbox.root)
}
