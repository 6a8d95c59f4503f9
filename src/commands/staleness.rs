//! Whether a project's sources are still those that a stored run measured.

use std::fs;
use std::path::Path;

use crate::coverage::MeasuredFile;
use crate::files::SourceEncoding;
use crate::report::last_run::Staleness;
use crate::settings::Settings;
use crate::source::digest_of_project;
use crate::store::StoredRun;

/// Of the code, tests and manifests in `root`, whatever flags a run has. `None` if some of them
/// can't be read, which a run then reports itself.
pub(super) fn digest_of_sources(root: &Path) -> Option<String> {
    digest_of_project(root, &Settings::default()).ok()
}

/// `None` if nothing is seen to have changed.
pub(super) fn staleness(root: &Path, run: &StoredRun) -> Option<Staleness> {
    let files = run.measurement.files.iter();
    let changed_files: Vec<String> = files
        .filter(|file| has_changed(root, file))
        .map(|file| file.path.clone())
        .collect();

    let sources = &run.context.sources;
    let is_stale =
        !changed_files.is_empty() || (sources.is_some() && *sources != digest_of_sources(root));
    is_stale.then_some(Staleness { changed_files })
}

fn has_changed(root: &Path, file: &MeasuredFile) -> bool {
    // Imported coverage may have come without its sources.
    if file.text.is_empty() {
        return false;
    }
    match fs::read(root.join(&file.path)) {
        Ok(bytes) => !reads_as(&bytes, &file.text),
        Err(_) => true,
    }
}

fn reads_as(bytes: &[u8], text: &str) -> bool {
    let (decoded, encoding) = SourceEncoding::decode(bytes, None);
    match encoding {
        SourceEncoding::Known(_) => decoded == text,
        // Only the build knows this file's encoding, so its other lines can't be compared.
        SourceEncoding::Bytes => ascii_lines(&decoded).eq(ascii_lines(text)),
    }
}

fn ascii_lines(text: &str) -> impl Iterator<Item = Option<&str>> {
    text.lines().map(|line| line.is_ascii().then_some(line))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_in_the_encoding_of_its_build_is_not_taken_for_changed() {
        assert!(reads_as(b"a\n// \x83\x5C\n", "a\n// ソ\n"));
        assert!(!reads_as(b"b\n// \x83\x5C\n", "a\n// ソ\n"));
        assert!(!reads_as("// é".as_bytes(), "// è"));
    }
}
