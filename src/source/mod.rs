//! A project's production sources: found, decoded and parsed.

mod filter;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use encoding_rs::{Encoding, UTF_8};

use crate::coverage::Unmeasured;
use crate::error::{IoContext, Result};
use crate::files::normalized;
use crate::language::Language;
use crate::project::{Compiled, SourceEntry};
use crate::settings::Settings;
use crate::syntax::{self, Cfg, Facts, Regions, Span, Tree};
use crate::workers::in_parallel;
pub(crate) use filter::SourceFilter;

/// Past this many ways to one file, further ones are cycles or tell nothing new.
const MOST_ROUTES: usize = 16;

/// One way in which the build reaches a file.
#[derive(Clone, PartialEq)]
struct Route {
    /// The crate's root file; in Java, the file itself.
    root: String,
    cfgs: Vec<Cfg>,
    /// Where its modules lie.
    folder: PathBuf,
}

pub(crate) struct Source {
    /// Relative to the project, with `/`.
    pub path: String,
    pub tree: Tree,
    /// Code that is no part of the production build, or that can't take probes.
    pub left_out: Regions,
    /// `None` where each byte is read as one character, which any encoding that extends ASCII survives.
    encoding: Option<&'static Encoding>,
    routes: Vec<Route>,
}

impl Source {
    /// `text` as a file of the project, in this source's encoding.
    pub fn file_with(&self, text: &str) -> (String, Vec<u8>) {
        let bytes = match self.encoding {
            Some(encoding) if encoding == encoding_rs::UTF_16LE => {
                text.encode_utf16().flat_map(u16::to_le_bytes).collect()
            }
            Some(encoding) if encoding == encoding_rs::UTF_16BE => {
                text.encode_utf16().flat_map(u16::to_be_bytes).collect()
            }
            Some(encoding) => encoding.encode(text).0.into_owned(),
            None => text
                .chars()
                .map(|c| u8::try_from(c).unwrap_or(b'?'))
                .collect(),
        };
        (self.path.clone(), bytes)
    }

    pub fn leave_out(&mut self, spans: impl IntoIterator<Item = Span>) {
        self.left_out = Regions::new(self.left_out.spans().chain(spans));
    }

    /// The parts of it that this build didn't compile as production code; `None` if that is all of it.
    pub fn disabled_in(&self, compiled: &Compiled) -> Option<Regions> {
        let was_read = compiled
            .files
            .as_ref()
            .is_none_or(|files| files.contains(&self.path));
        if self.tree.language == Language::Java {
            return was_read.then(Regions::default);
        }
        // A module for `cfg(not(test))` is production code even where only tests were built.
        let build = |route: &Route| {
            let options = compiled.cfgs.get(&route.root)?;
            let is_on = route
                .cfgs
                .iter()
                .all(|cfg| cfg.holds(Some(options)) == Some(true));
            (is_on && (was_read || route.cfgs.iter().any(|cfg| cfg.holds(None) == Some(true))))
                .then_some(Some(options))
        };
        let builds: Vec<_> = self.routes.iter().filter_map(build).collect();
        (!builds.is_empty()).then(|| self.tree.disabled(&builds))
    }

    /// The offset of a place in a compiler's message, in `text`.
    pub fn offset_in(text: &str, line: u32, column: Option<u32>) -> usize {
        let start = syntax::line_starts(text)
            .get(line.saturating_sub(1) as usize)
            .copied()
            .unwrap_or(0);
        let mut characters = text[start..].char_indices().take_while(|(_, c)| *c != '\n');
        let found = match column {
            Some(column) => characters.nth(column.saturating_sub(1) as usize),
            None => characters.find(|(_, c)| !c.is_whitespace()),
        };
        start + found.map_or(0, |(offset, _)| offset)
    }
}

pub(crate) struct Sources {
    /// By path.
    pub files: Vec<Source>,
    pub facts: Facts,
    pub unmeasured: Vec<Unmeasured>,
}

type Read = std::result::Result<(Tree, Option<&'static Encoding>), Unmeasured>;

impl Sources {
    /// Reads `entries`, and with `follows_modules` the Rust files that they bring in.
    pub fn read(
        root: &Path,
        entries: &[SourceEntry],
        follows_modules: bool,
        settings: &Settings,
    ) -> Result<Self> {
        let choice = SourceFilter::new(settings)?;
        let route = |entry: &SourceEntry| {
            let folder = Path::new(&entry.path)
                .parent()
                .map(Into::into)
                .unwrap_or_default();
            (
                entry.clone(),
                Route {
                    root: entry.path.clone(),
                    cfgs: Vec::new(),
                    folder,
                },
            )
        };
        let has_code = |entry: &&SourceEntry| {
            !entry.path.ends_with("module-info.java") && !entry.path.ends_with("package-info.java")
        };
        let mut wave: Vec<(SourceEntry, Route)> =
            entries.iter().filter(has_code).map(route).collect();
        let mut found: BTreeMap<String, (Option<Read>, Vec<Route>)> = BTreeMap::new();
        while !wave.is_empty() {
            let mut seen = BTreeSet::new();
            let fresh: Vec<&SourceEntry> = wave
                .iter()
                .map(|(entry, _)| entry)
                .filter(|entry| !found.contains_key(&entry.path) && seen.insert(&entry.path))
                .collect();
            // An excluded file is read only for the modules that it leads to.
            let read_one = |entry: &&SourceEntry| match choice.takes(&entry.path) {
                true => read(root, entry).map(Some),
                false => Ok(entry
                    .path
                    .ends_with(".rs")
                    .then(|| read(root, entry).ok())
                    .flatten()),
            };
            for (entry, read) in fresh.iter().zip(in_parallel(&fresh, read_one)) {
                found.insert(entry.path.clone(), (read?, Vec::new()));
            }
            let mut next = Vec::new();
            for (entry, route) in wave {
                let Some((read, routes)) = found.get_mut(&entry.path) else {
                    continue;
                };
                if routes.len() < MOST_ROUTES && !routes.contains(&route) {
                    if let Some(Ok((tree, _))) = read.as_ref().filter(|_| follows_modules) {
                        next.extend(modules_of(root, tree, &entry, &route));
                    }
                    routes.push(route);
                }
            }
            wave = next;
        }
        let facts = Facts::of(
            found
                .values()
                .filter_map(|(read, _)| Some(&read.as_ref()?.as_ref().ok()?.0)),
        );
        let (mut files, mut unmeasured) = (Vec::new(), Vec::new());
        for (path, (read, routes)) in found.into_iter().filter(|(path, _)| choice.takes(path)) {
            match read {
                Some(Ok((tree, _)))
                    if path.starts_with("../") || Path::new(&path).is_absolute() =>
                {
                    let (lines, reason) = (
                        tree.line_of(tree.text.len()),
                        "it lies outside the project".into(),
                    );
                    unmeasured.push(Unmeasured {
                        path,
                        line: 1,
                        lines,
                        reason,
                        unparsed: false,
                    });
                }
                Some(Ok((tree, encoding))) => files.push(Source {
                    path,
                    left_out: tree.disabled(&[None]),
                    tree,
                    encoding,
                    routes,
                }),
                other => unmeasured.extend(other.and_then(std::result::Result::err)),
            }
        }
        Ok(Self {
            files,
            facts,
            unmeasured,
        })
    }

    pub fn index_of(&self, path: &str) -> Option<usize> {
        self.files
            .binary_search_by(|file| file.path.as_str().cmp(path))
            .ok()
    }
}

fn modules_of(
    root: &Path,
    tree: &Tree,
    entry: &SourceEntry,
    route: &Route,
) -> Vec<(SourceEntry, Route)> {
    let inclusions = syntax::inclusions(tree, Path::new(&entry.path), &route.folder).into_iter();
    let in_production =
        inclusions.filter(|found| found.cfgs.iter().all(|cfg| cfg.holds(None) != Some(false)));
    let module = |found: syntax::Inclusion| {
        let path = normalized(&found.path).to_string_lossy().into_owned();
        let route = Route {
            root: route.root.clone(),
            cfgs: [&route.cfgs[..], &found.cfgs].concat(),
            folder: normalized(&found.folder),
        };
        root.join(&path).is_file().then(|| {
            (
                SourceEntry {
                    path,
                    ..entry.clone()
                },
                route,
            )
        })
    };
    in_production.filter_map(module).collect()
}

fn read(root: &Path, entry: &SourceEntry) -> Result<Read> {
    let (path, file) = (&entry.path, root.join(&entry.path));
    if fs::metadata(&file).on("read", &file)?.len() > syntax::MOST_BYTES as u64 {
        return Err(syntax::too_large(path));
    }
    let (text, encoding) = decode(
        fs::read(&file).on("read", &file)?,
        entry.encoding.as_deref(),
    );
    syntax::within_limits(path, &text)?;
    let lines = text.lines().count() as u32;
    let parsed = syntax::parse(
        text,
        Language::of_file(path).unwrap_or(Language::Rust),
        entry.edition,
    );
    Ok(parsed.map(|tree| (tree, encoding)).map_err(|error| {
        let reason = format!(
            "it can't be parsed: {} at line {}",
            error.message, error.line
        );
        Unmeasured {
            path: path.clone(),
            line: 1,
            lines,
            reason,
            unparsed: true,
        }
    }))
}

/// The text, and an encoding that gives the same bytes back.
fn decode(bytes: Vec<u8>, declared: Option<&str>) -> (String, Option<&'static Encoding>) {
    let declared = declared
        .and_then(|label| Encoding::for_label(label.replace("MS932", "windows-31j").as_bytes()));
    let marked = Encoding::for_bom(&bytes).map(|(encoding, _)| encoding);
    for encoding in marked.into_iter().chain(declared).chain([UTF_8]) {
        let Some(text) = encoding.decode_without_bom_handling_and_without_replacement(&bytes)
        else {
            continue;
        };
        if encoding.output_encoding() == UTF_8 || encoding.encode(&text).0 == bytes {
            return (text.into_owned(), Some(encoding));
        }
    }
    (bytes.into_iter().map(char::from).collect(), None)
}
