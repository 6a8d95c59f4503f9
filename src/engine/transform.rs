//! Rewrites a project, a folder or a file without running a test.

use std::path::{Path, PathBuf};

use super::Progress;
use super::nets::{Fault, settle};
use super::original::Draft;
use super::session::{Code, Session};
use crate::coverage::{Engine, Fate, Unmeasured};
use crate::error::{Error, IoContext, Result};
use crate::language::Language;
use crate::layout::{holds_manifest, walk_inputs};
use crate::project::{Built, SourceEntry};
use crate::rewrite::{Recipe, Rewritten, RuleBook};
use crate::settings::Settings;
use crate::source::Sources;

/// Outside a project nothing says the edition. This one's rules for temporaries are the more demanding.
const ASSUMED_EDITION: u16 = 2021;

pub(crate) struct Transformed {
    pub variants: Vec<TransformedVariant>,
    /// The files that weren't rewritten since they can't be parsed.
    pub unparsed: Vec<Unmeasured>,
}

pub(crate) struct TransformedVariant {
    pub name: String,
    pub files: Vec<ChangedFile>,
    /// Each with its file and line.
    pub sites: Vec<(String, u32, Fate)>,
}

pub(crate) struct ChangedFile {
    pub path: String,
    pub before: String,
    pub after: String,
    /// `after`, in the file's own encoding.
    pub bytes: Vec<u8>,
}

pub(crate) fn transform(
    path: &Path,
    settings: &Settings,
    progress: &dyn Progress,
) -> Result<Transformed> {
    let book = RuleBook::load(&settings.rule_folders, &settings.own_preconditions)?;
    let recipes = book.recipes(&settings.rules)?;
    if holds_manifest(path) {
        return checked(Session::open(path, settings, progress)?, recipes);
    }
    let (root, entries) = loose_sources(path)?;
    let code = Code::new(
        Sources::read(&root, &entries, false, settings)?,
        None,
        false,
    );
    if let ([], [first, ..]) = (&code.sources.files[..], &code.sources.unmeasured[..]) {
        return Err(Error::input(format!(
            "{}: {}; mend it and run again",
            root.join(&first.path).display(),
            first.reason
        )));
    }
    let variant = |(name, recipe): (String, Recipe)| {
        let files = code.rewrite(&recipe, &code.rulings)?;
        // No compiler checks what a user's rule writes here.
        if !book.users().is_empty() {
            code.each_file(|file| {
                code.with_subject(file, &code.rulings[file], |subject| {
                    files[file].parse(subject)
                })
                .map(drop)
            })?;
        }
        Ok(describe(&code, name, &files))
    };
    Ok(Transformed {
        variants: recipes.into_iter().map(variant).collect::<Result<_>>()?,
        unparsed: code.sources.unmeasured.clone(),
    })
}

/// The variants of a project, without the sites that its compiler rejects.
fn checked(mut session: Session<'_>, recipes: Vec<(String, Recipe)>) -> Result<Transformed> {
    let mut drafts: Vec<Draft> = recipes
        .into_iter()
        .map(|(name, recipe)| Draft::new(name, recipe, Engine::Rerun))
        .collect();
    let (_, compiled) = session.build_original(&mut drafts, false, |session| {
        session.in_original(|sandbox| session.tool.check(sandbox))
    })?;
    // No compiler has seen what this build leaves out.
    for source in &mut session.code.sources.files {
        let disabled = source
            .disabled_in(&compiled)
            .map_or(vec![source.tree.root().span()], |disabled| {
                disabled.spans().collect()
            });
        source.leave_out(disabled);
    }
    let (code, sandbox) = (
        &session.code,
        session.workshop.sandbox("transform")?.with_lints(),
    );
    let attempt = |files: &[Rewritten], is_narrow: bool| {
        let changed: Vec<_> = code
            .sources
            .files
            .iter()
            .zip(files)
            .filter_map(|(source, file)| Some(source.file_with(file.text.as_ref()?)))
            .collect();
        if changed.is_empty() && !is_narrow {
            return Ok(Ok(()));
        }
        sandbox.fill(&changed)?;
        Ok(match session.tool.check(&sandbox)? {
            Built::Done(_) => Ok(()),
            Built::Rejected(rejection) => Err(Fault::of_plain_build(code, files, &rejection)),
        })
    };
    let variant = |draft: Draft| {
        let (files, ()) = settle(
            code,
            &draft.recipe,
            code.rewrite(&draft.recipe, &code.rulings)?,
            attempt,
        )?;
        Ok(describe(code, draft.name, &files))
    };
    let unparsed = code
        .sources
        .unmeasured
        .iter()
        .filter(|code| code.unparsed)
        .cloned()
        .collect();
    Ok(Transformed {
        variants: drafts.into_iter().map(variant).collect::<Result<_>>()?,
        unparsed,
    })
}

fn describe(code: &Code, name: String, files: &[Rewritten]) -> TransformedVariant {
    let mut variant = TransformedVariant {
        name,
        files: Vec::new(),
        sites: Vec::new(),
    };
    for (source, file) in code.sources.files.iter().zip(files) {
        variant.sites.extend(file.sites.iter().map(|site| {
            (
                source.path.clone(),
                source.tree.line_of(site.origin.start),
                site.fate.clone(),
            )
        }));
        if let Some(after) = file.text.clone() {
            let (path, bytes) = source.file_with(&after);
            variant.files.push(ChangedFile {
                path,
                before: source.tree.text.clone(),
                after,
                bytes,
            });
        }
    }
    variant
}

/// The folder that paths are relative to, and the sources at or below `path`.
fn loose_sources(path: &Path) -> Result<(PathBuf, Vec<SourceEntry>)> {
    let root = if path.metadata().on("open", path)?.is_dir() {
        path
    } else {
        path.parent().unwrap_or(Path::new(""))
    };
    let mut entries = Vec::new();
    for entry in walk_inputs(path) {
        let entry = entry.map_err(std::io::Error::from).on("read", path)?;
        if let Some(language) = Language::of_file(entry.path()).filter(|_| entry.path().is_file()) {
            let path = entry
                .path()
                .strip_prefix(root)
                .unwrap_or(entry.path())
                .to_string_lossy()
                .into_owned();
            entries.push(SourceEntry {
                path,
                edition: if language == Language::Rust {
                    ASSUMED_EDITION
                } else {
                    0
                },
                encoding: None,
            });
        }
    }
    if entries.is_empty() {
        return Err(Error::input(format!(
            "{} holds no source; expected a project, or *.java or *.rs files",
            path.display()
        )));
    }
    Ok((root.into(), entries))
}
