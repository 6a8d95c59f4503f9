//! The source lines that differ from an earlier revision.
//!
//! git's own diff of the work tree won't do. It doesn't look behind links, trusts the index about
//! which files changed, passes over ignored ones, and reads files that may have been saved since
//! the run began. So each source of the snapshot is compared with what its path led to in the base.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::bytes::Regex;
use walkdir::{DirEntry, WalkDir};

use super::base_tree::{BaseFile, BaseTree};
use super::command::Git;
use super::comparison::TextComparison;
use crate::coverage::ChangedLines;
use crate::error::{Error, IoContext, Result};
use crate::files::{path_between, readable};
use crate::language::Language;
use crate::layout::is_left_out;
use crate::workers::try_in_parallel;

/// Few enough for any system's limit on the length of a command.
const FILES_A_COMMAND: usize = 200;

/// A source as the run sees it.
struct SourceFile {
    /// From the project's folder.
    path: String,
    /// Where to read it.
    file: PathBuf,
}

/// A source that differs from the base.
struct ChangedSource<'t> {
    /// Links may give it several.
    paths: Vec<String>,
    file: PathBuf,
    base: Option<BaseFile<'t>>,
}

impl Git {
    /// Compares `snapshot`, a copy of this folder, with the merge base of `revision` and `HEAD`.
    ///
    /// Changed sources elsewhere in the repository are given too, as `../common/a.rs`.
    pub fn changed_since(&self, revision: &str, snapshot: &Path) -> Result<ChangedLines> {
        let base = self.merge_base(revision, "HEAD")?;
        self.require_visible_files()?;
        let top = self.at_top()?;
        let prefix = self.prefix()?;
        let tree = BaseTree::read(&top, &base)?;

        let mut sources = sources_in(snapshot, &top.folder)?;
        let mut deleted = Vec::new();
        let touched: BTreeSet<&String> = tree.touched_paths.iter().collect();
        for path in touched
            .into_iter()
            .filter(|path| Language::of_file(path).is_some())
        {
            let file = top.folder.join(path);
            let from_project = path_between(&top.folder.join(&prefix), &file);
            let copy = snapshot.join(&from_project);
            let is_outside = !path.starts_with(&prefix);
            if !copy.is_file() && !file.is_file() {
                deleted.extend(tree.file_at(path));
            } else if is_outside {
                sources.push(SourceFile {
                    path: from_project.to_string_lossy().into_owned(),
                    file: if copy.is_file() { copy } else { file },
                });
            }
        }

        let changed = self.changed_sources(sources, &tree, &prefix)?;
        compare(&changed, &deleted)
    }

    fn require_visible_files(&self) -> Result<()> {
        let listing = [
            "ls-files",
            "-z",
            "--cached",
            "--others",
            "--exclude-standard",
        ];
        if self.bytes(listing)?.is_empty() {
            let root = self.folder.display();
            return Err(Error::input(format!(
                "git ignores all of {root}, so --diff can't tell what changed there"
            )));
        }
        Ok(())
    }

    fn changed_sources<'t>(
        &self,
        sources: Vec<SourceFile>,
        tree: &'t BaseTree,
        prefix: &str,
    ) -> Result<Vec<ChangedSource<'t>>> {
        let objects = self.object_ids(&sources)?;
        // One entry for all paths of a file, since git takes only one file for another's new name.
        let mut changed = BTreeMap::new();
        for (source, object) in sources.into_iter().zip(objects) {
            let base = tree.resolve(&format!("{prefix}{}", source.path))?;
            let base_object = base.map(BaseFile::object);
            if base_object == Some(object.as_str()) {
                continue;
            }
            let original = self.folder.join(&source.path);
            let real_path = original.canonicalize().unwrap_or(original);
            let entry = changed
                .entry((real_path, object, base_object))
                .or_insert(ChangedSource {
                    paths: Vec::new(),
                    file: source.file,
                    base,
                });
            entry.paths.push(source.path);
        }
        Ok(changed.into_values().collect())
    }

    fn object_ids(&self, sources: &[SourceFile]) -> Result<Vec<String>> {
        let mut objects = Vec::new();
        for batch in sources.chunks(FILES_A_COMMAND) {
            let mut command = self.command();
            command.args(["hash-object", "--no-filters", "--"]);
            command.args(batch.iter().map(|source| &source.file));
            let answer = self.finish(&mut command)?;
            objects.extend(String::from_utf8_lossy(&answer).lines().map(str::to_owned));
        }
        Ok(objects)
    }
}

/// Any of the `deleted` files may live on under a new name.
fn compare(changed: &[ChangedSource<'_>], deleted: &[BaseFile<'_>]) -> Result<ChangedLines> {
    let comparison = TextComparison::new()?;
    let numbered: Vec<_> = changed.iter().enumerate().collect();
    try_in_parallel(&numbered, |&(number, source)| {
        if let Some(base) = source.base {
            comparison.add_old(number, &source.paths[0], &base.content()?)?;
        }
        let content = fs::read(&source.file).on("read", &source.file)?;
        comparison.add_new(number, &source.paths[0], &content)
    })?;
    if changed.iter().any(|source| source.base.is_none()) {
        let numbered: Vec<_> = (changed.len()..).zip(deleted).collect();
        try_in_parallel(&numbered, |&(number, base)| {
            comparison.add_old(number, base.path(), &base.content()?)
        })?;
    }

    let mut lines = ChangedLines::default();
    for new_lines in comparison.new_lines()? {
        if new_lines.ranges.is_empty() {
            continue;
        }
        for path in &changed[new_lines.number].paths {
            lines.0.insert(path.clone(), new_lines.ranges.clone());
        }
    }
    Ok(lines)
}

/// A file of any name that Rust code brings in by `#[path]` or `include!`.
static INCLUSION: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(concat!(
        r"(?:\bpath\s*=|\binclude!\s*[(\[{](?:\s*concat!\s*\([^;]*?,)?)",
        r##"\s*r?#*"(?:[^"\n]*/)?([^"/\n]+)""##
    ))
    .expect("the pattern is valid")
});

/// Each file that may be compiled, by every path that leads to it.
fn sources_in(snapshot: &Path, top: &Path) -> Result<Vec<SourceFile>> {
    let mut sources = Vec::new();
    let mut other_files = Vec::new();
    let mut included_names = BTreeSet::new();
    for entry in WalkDir::new(snapshot)
        .follow_links(true)
        .into_iter()
        .filter_entry(|entry| is_input(entry) && !leads_above(entry, top))
    {
        // A broken link, a loop of links or a closed folder holds nothing that a build can read.
        let Ok(entry) = entry else { continue };
        if !entry.file_type().is_file() {
            continue;
        }
        if Language::of_file(entry.path()).is_none() {
            other_files.push(entry);
            continue;
        }
        let Some(content) = readable(fs::read(entry.path())).on("read", entry.path())? else {
            continue;
        };
        for inclusion in INCLUSION.captures_iter(&content) {
            included_names.insert(inclusion[1].to_vec());
        }
        sources.push(entry);
    }
    other_files.retain(|entry| included_names.contains(entry.file_name().as_encoded_bytes()));

    let mut files = Vec::new();
    for entry in sources.into_iter().chain(other_files) {
        let path = entry.path().strip_prefix(snapshot).unwrap_or(entry.path());
        files.push(SourceFile {
            path: path.to_string_lossy().into_owned(),
            file: entry.into_path(),
        });
    }
    Ok(files)
}

fn is_input(entry: &DirEntry) -> bool {
    match entry.path().parent() {
        Some(folder) if entry.depth() > 0 => !is_left_out(folder, entry.file_name()),
        _ => true,
    }
}

/// Behind a link to a folder above the repository may lie the whole file system.
fn leads_above(entry: &DirEntry, top: &Path) -> bool {
    if !entry.path_is_symlink() {
        return false;
    }
    entry
        .path()
        .canonicalize()
        .is_ok_and(|target| target != top && top.starts_with(target))
}

#[cfg(test)]
mod tests;
