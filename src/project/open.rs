//! Choosing the build tool of a project.

use std::path::Path;

use super::tool::{BuildOptions, BuildTool};
use super::{cargo, gradle, maven};
use crate::error::{Error, Result};
use crate::layout::{MANIFESTS, holds_manifest};
use crate::sandbox::Sandbox;

/// Opens the project at `root`, without writing to it. `sandbox` is a filled copy in which the tool
/// may be asked.
pub(crate) fn open(
    root: &Path,
    options: &BuildOptions,
    sandbox: &Sandbox,
) -> Result<Box<dyn BuildTool>> {
    if root.join("Cargo.toml").is_file() {
        return Ok(Box::new(cargo::Cargo::open(root, options, sandbox)?));
    }
    if root.join("pom.xml").is_file() {
        return maven::open(options, sandbox);
    }
    if holds_manifest(root) {
        gradle::open(options, sandbox)
    } else {
        Err(no_project(root))
    }
}

pub(crate) fn no_project(root: &Path) -> Error {
    Error::input(format!(
        "{} is no project: it holds none of {}",
        root.display(),
        MANIFESTS.join(", ")
    ))
}
