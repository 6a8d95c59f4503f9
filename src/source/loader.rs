//! Reads the production sources, and follows Rust's modules from each crate's root.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::file::{Route, Source};
use super::filter::SourceFilter;
use crate::coverage::Unmeasured;
use crate::error::Result;
use crate::files::SourceEncoding;
use crate::files::normalized;
use crate::ids::SourceId;
use crate::language::Language;
use crate::project::SourceEntry;
use crate::settings::Settings;
use crate::syntax::{self, Facts, Regions, Tree};
use crate::workers::in_parallel;

/// Past this many ways to one file, further ones are cycles or tell nothing new.
const MOST_ROUTES: usize = 16;

pub(crate) struct Sources {
    /// By path.
    pub files: Vec<Source>,
    pub facts: Facts,
    pub unmeasured: Vec<Unmeasured>,
    pub warnings: Vec<String>,
    /// The files, and folders of modules, that only a build of the tests takes in.
    pub(super) test_modules: Vec<PathBuf>,
}

enum Content {
    Parsed {
        tree: Tree,
        encoding: SourceEncoding,
    },
    Unparsed(Unmeasured),
    /// It is excluded, and leads to no other file.
    Unread,
}

struct Found {
    content: Content,
    routes: Vec<Route>,
}

/// A file that is still to be looked at, and the way to it.
struct Visit {
    entry: SourceEntry,
    route: Route,
}

struct Loader<'l> {
    root: &'l Path,
    filter: SourceFilter,
    found: BTreeMap<String, Found>,
    test_modules: Vec<PathBuf>,
}

impl Sources {
    /// Reads `entries`, and with `follows_modules` the Rust files that they bring in.
    pub fn read(
        root: &Path,
        entries: &[SourceEntry],
        follows_modules: bool,
        settings: &Settings,
    ) -> Result<Self> {
        let filter = SourceFilter::new(settings)?;
        let mut loader = Loader {
            root,
            filter,
            found: BTreeMap::new(),
            test_modules: Vec::new(),
        };
        let mut visits = Vec::new();
        for entry in entries.iter().filter(|entry| can_hold_code(&entry.path)) {
            let folder = Path::new(&entry.path)
                .parent()
                .map(Into::into)
                .unwrap_or_default();
            let route = Route {
                root: entry.path.clone(),
                cfgs: Vec::new(),
                folder,
            };
            visits.push(Visit {
                entry: entry.clone(),
                route,
            });
        }
        while !visits.is_empty() {
            loader.read_new_files(&visits)?;
            let mut next = Vec::new();
            for visit in visits {
                if loader.add_route(&visit) && follows_modules {
                    next.extend(loader.modules_of(&visit));
                }
            }
            visits = next;
        }
        Ok(loader.finish())
    }

    pub fn ids(&self) -> impl Iterator<Item = SourceId> + use<> {
        (0..self.files.len()).map(SourceId)
    }

    pub fn id_of(&self, path: &str) -> Option<SourceId> {
        self.files
            .binary_search_by(|file| file.path.as_str().cmp(path))
            .ok()
            .map(SourceId)
    }

    /// Whether it was read, or is listed as unmeasured.
    pub fn has(&self, path: &str) -> bool {
        self.id_of(path).is_some() || self.unmeasured.iter().any(|code| code.path == path)
    }
}

pub(super) fn can_hold_code(path: &str) -> bool {
    !path.ends_with("module-info.java") && !path.ends_with("package-info.java")
}

impl Loader<'_> {
    fn read_new_files(&mut self, visits: &[Visit]) -> Result<()> {
        let mut seen = BTreeSet::new();
        let mut fresh: Vec<&SourceEntry> = visits.iter().map(|visit| &visit.entry).collect();
        fresh.retain(|entry| !self.found.contains_key(&entry.path) && seen.insert(&entry.path));
        let contents = in_parallel(&fresh, |entry| self.content_of(entry));
        for (entry, content) in fresh.into_iter().zip(contents) {
            self.found.insert(
                entry.path.clone(),
                Found {
                    content: content?,
                    routes: Vec::new(),
                },
            );
        }
        Ok(())
    }

    fn content_of(&self, entry: &SourceEntry) -> Result<Content> {
        if self.filter.takes(&entry.path) {
            return read(self.root, entry);
        }
        // An excluded file is read only for the modules that it leads to. It may be excluded just
        // because it is past a limit.
        if entry.path.ends_with(".rs") {
            return Ok(read(self.root, entry).unwrap_or(Content::Unread));
        }
        Ok(Content::Unread)
    }

    /// Whether the route is a new one.
    fn add_route(&mut self, visit: &Visit) -> bool {
        let Some(Found { routes, .. }) = self.found.get_mut(&visit.entry.path) else {
            return false;
        };
        let is_new = routes.len() < MOST_ROUTES && !routes.contains(&visit.route);
        if is_new {
            routes.push(visit.route.clone());
        }
        is_new
    }

    fn modules_of(&mut self, visit: &Visit) -> Vec<Visit> {
        let mut modules = Vec::new();
        let Content::Parsed { tree, .. } = &self.found[&visit.entry.path].content else {
            return modules;
        };
        for inclusion in syntax::inclusions(tree, Path::new(&visit.entry.path), &visit.route.folder)
        {
            let path = normalized(&inclusion.path);
            let folder = normalized(&inclusion.folder);
            if !self.root.join(&path).is_file() {
                continue;
            }
            if inclusion
                .cfgs
                .iter()
                .any(|cfg| cfg.holds(None) == Some(false))
            {
                self.test_modules.push(path);
                if !Path::new(&visit.entry.path).starts_with(&folder) {
                    self.test_modules.push(folder);
                }
                continue;
            }
            let cfgs = [&visit.route.cfgs[..], &inclusion.cfgs].concat();
            modules.push(Visit {
                entry: SourceEntry {
                    path: path.to_string_lossy().into_owned(),
                    ..visit.entry.clone()
                },
                route: Route {
                    root: visit.route.root.clone(),
                    cfgs,
                    folder,
                },
            });
        }
        modules
    }

    fn finish(self) -> Sources {
        let paths: Vec<&str> = self.found.keys().map(String::as_str).collect();
        let trees = self
            .found
            .values()
            .filter_map(|found| match &found.content {
                Content::Parsed { tree, .. } => Some(tree),
                _ => None,
            });
        let mut sources = Sources {
            files: Vec::new(),
            facts: Facts::of(trees),
            unmeasured: Vec::new(),
            warnings: self.filter.unmatched(&paths),
            test_modules: self.test_modules,
        };
        for (path, Found { content, routes }) in self.found {
            if !self.filter.takes(&path) {
                continue;
            }
            match content {
                Content::Parsed { tree, .. }
                    if path.starts_with("../") || Path::new(&path).is_absolute() =>
                {
                    sources.unmeasured.push(Unmeasured {
                        path,
                        line: 1,
                        lines: tree.line_of(tree.text.len()),
                        reason: "it lies outside the project".into(),
                        unparsed: false,
                    });
                }
                Content::Parsed { tree, encoding } => {
                    let test_code = tree.disabled(&[None]);
                    let generated = syntax::generated_code(&tree, &sources.facts);
                    let left_out = Regions::new(test_code.spans().chain(generated.spans()));
                    sources.files.push(Source {
                        path,
                        tree,
                        left_out,
                        encoding,
                        routes,
                    });
                }
                Content::Unparsed(file) => sources.unmeasured.push(file),
                Content::Unread => {}
            }
        }
        sources
    }
}

fn read(root: &Path, entry: &SourceEntry) -> Result<Content> {
    let path = &entry.path;
    let (text, encoding) = syntax::read_source(root, path, entry.encoding.as_deref())?;
    let language = Language::of_file(path).unwrap_or(Language::Rust);
    let lines = language.syntax().line_starts(text.trim_end()).len() as u32;
    Ok(match syntax::parse(text, language, entry.edition) {
        Ok(tree) => Content::Parsed { tree, encoding },
        Err(error) => Content::Unparsed(Unmeasured {
            path: path.clone(),
            line: 1,
            lines,
            reason: format!(
                "it can't be parsed: {} at line {}",
                error.message, error.line
            ),
            unparsed: true,
        }),
    })
}
