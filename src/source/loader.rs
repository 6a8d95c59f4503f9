//! Reads the production sources, and follows Rust's modules from each crate's root.
//!
//! That walk comes before any build, and can only guess at what macros do. `reach` corrects it.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

use super::file::{Route, Source};
use super::filter::SourceFilter;
use super::unbuilt::{is_in_test_module, rust_files_around};
use crate::coverage::Unmeasured;
use crate::error::Result;
use crate::files::SourceEncoding;
use crate::files::normalized;
use crate::ids::SourceId;
use crate::language::Language;
use crate::project::{SourceEntry, Survey};
use crate::settings::Settings;
use crate::syntax::{self, Facts, FileForm, Regions, Tree};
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
    /// The files that were read on a guess alone.
    pub(super) guessed: BTreeSet<String>,
    /// The Rust files beside the crates' roots, or below them, that the walk didn't come to.
    pub(super) strays: BTreeSet<String>,
}

enum Content {
    Parsed {
        tree: Box<Tree>,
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
    /// `None` if only its text can tell.
    form: Option<FileForm>,
}

struct Loader<'l> {
    root: &'l Path,
    survey: &'l Survey,
    filter: SourceFilter,
    found: BTreeMap<String, Found>,
    test_modules: Vec<PathBuf>,
}

impl Sources {
    /// Reads `entries`. With a `survey`, which may be blank, it also reads the Rust files that they
    /// bring in, and guesses as the compiler answered there.
    pub fn read(
        root: &Path,
        entries: &[SourceEntry],
        survey: Option<&Survey>,
        settings: &Settings,
    ) -> Result<Self> {
        let blank = Survey::default();
        let mut loader = Loader {
            root,
            survey: survey.unwrap_or(&blank),
            filter: SourceFilter::new(settings)?,
            found: BTreeMap::new(),
            test_modules: Vec::new(),
        };
        let mut visits = Vec::new();
        for entry in entries.iter().filter(|entry| can_hold_code(&entry.path)) {
            visits.push(Visit::of_root(entry));
            visits.extend(loader.surveyed_files_of(entry));
        }
        while !visits.is_empty() {
            loader.read_new_files(&visits)?;
            let mut next = Vec::new();
            for visit in visits {
                if loader.add_route(&visit) && survey.is_some() {
                    next.extend(loader.modules_of(&visit));
                }
            }
            visits = next;
        }

        let mut strays = BTreeSet::new();
        if survey.is_some() {
            strays = rust_files_around(root, entries);
            strays.retain(|path| loader.is_stray(path));
        }
        Ok(loader.finish(strays))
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

impl Visit {
    fn of_root(entry: &SourceEntry) -> Self {
        let folder = Path::new(&entry.path).parent().unwrap_or(Path::new(""));
        Self {
            entry: entry.clone(),
            route: Route {
                root: entry.path.clone(),
                cfgs: Vec::new(),
                folder: folder.into(),
                is_guess: false,
            },
            form: Some(FileForm::Items),
        }
    }
}

impl Loader<'_> {
    /// The files that the compiler found in the crate of `entry`. It may answer otherwise today.
    fn surveyed_files_of(&self, entry: &SourceEntry) -> Vec<Visit> {
        let mut visits = Vec::new();
        for (path, roots) in &self.survey.code {
            if !roots.contains(&entry.path) || !self.root.join(path).is_file() {
                continue;
            }
            let folder = match path.strip_suffix("/mod.rs") {
                Some(folder) => PathBuf::from(folder),
                None => Path::new(path).with_extension(""),
            };
            let mut visit = Visit::of_root(entry);
            visit.entry.path.clone_from(path);
            visit.route.folder = folder;
            visit.route.is_guess = true;
            visit.form = None;
            visits.push(visit);
        }
        visits
    }

    fn is_stray(&self, path: &str) -> bool {
        !self.found.contains_key(path)
            && self.filter.takes(path)
            && !is_in_test_module(path, &self.test_modules)
    }

    fn read_new_files(&mut self, visits: &[Visit]) -> Result<()> {
        let mut seen = BTreeSet::new();
        let mut fresh: Vec<&Visit> = visits.iter().collect();
        fresh.retain(|Visit { entry, .. }| {
            !self.found.contains_key(&entry.path) && seen.insert(&entry.path)
        });
        let contents = in_parallel(&fresh, |visit| self.content_of(visit));
        for (visit, content) in fresh.into_iter().zip(contents) {
            self.found.insert(
                visit.entry.path.clone(),
                Found {
                    content: content?,
                    routes: Vec::new(),
                },
            );
        }
        Ok(())
    }

    fn content_of(&self, visit: &Visit) -> Result<Content> {
        let entry = &visit.entry;
        if self.filter.takes(&entry.path) {
            return read(self.root, visit);
        }
        // An excluded file is read only for the modules that it leads to. It may be excluded just
        // because it is past a limit.
        if entry.path.ends_with(".rs") {
            return Ok(read(self.root, visit).unwrap_or(Content::Unread));
        }
        Ok(Content::Unread)
    }

    /// Whether the route is a new one.
    fn add_route(&mut self, visit: &Visit) -> bool {
        let Some(Found { routes, .. }) = self.found.get_mut(&visit.entry.path) else {
            return false;
        };
        let of_its_kind = routes
            .iter()
            .filter(|it| it.is_guess == visit.route.is_guess);
        let is_new = of_its_kind.count() < MOST_ROUTES && !routes.contains(&visit.route);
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
        let file = Path::new(&visit.entry.path);
        let mut inclusions = syntax::inclusions(tree, file, &visit.route.folder);
        inclusions.extend(syntax::suggested_modules(tree, file, &visit.route.folder));
        for inclusion in inclusions {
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
                // After `#[path]` or `include!`, the folder may hold production code as well.
                if path == folder.with_extension("rs") || path == folder.join("mod.rs") {
                    self.test_modules.push(folder);
                }
                self.test_modules.push(path);
                continue;
            }
            let path = path.to_string_lossy().into_owned();
            let is_guess = visit.route.is_guess || inclusion.is_guess;
            let is_refuted =
                self.survey.others.contains(&path) || self.survey.unanswered.contains_key(&path);
            if is_guess && is_refuted {
                continue;
            }
            modules.push(Visit {
                entry: SourceEntry {
                    path,
                    ..visit.entry.clone()
                },
                route: Route {
                    root: visit.route.root.clone(),
                    cfgs: [&visit.route.cfgs[..], &inclusion.cfgs].concat(),
                    folder,
                    is_guess,
                },
                form: inclusion.form,
            });
        }
        modules
    }

    fn finish(mut self, strays: BTreeSet<String>) -> Sources {
        let mut trees: Vec<&mut Tree> = Vec::new();
        for found in self.found.values_mut() {
            if let Content::Parsed { tree, .. } = &mut found.content {
                trees.push(&mut **tree);
            }
        }
        syntax::open_project_macros(&mut trees);

        let paths: Vec<&str> = self.found.keys().map(String::as_str).collect();
        let trees = self
            .found
            .values()
            .filter_map(|found| match &found.content {
                Content::Parsed { tree, .. } => Some(&**tree),
                _ => None,
            });
        let mut sources = Sources {
            files: Vec::new(),
            facts: Facts::of(trees),
            unmeasured: Vec::new(),
            warnings: self.filter.unmatched(&paths),
            test_modules: self.test_modules,
            guessed: BTreeSet::new(),
            strays,
        };
        for (path, Found { content, routes }) in self.found {
            if !self.filter.takes(&path) {
                continue;
            }
            if routes.iter().all(|route| route.is_guess) {
                sources.guessed.insert(path.clone());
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
                        tree: *tree,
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

fn read(root: &Path, visit: &Visit) -> Result<Content> {
    let entry = &visit.entry;
    let path = &entry.path;
    let (text, encoding) = syntax::read_source(root, path, entry.encoding.as_deref())?;
    let language = Language::of_file(path).unwrap_or(Language::Rust);
    let lines = language.syntax().line_starts(text.trim_end()).len() as u32;
    let parsed = match visit.form {
        Some(FileForm::Items) => syntax::parse(text, language, entry.edition),
        form => syntax::parse_included(text, entry.edition, form),
    };
    Ok(match parsed {
        Ok(tree) => Content::Parsed {
            tree: Box::new(tree),
            encoding,
        },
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
