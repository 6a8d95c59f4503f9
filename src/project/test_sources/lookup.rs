//! Finds a test's source by the id that a run gives it.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use super::collector::{TestCollector, TestSource, Unread};
use super::{java, rust};
use crate::error::{IoContext, Result};
use crate::language::Language;
use crate::layout::holds_manifest;
use crate::project::open::no_project;

pub(crate) struct TestSources {
    pub language: Language,
    /// By id.
    tests: BTreeMap<String, TestSource>,
    /// The ids of Java tests, by what follows their module.
    by_class_and_method: HashMap<String, Vec<String>>,
    /// The files that hold tests, by path.
    texts: BTreeMap<String, String>,
    unread: Vec<Unread>,
}

impl TestSources {
    pub fn find(root: &Path) -> Result<Self> {
        if !holds_manifest(root) {
            return Err(no_project(root));
        }
        let language = if root.join("Cargo.toml").is_file() {
            Language::Rust
        } else {
            Language::Java
        };

        let mut collector = TestCollector::new(root.canonicalize().on("find", root)?, language);
        let mut by_class_and_method = HashMap::new();
        match language {
            Language::Rust => rust::collect(&mut collector)?,
            Language::Java => {
                java::collect(&mut collector);
                by_class_and_method = index_without_modules(collector.tests.keys());
            }
        }

        Ok(Self {
            language,
            tests: collector.tests,
            by_class_and_method,
            texts: collector.texts,
            unread: collector.unread,
        })
    }

    pub fn tests(&self) -> impl Iterator<Item = &TestSource> {
        self.tests.values()
    }

    /// The path and text of each file that holds tests.
    pub fn texts(&self) -> impl Iterator<Item = (&str, &str)> {
        self.texts
            .iter()
            .map(|(path, text)| (path.as_str(), text.as_str()))
    }

    /// The files and folders whose tests are missing.
    pub fn unread(&self) -> &[Unread] {
        &self.unread
    }

    pub fn of(&self, id: &str) -> Option<&TestSource> {
        self.at_or_above(id).or_else(|| self.in_any_module(id))
    }

    /// `None` if it may lie in a file that couldn't be read.
    pub fn has_source(&self, id: &str) -> Option<bool> {
        let is_found = self.of(id).is_some();
        (is_found || self.unread.is_empty()).then_some(is_found)
    }

    pub fn has_declared_order(&self, id: &str) -> bool {
        self.of(id).is_some_and(|source| source.has_declared_order)
    }

    /// An attribute such as `rstest` makes tests named `function::case_1`, which share one source.
    fn at_or_above(&self, mut id: &str) -> Option<&TestSource> {
        loop {
            if let Some(source) = self.tests.get(id) {
                return Some(source);
            }
            let (parent, _) = id.rsplit_once("::")?;
            id = parent;
        }
    }

    /// A build script may rename a Java module, so a name that only one test has is enough.
    fn in_any_module(&self, id: &str) -> Option<&TestSource> {
        let (_, class_and_method) = id.rsplit_once(':')?;
        match self.by_class_and_method.get(class_and_method)?.as_slice() {
            [only] => self.tests.get(only),
            _ => None,
        }
    }
}

fn index_without_modules<'a>(
    ids: impl Iterator<Item = &'a String>,
) -> HashMap<String, Vec<String>> {
    let mut index: HashMap<String, Vec<String>> = HashMap::new();
    for id in ids {
        if let Some((_, class_and_method)) = id.rsplit_once(':') {
            index
                .entry(class_and_method.into())
                .or_default()
                .push(id.clone());
        }
    }
    index
}
