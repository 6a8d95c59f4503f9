//! From the flags that name a project and its store to what the commands take.

use std::path::Path;

use crate::cli::store_args::StoreFlags;
use crate::commands::flaky::StoredProject;
use crate::error::Result;

pub(in crate::cli) fn stored_project(root: &Path, flags: &StoreFlags) -> Result<StoredProject> {
    Ok(StoredProject {
        root: root.to_owned(),
        settings: flags.settings_of(root)?,
    })
}
