//! A copy of a project for the user to keep.

use std::fs;
use std::path::Path;

use super::mirror::{Purpose, mirror};
use super::survey::Originals;
use crate::error::{Error, IoContext, Result};

/// Copies a project without its build output, version control and `.firmcov`. Files that `to`
/// already holds are replaced or left, never removed. No link in the copy leads to a source outside
/// it.
pub(crate) fn copy_project(from: &Path, to: &Path) -> Result<()> {
    let project = from.canonicalize().on("open", from)?;
    fs::create_dir_all(to).on("create", to)?;
    let to = to.canonicalize().on("open", to)?;
    if project.starts_with(&to) {
        return Err(Error::input(format!(
            "cannot copy {} over itself: choose another folder",
            from.display()
        )));
    }

    let originals = Originals {
        parts: vec![project.clone()],
        base: project.clone(),
        project,
    };
    mirror(&originals.survey(&to)?, &to, Purpose::Export)?;
    Ok(())
}
