//! Production code that a build leaves out, and that no gate therefore judges.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::file::Source;
use super::filter::SourceFilter;
use super::loader::{Sources, can_hold_code};
use super::places::place;
use crate::coverage::{ChangedLines, Unbuilt};
use crate::files::relative;
use crate::project::SourceEntry;
use crate::syntax::{Regions, Span};

/// Folders whose sources are no production code, wherever they lie.
const TEST_FOLDERS: [&str; 6] = [
    "benches",
    "buildSrc",
    "examples",
    "resources",
    "test",
    "tests",
];

/// `disabled` is what the build left out of `source`, or `None` for all of it.
pub(crate) fn unbuilt_parts(source: &Source, disabled: Option<&Regions>) -> Vec<Unbuilt> {
    let tree = &source.tree;
    let test_code = tree.disabled(&[None]);
    let spans: Vec<Span> = match disabled {
        Some(disabled) => disabled
            .spans()
            .filter(|span| !test_code.hold(span.start))
            .collect(),
        None => vec![Span::new(0, tree.text.len())],
    };
    let unbuilt = |span: Span| {
        let place = place(tree, span);
        Unbuilt {
            path: source.path.clone(),
            line: place.line,
            last_line: place.last_line,
        }
    };
    spans.into_iter().map(unbuilt).collect()
}

/// The changed lines of files that lie where production code does, but that the build doesn't know:
/// those of another package or language.
pub(crate) fn changed_strangers(
    sources: &Sources,
    filter: &SourceFilter,
    changed: &ChangedLines,
) -> Vec<Unbuilt> {
    let mut unbuilt = Vec::new();
    for (path, ranges) in &changed.0 {
        if sources.has(path)
            || sources.strays.contains(path)
            || is_in_test_module(path, &sources.test_modules)
            || !filter.takes(path)
            || !lies_among_production_code(path)
        {
            continue;
        }
        for range in ranges {
            unbuilt.push(Unbuilt {
                path: path.clone(),
                line: range.first,
                last_line: range.last,
            });
        }
    }
    unbuilt
}

pub(super) fn is_in_test_module(path: &str, test_modules: &[PathBuf]) -> bool {
    let mut modules = test_modules.iter();
    modules.any(|module| Path::new(path).starts_with(module))
}

/// The Rust files in the folders of the crates' roots, and below them, but not in other packages.
pub(super) fn rust_files_around(root: &Path, entries: &[SourceEntry]) -> BTreeSet<String> {
    let mut folders = BTreeSet::new();
    for entry in entries.iter().filter(|entry| entry.path.ends_with(".rs")) {
        folders.extend(Path::new(&entry.path).parent());
    }

    let mut files = BTreeSet::new();
    for folder in folders {
        let walk = WalkDir::new(root.join(folder)).into_iter();
        let is_of_package =
            |it: &DirEntry| it.depth() == 0 || !it.path().join("Cargo.toml").exists();
        for found in walk.filter_entry(is_of_package).flatten() {
            if found.path().extension() == Some(OsStr::new("rs")) && found.path().is_file() {
                files.extend(relative(root, found.path()));
            }
        }
    }
    files.retain(|path| !is_beside_production_code(path));
    files
}

/// Where a crate's root lies beside its manifest, so do its tests and its build script.
fn is_beside_production_code(path: &str) -> bool {
    let mut parts = path.split('/');
    parts.any(|part| TEST_FOLDERS.contains(&part) || matches!(part, "target" | "build.rs" | ".."))
}

fn lies_among_production_code(path: &str) -> bool {
    let parts: Vec<&str> = path.split('/').collect();
    let Some(src) = parts.iter().position(|&part| part == "src") else {
        return false;
    };
    let is_other_source_set = parts.get(src + 2) == Some(&"java") && parts[src + 1] != "main";
    let is_among_tests = parts
        .iter()
        .take(src + 3)
        .any(|part| TEST_FOLDERS.contains(part));
    parts[0] != ".." && can_hold_code(path) && !is_other_source_set && !is_among_tests
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn production_code_lies_under_src_and_apart_from_tests() {
        for path in [
            "src/a.rs",
            "tool/src/bin/b.rs",
            "m/src/main/java/com/test/A.java",
        ] {
            assert!(lies_among_production_code(path), "{path}");
        }
        for path in [
            "build.rs",
            "tests/data/src/a.rs",
            "src/test/java/A.java",
            "src/jmh/java/A.java",
            "../x/src/a.rs",
        ] {
            assert!(!lies_among_production_code(path), "{path}");
        }
    }
}
