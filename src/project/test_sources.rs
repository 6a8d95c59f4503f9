//! The source of each test of a project, found without building it.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use super::{cargo, gradle, maven, no_project};
use crate::error::{Error, IoContext, Result};
use crate::files::normalized;
use crate::language::Language;
use crate::layout::{holds_manifest, is_left_out};
use crate::syntax::test_bodies::{JavaClass, TestBody, java_classes, rust_tests};
use crate::syntax::{self, Tree};

pub(crate) struct TestSource {
    /// As a run names the test.
    pub id: String,
    /// Relative to the project, with `/`.
    pub path: String,
    pub body: TestBody,
}

pub(crate) struct TestSources {
    root: PathBuf,
    pub language: Language,
    tests: BTreeMap<String, TestSource>,
    /// The ids of Java tests, by what follows their module.
    by_method: HashMap<String, Vec<String>>,
    /// The files that hold tests, by path.
    texts: BTreeMap<String, String>,
    /// A sentence for each file that could not be read.
    pub unread: Vec<String>,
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
        let (tests, by_method, texts, unread) = Default::default();
        let mut sources = Self {
            root: root.canonicalize().on("find", root)?,
            language,
            tests,
            by_method,
            texts,
            unread,
        };
        match language {
            Language::Rust => {
                for target in cargo::test_roots(&sources.root)? {
                    let folder = target.path.parent().unwrap_or(&target.path);
                    sources.add_module(
                        &format!("{}::", target.prefix),
                        &target.path,
                        folder,
                        target.edition,
                        &[],
                    );
                }
            }
            Language::Java => sources.add_classes(),
        }
        Ok(sources)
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

    /// The cases that an attribute such as `rstest` makes of a function lie below its name, and share its source.
    /// A build script may rename a Java module, so a test that is the only one of its name is found in any.
    pub fn of(&self, id: &str) -> Option<&TestSource> {
        let alone = id
            .rsplit_once(':')
            .and_then(|(_, method)| self.by_method.get(method))
            .filter(|ids| ids.len() == 1);
        let names = std::iter::successors(Some(id), |id| Some(id.rsplit_once("::")?.0));
        names
            .chain(alone.map(|ids| ids[0].as_str()))
            .find_map(|id| self.tests.get(id))
    }

    fn relative(&self, file: &Path) -> String {
        file.strip_prefix(&self.root)
            .unwrap_or(file)
            .to_string_lossy()
            .into_owned()
    }

    fn parse(&mut self, file: &Path, edition: u16) -> Option<Tree> {
        let path = self.relative(file);
        let parse = || {
            if file.metadata().on("read", &path)?.len() > syntax::MOST_BYTES as u64 {
                return Err(syntax::too_large(&path));
            }
            let text =
                String::from_utf8_lossy(&std::fs::read(file).on("read", &path)?).into_owned();
            syntax::within_limits(&path, &text)?;
            syntax::parse(text, self.language, edition).map_err(|cause| {
                Error::input(format!(
                    "cannot parse {path}:{}: {}",
                    cause.line, cause.message
                ))
            })
        };
        parse()
            .map_err(|cause| {
                self.unread
                    .push(format!("The tests of a file are left out: {cause}"))
            })
            .ok()
    }

    /// Overloads and tests under different `cfg`s share an id; the first stands for all.
    fn add(&mut self, prefix: &str, path: &str, body: TestBody) {
        let id = format!("{prefix}{}", body.name);
        self.tests.entry(id.clone()).or_insert(TestSource {
            id,
            path: path.into(),
            body,
        });
    }

    /// `within` are the files that led here.
    fn add_module(
        &mut self,
        prefix: &str,
        file: &Path,
        folder: &Path,
        edition: u16,
        within: &[PathBuf],
    ) {
        let Some(real) = file
            .canonicalize()
            .ok()
            .filter(|real| !within.contains(real))
        else {
            return;
        };
        let Some(tree) = self.parse(&normalized(file), edition) else {
            return;
        };
        let (path, within) = (self.relative(&normalized(file)), [within, &[real]].concat());
        for inclusion in syntax::inclusions(&tree, file, folder) {
            let modules: String = inclusion
                .modules
                .iter()
                .map(|name| format!("{name}::"))
                .collect();
            self.add_module(
                &format!("{prefix}{modules}"),
                &inclusion.path,
                &inclusion.folder,
                edition,
                &within,
            );
        }
        let tests = rust_tests(&tree);
        if !tests.is_empty() {
            tests
                .into_iter()
                .for_each(|body| self.add(prefix, &path, body));
            self.texts.insert(path, tree.text);
        }
    }

    fn module_of(&self, file: &Path) -> String {
        let mut folders = file
            .ancestors()
            .skip(1)
            .take_while(|folder| folder.starts_with(&self.root));
        let name = if self.root.join("pom.xml").is_file() {
            folders.find_map(maven::module_name)
        } else {
            folders
                .find(|folder| holds_manifest(folder) || file.starts_with(folder.join("src/test")))
                .and_then(gradle::module_name)
        };
        name.unwrap_or_default()
    }

    fn add_classes(&mut self) {
        let mut classes: Vec<Declared> = Vec::new();
        let walk = WalkDir::new(&self.root).sort_by_file_name().into_iter();
        for entry in walk.filter_entry(|entry| entry.depth() == 0 || may_hold_tests(entry)) {
            let entry = entry.map_err(|cause| {
                self.unread
                    .push(format!("The tests of a folder are left out: {cause}"))
            });
            let file = entry
                .ok()
                .map(DirEntry::into_path)
                .filter(|file| Language::of_file(file) == Some(Language::Java));
            let Some((tree, file)) = file.and_then(|file| Some((self.parse(&file, 0)?, file)))
            else {
                continue;
            };
            let (path, module, found) = (
                self.relative(&file),
                self.module_of(&file),
                java_classes(&tree),
            );
            if found.iter().any(|class| !class.tests.is_empty()) {
                self.texts.insert(path.clone(), tree.text);
            }
            classes.extend(found.into_iter().map(|class| Declared {
                path: path.clone(),
                module: module.clone(),
                class,
            }));
        }
        let mut by_simple_name: HashMap<&str, Vec<&Declared>> = HashMap::new();
        for declared in &classes {
            let name = declared
                .class
                .binary_name
                .rsplit(['.', '$'])
                .next()
                .unwrap_or_default();
            by_simple_name.entry(name).or_default().push(declared);
        }
        for heir in classes
            .iter()
            .filter(|declared| !declared.class.is_abstract)
        {
            let prefix = format!("{}:{}#", heir.module, heir.class.binary_name);
            for declared in heir.lineage(&by_simple_name) {
                declared
                    .class
                    .tests
                    .iter()
                    .for_each(|body| self.add(&prefix, &declared.path, body.clone()));
            }
        }
        for (id, (_, method)) in self
            .tests
            .keys()
            .filter_map(|id| Some((id, id.rsplit_once(':')?)))
        {
            self.by_method
                .entry(method.into())
                .or_default()
                .push(id.clone());
        }
    }
}

/// Not hidden, and not a module's output, production code or resources.
fn may_hold_tests(entry: &DirEntry) -> bool {
    let path = entry.path();
    let is_output = path
        .parent()
        .is_some_and(|folder| is_left_out(folder, entry.file_name()));
    let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
    !(is_hidden || is_output || path.ends_with("src/main") || path.ends_with("src/test/resources"))
}

struct Declared {
    path: String,
    module: String,
    class: JavaClass,
}

impl Declared {
    /// Itself, then what it inherits from. Imports aren't read: of namesakes, the one with the nearest path is taken.
    fn lineage<'a>(&'a self, by_simple_name: &HashMap<&str, Vec<&'a Self>>) -> Vec<&'a Self> {
        let (mut lineage, mut next) = (vec![self], 0);
        while let Some(&heir) = lineage.get(next) {
            let nearness = |other: &&Self| {
                heir.path
                    .bytes()
                    .zip(other.path.bytes())
                    .take_while(|(a, b)| a == b)
                    .count()
            };
            for namesakes in heir
                .class
                .parents
                .iter()
                .filter_map(|parent| by_simple_name.get(parent.as_str()))
            {
                let is_new =
                    |other: &&Self| !lineage.iter().any(|&known| std::ptr::eq(known, *other));
                let parent = namesakes
                    .iter()
                    .copied()
                    .filter(is_new)
                    .max_by_key(nearness);
                lineage.extend(parent);
            }
            next += 1;
        }
        lineage
    }
}
