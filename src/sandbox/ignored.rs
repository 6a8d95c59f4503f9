//! Finding bulk that git ignores, such as downloaded data or `node_modules`.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use ignore::WalkBuilder;

use super::listing::{Entry, FileListing};
use crate::layout::{is_code_or_manifest, is_left_out};

/// Less than this is cheap enough to copy for each sandbox.
const LEAST_BULK_BYTES: u64 = 16 << 20;
/// What even the smallest file takes on a disk.
const BLOCK_BYTES: u64 = 4096;

/// The listed files that git ignores, sources aside, if together they are large; else none.
pub(super) fn ignored_bulk(listing: &FileListing, parts: &[PathBuf]) -> HashSet<PathBuf> {
    let mut files = Vec::new();
    for (path, entry) in &listing.entries {
        if matches!(entry, Entry::File(_)) && !is_code_or_manifest(path) {
            files.push(path);
        }
    }
    if !is_large(&files) {
        return HashSet::new();
    }

    let mut heeded = HashSet::new();
    for part in parts {
        heeded.extend(not_ignored(part));
    }
    files.retain(|path| !heeded.contains(*path));
    if !is_large(&files) {
        return HashSet::new();
    }
    files.into_iter().cloned().collect()
}

fn is_large(files: &[&PathBuf]) -> bool {
    let mut bytes = 0;
    for file in files {
        bytes += fs::metadata(file).map_or(0, |found| found.len().max(BLOCK_BYTES));
        if bytes >= LEAST_BULK_BYTES {
            return true;
        }
    }
    false
}

/// Follows no link, so what lies behind one counts as ignored: git doesn't hold that either.
fn not_ignored(part: &Path) -> impl Iterator<Item = PathBuf> {
    let walk = WalkBuilder::new(part)
        .hidden(false)
        .ignore(false)
        .require_git(false)
        .filter_entry(|entry| {
            let folder = entry.path().parent();
            !folder.is_some_and(|folder| is_left_out(folder, entry.file_name()))
        })
        .build();
    walk.flatten().map(ignore::DirEntry::into_path)
}
