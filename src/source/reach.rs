//! Holds the files that the walk found against those that the compiler read.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::file::{Route, Source};
use super::filter::SourceFilter;
use super::loader::Sources;
use super::unbuilt::is_in_test_module;
use crate::coverage::{Unbuilt, Unmeasured};
use crate::language::Language;
use crate::project::{Compiled, DoubtfulFile, Survey};
use crate::syntax::{self, FileForm, Tree};
use crate::workers::in_parallel;

/// Only the form of a file is asked for, which no edition changes.
const ANY_EDITION: u16 = 2021;

impl Sources {
    /// The files that the compiler read, and of which the walk doesn't know what they are. `root`
    /// is the folder that the sources were read from.
    pub fn doubtful_files(
        &self,
        root: &Path,
        compiled: &Compiled,
        filter: &SourceFilter,
    ) -> Vec<DoubtfulFile> {
        let crates = compiled.crates.values();
        let read: BTreeSet<&String> = crates.flat_map(|built| &built.files).collect();
        let mut paths = Vec::from_iter(read);
        // What a build script wrote isn't among the user's files.
        paths.retain(|path| {
            self.is_in_doubt(path, compiled) && filter.takes(path) && root.join(path).is_file()
        });
        let files = in_parallel(&paths, |path| {
            let form = match self.id_of(path) {
                Some(id) => self.files[id].tree.form(),
                None => form_as_code(root, path)?,
            };
            Some(DoubtfulFile {
                path: (*path).clone(),
                is_expression: form != FileForm::Items,
            })
        });
        files.into_iter().flatten().collect()
    }

    fn is_in_doubt(&self, path: &str, compiled: &Compiled) -> bool {
        if let Some(id) = self.id_of(path) {
            let source = &self.files[id];
            let has_guess = source.routes.iter().any(|route| route.is_guess);
            return has_guess && source.routes_in(compiled).next().is_none();
        }
        self.guessed.contains(path)
            || !(self.has(path) || is_in_test_module(path, &self.test_modules))
    }

    /// Whether a build of these sources has probes in all production code, and in no other file
    /// that the compiler read.
    pub fn agree_with(&self, survey: &Survey) -> bool {
        let mut others = survey.others.iter().chain(survey.unanswered.keys());
        survey.code.keys().all(|path| self.has(path))
            && !others.any(|path| self.guessed.contains(path))
    }

    /// Takes the compiler's word for the files that were in doubt.
    pub fn confirm(&mut self, root: &Path, survey: &Survey) {
        for (path, crate_roots) in &survey.code {
            let Some(id) = self.id_of(path) else {
                continue;
            };
            for crate_root in crate_roots {
                self.files[id].routes.push(Route {
                    root: crate_root.clone(),
                    cfgs: Vec::new(),
                    folder: PathBuf::new(),
                    is_guess: false,
                });
            }
        }
        for (path, cause) in &survey.unanswered {
            self.unmeasured.push(Unmeasured {
                path: path.clone(),
                line: 1,
                lines: count_lines(&root.join(path)),
                reason: format!(
                    "the compiler reads it, but can't be asked whether as production code: {cause}"
                ),
                unparsed: false,
            });
        }
    }

    /// Whether one of `paths` is production code, or a build may show that it is.
    pub fn may_have_any(&self, paths: &[&String]) -> bool {
        let is_known = |path: &&String| self.has(path) || self.strays.contains(*path);
        let computes_paths = |source: &Source| computes_a_path(&source.tree);
        paths.iter().any(is_known) || (!paths.is_empty() && self.files.iter().any(computes_paths))
    }

    /// The files that lie among the sources, and that nothing in this build declares.
    pub fn undeclared_files(&self, root: &Path, compiled: &Compiled) -> Vec<Unbuilt> {
        let mut undeclared = Vec::new();
        for path in &self.strays {
            if compiled
                .files
                .as_ref()
                .is_some_and(|all| !all.contains(path))
            {
                undeclared.push(Unbuilt {
                    path: path.clone(),
                    line: 1,
                    last_line: count_lines(&root.join(path)),
                });
            }
        }
        undeclared
    }
}

/// Whether an `include!` or a `#[path]` names its file by a macro. It may then be any file.
fn computes_a_path(tree: &Tree) -> bool {
    if tree.language != Language::Rust {
        return false;
    }
    let words: Vec<&str> = tree.root().tokens().collect();
    (0..words.len()).any(|index| match words[index..] {
        [
            "include",
            "!",
            _,
            "concat",
            "!",
            _,
            "env",
            "!",
            _,
            "\"OUT_DIR\"",
            ..,
        ] => false,
        ["include", "!", _, name, ..] | ["[", "path", "=", name, ..] => !name.contains('"'),
        _ => false,
    })
}

/// `None` for what can only be the text of an `include_str!`, or data without any code.
fn form_as_code(root: &Path, path: &str) -> Option<FileForm> {
    let tree = syntax::read_source(root, path, None)
        .ok()
        .and_then(|(text, _)| syntax::parse_included(text, ANY_EDITION, None).ok());
    let holds_code =
        |tree: &Tree| tree.form() != FileForm::Constant && tree.root().children().next().is_some();
    match tree {
        Some(tree) if path.ends_with(".rs") || holds_code(&tree) => Some(tree.form()),
        None if path.ends_with(".rs") => Some(FileForm::Items),
        _ => None,
    }
}

fn count_lines(file: &Path) -> u32 {
    let content = fs::read(file).unwrap_or_default();
    String::from_utf8_lossy(&content).lines().count().max(1) as u32
}
