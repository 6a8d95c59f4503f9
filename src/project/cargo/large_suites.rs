//! Finding the packages with so many tests that the start of a test binary is what takes the time.
//!
//! At each start, a test binary relocates and copies the descriptions of all its tests. The wrapper
//! builds those of a large package to do neither. That takes an unstable interface of libtest's, so
//! other packages are built plainly.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};

use super::workspace::{Workspace, folder_of};
use crate::error::{IoContext, Result};
use crate::files::write_whole;
use crate::layout::walk_inputs;
use crate::sandbox::Sandbox;

const MANY_TESTS: usize = 1000;

pub(super) fn large_packages(workspace: &Workspace, sandbox: &Sandbox) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for package in workspace.chosen() {
        let folder = workspace.moved_to(sandbox.snapshot(), folder_of(package));
        if marker(&package.name, sandbox).exists() || count_test_attributes(&folder)? >= MANY_TESTS
        {
            names.push(package.name.to_string());
        }
    }
    Ok(names)
}

/// Tests that a macro writes can't be counted before the first build, so later runs are told.
pub(super) fn note_suite_size(package: &str, tests: usize, sandbox: &Sandbox) -> Result<()> {
    let marker = marker(package, sandbox);
    if tests >= MANY_TESTS && !marker.exists() {
        write_whole(&marker, "")?;
    }
    Ok(())
}

fn marker(package: &str, sandbox: &Sandbox) -> PathBuf {
    sandbox.shared.join("large-packages").join(package)
}

/// Counts `#[test]`, and the likes of `#[tokio::test]`.
fn count_test_attributes(folder: &Path) -> Result<usize> {
    let mut count = 0;
    for entry in walk_inputs(folder).flatten() {
        let path = entry.path();
        if path.extension() == Some(OsStr::new("rs")) && entry.file_type().is_file() {
            let bytes = fs::read(path).on("read", path)?;
            count += String::from_utf8_lossy(&bytes).matches("test]").count();
        }
    }
    Ok(count)
}
