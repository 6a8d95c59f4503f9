//! A digest of a project's code: equal digests mean that a test ran on the same thing.

use std::fs;
use std::path::Path;

use sha2::{Digest, Sha256};

use crate::digest::{digest_of, hexadecimal};
use crate::layout::{MANIFESTS, VERSION_FILES, walk_inputs};
use crate::settings::Settings;
use crate::syntax::{MOST_BYTES, is_among};

const CODE: &str = "rs java kt groovy scala gradle kts";
/// Folders all of whose files may bear on a test. Reports and the like lie elsewhere.
const CODE_FOLDERS: &str = "src test tests testdata fixtures resources";

pub(crate) fn of_project(root: &Path, settings: &Settings) -> String {
    let mut digest = Sha256::new();
    digest.update(digest_of(&(&settings.features, &settings.arguments)));
    for entry in walk_inputs(root).flatten() {
        let path = entry.path().strip_prefix(root).unwrap_or(entry.path());
        let is_listed = |name: Option<&std::ffi::OsStr>, list: &str| {
            name.is_some_and(|name| is_among(&name.to_string_lossy(), list))
        };
        let matters = is_listed(path.extension(), CODE)
            || MANIFESTS
                .iter()
                .chain(&VERSION_FILES)
                .any(|name| entry.file_name() == *name)
            || path.iter().any(|part| is_listed(Some(part), CODE_FOLDERS));
        if let Some(size) = fs::metadata(entry.path())
            .ok()
            .filter(|found| matters && found.is_file())
            .map(|found| found.len())
        {
            digest.update(format!("{}\0{size}\0", path.display()));
            if size <= MOST_BYTES as u64 {
                digest.update(fs::read(entry.path()).unwrap_or_default());
            }
        }
    }
    hexadecimal(&digest.finalize()[..16])
}
