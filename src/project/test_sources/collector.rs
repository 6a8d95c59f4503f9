//! Reads a project's files, and gathers the tests that are found in them.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use crate::error::{Error, Result};
use crate::language::Language;
use crate::syntax::test_bodies::TestBody;
use crate::syntax::{self, Tree};

pub(crate) struct TestSource {
    /// As a run names the test.
    pub id: String,
    /// Relative to the project, with `/`.
    pub path: String,
    /// Its marks include those of its Java class, and of what that inherits from or is nested in.
    pub body: TestBody,
    /// Its Java class fixes the order of its methods.
    pub has_declared_order: bool,
}

/// What could not be searched for tests, and why.
pub(crate) struct Unread {
    pub is_folder: bool,
    pub cause: String,
}

impl Unread {
    pub(super) fn file(cause: &Error) -> Self {
        Self {
            is_folder: false,
            cause: cause.to_string(),
        }
    }

    pub(super) fn folder(cause: &walkdir::Error) -> Self {
        Self {
            is_folder: true,
            cause: cause.to_string(),
        }
    }
}

pub(super) struct TestCollector {
    pub root: PathBuf,
    pub language: Language,
    /// By id.
    pub tests: BTreeMap<String, TestSource>,
    /// The files that hold tests, by path.
    pub texts: BTreeMap<String, String>,
    pub unread: Vec<Unread>,
}

impl TestCollector {
    pub fn new(root: PathBuf, language: Language) -> Self {
        Self {
            root,
            language,
            tests: BTreeMap::new(),
            texts: BTreeMap::new(),
            unread: Vec::new(),
        }
    }

    pub fn relative(&self, file: &Path) -> String {
        let inside = file.strip_prefix(&self.root).unwrap_or(file);
        inside.to_string_lossy().into_owned()
    }

    /// A file that can't be read or parsed is noted, and gives `None`.
    pub fn parse(&mut self, file: &Path, edition: u16) -> Option<Tree> {
        match self.try_to_parse(file, edition) {
            Ok(tree) => Some(tree),
            Err(cause) => {
                self.unread.push(Unread::file(&cause));
                None
            }
        }
    }

    fn try_to_parse(&self, file: &Path, edition: u16) -> Result<Tree> {
        let path = self.relative(file);
        let (text, _) = syntax::read_source(&self.root, &path, None)?;
        syntax::parse(text, self.language, edition).map_err(|cause| {
            Error::input(format!(
                "cannot parse {path}:{}: {}",
                cause.line, cause.message
            ))
        })
    }

    /// Overloads, and tests under different `cfg`s, share an id. The first stands for all.
    pub fn add(&mut self, id_prefix: &str, path: &str, body: TestBody, has_declared_order: bool) {
        let id = format!("{id_prefix}{}", body.name);
        let source = TestSource {
            id: id.clone(),
            path: path.into(),
            body,
            has_declared_order,
        };
        self.tests.entry(id).or_insert(source);
    }
}
