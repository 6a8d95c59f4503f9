//! The root files of the crates that may hold tests, asked of Cargo in the user's own folder, which it leaves as it is.

use std::path::{Path, PathBuf};

use cargo_metadata::MetadataCommand;

use super::workspace::prefix_among;
use crate::error::{Error, Result};

pub(in crate::project) struct TestRoot {
    /// The first two parts of the ids of its tests.
    pub prefix: String,
    pub path: PathBuf,
    pub edition: u16,
}

/// `root` is canonical.
pub(in crate::project) fn test_roots(root: &Path) -> Result<Vec<TestRoot>> {
    let metadata = MetadataCommand::new()
        .current_dir(root)
        .no_deps()
        .exec()
        .map_err(|cause| {
            Error::project(format!(
                "Cargo cannot read {}: {cause}",
                root.join("Cargo.toml").display()
            ))
        })?;
    let mut roots = Vec::new();
    for package in metadata
        .packages
        .iter()
        .filter(|package| package.manifest_path.starts_with(root))
    {
        roots.extend(
            package
                .targets
                .iter()
                .filter(|target| target.test)
                .map(|target| TestRoot {
                    prefix: prefix_among(&metadata.packages, &package.name, target),
                    path: target.src_path.clone().into(),
                    edition: target.edition.as_str().parse().unwrap_or(2024),
                }),
        );
    }
    Ok(roots)
}
