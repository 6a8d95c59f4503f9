//! A digest of a project's code: equal digests mean that a test ran on the same thing.

use std::ffi::OsStr;
use std::fs;
use std::path::Path;

use sha2::{Digest, Sha256};

use crate::digest::{digest_of, hexadecimal};
use crate::error::{IoContext, Result};
use crate::layout::{MANIFESTS, VERSION_FILES, walk_inputs};
use crate::settings::Settings;
use crate::syntax::MOST_BYTES;

const CODE_EXTENSIONS: [&str; 7] = ["rs", "java", "kt", "groovy", "scala", "gradle", "kts"];
/// Folders all of whose files may bear on a test. Reports and the like lie elsewhere.
const CODE_FOLDERS: [&str; 6] = ["src", "test", "tests", "testdata", "fixtures", "resources"];

pub(crate) fn digest_of_project(root: &Path, settings: &Settings) -> Result<String> {
    let mut digest = Sha256::new();
    digest.update(digest_of(&(&settings.features, &settings.arguments)));
    for entry in walk_inputs(root) {
        let entry = entry.map_err(std::io::Error::from).on("read", root)?;
        let file = entry.path();
        let path = file.strip_prefix(root).unwrap_or(file);
        if !bears_on_tests(path) || !file.is_file() {
            continue;
        }
        let size = fs::metadata(file).on("read", file)?.len();
        digest.update(format!("{}\0{size}\0", path.display()));
        if size <= MOST_BYTES as u64 {
            digest.update(fs::read(file).on("read", file)?);
        }
    }
    Ok(hexadecimal(&digest.finalize()[..16]))
}

fn bears_on_tests(path: &Path) -> bool {
    let is_one_of = |name: Option<&OsStr>, names: &[&str]| {
        names.iter().any(|listed| name == Some(listed.as_ref()))
    };
    is_one_of(path.extension(), &CODE_EXTENSIONS)
        || is_one_of(path.file_name(), &MANIFESTS)
        || is_one_of(path.file_name(), &VERSION_FILES)
        || path.iter().any(|part| is_one_of(Some(part), &CODE_FOLDERS))
}
