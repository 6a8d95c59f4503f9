//! The root files of the crates that may hold tests. Cargo is asked in the user's own folder, which
//! it leaves as it is.

use std::path::{Path, PathBuf};

use cargo_metadata::MetadataCommand;

use super::targets::{edition_of, prefix_of};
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
    for package in &metadata.packages {
        if !package.manifest_path.starts_with(root) {
            continue;
        }
        for target in package.targets.iter().filter(|target| target.test) {
            roots.push(TestRoot {
                prefix: prefix_of(package, target),
                path: target.src_path.clone().into(),
                edition: edition_of(target),
            });
        }
    }
    Ok(roots)
}
