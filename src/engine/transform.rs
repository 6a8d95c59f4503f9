//! Rewrites a project, a folder or a file without running a test.

use std::path::{Path, PathBuf};

use super::baseline::check_original;
use super::code::Code;
use super::drafts::Draft;
use super::progress::Progress;
use super::rerun::{Fault, Scrutiny, VariantAttempt, revert_faulty_sites};
use super::session::Session;
use crate::coverage::{Engine, Fate, Unmeasured};
use crate::error::{Error, IoContext, Result};
use crate::language::Language;
use crate::layout::{holds_manifest, walk_inputs};
use crate::project::{Built, CompilerError, SourceEntry};
use crate::rewrite::{NamedRecipe, Rewritten, RuleBook};
use crate::sandbox::Sandbox;
use crate::settings::Settings;
use crate::source::{Sources, offset_at};

/// Outside a project nothing says Rust's edition. This one's rules for temporaries are the more
/// demanding.
const ASSUMED_EDITION: u16 = 2021;

pub(crate) struct Transformed {
    pub variants: Vec<TransformedVariant>,
    /// The files that weren't rewritten since they can't be parsed.
    pub unparsed: Vec<Unmeasured>,
}

pub(crate) struct TransformedVariant {
    pub name: String,
    pub files: Vec<ChangedFile>,
    pub sites: Vec<TransformedSite>,
}

pub(crate) struct TransformedSite {
    pub path: String,
    pub line: u32,
    pub fate: Fate,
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
        return transform_project(Session::open(path, settings, progress)?, recipes);
    }

    let (root, entries) = loose_sources(path)?;
    let code = Code::new(Sources::read(&root, &entries, None, settings)?, None, false);
    if code.sources.files.is_empty()
        && let Some(first) = code.sources.unmeasured.first()
    {
        let file = root.join(&first.path);
        return Err(Error::input(format!(
            "{}: {}; mend it and run again",
            file.display(),
            first.reason
        )));
    }
    let mut variants = Vec::new();
    for NamedRecipe { name, recipe } in recipes {
        let files = code.rewrite(&recipe, &code.rulings)?;
        // No compiler checks what a user's rule writes here.
        if !book.users().is_empty() {
            code.each_source(|source| code.parse(source, &files[source]))?;
        }
        variants.push(describe(&code, name, &files));
    }
    Ok(Transformed {
        variants,
        unparsed: code.sources.unmeasured,
    })
}

/// The variants of a project, without the sites that its compiler rejects.
fn transform_project(mut session: Session<'_>, recipes: Vec<NamedRecipe>) -> Result<Transformed> {
    let language = session.tool.language();
    let mut drafts: Vec<Draft> = recipes
        .into_iter()
        .map(|recipe| Draft::new(recipe, Engine::Rerun, language))
        .collect();
    let compiled = check_original(&mut session, &mut drafts)?;
    // No compiler has seen what this build leaves out.
    for source in &mut session.code.sources.files {
        match source.disabled_in(&compiled) {
            Some(disabled) => source.leave_out(disabled.spans()),
            None => source.leave_out([source.tree.root().span()]),
        }
    }

    let code = &session.code;
    let sandbox = session.workshop.sandbox("transform")?.with_lints();
    let mut variants = Vec::new();
    for draft in drafts {
        let attempt = |files: &[Rewritten], scrutiny| compile(&session, &sandbox, files, scrutiny);
        let (files, ()) = revert_faulty_sites(code, &draft.recipe, attempt)?;
        variants.push(describe(code, draft.name, &files));
    }
    let unparsed = code
        .sources
        .unmeasured
        .iter()
        .filter(|code| code.unparsed)
        .cloned()
        .collect();
    Ok(Transformed { variants, unparsed })
}

fn compile(
    session: &Session<'_>,
    sandbox: &Sandbox,
    files: &[Rewritten],
    scrutiny: Scrutiny,
) -> Result<VariantAttempt<()>> {
    let sources = &session.code.sources;
    let mut changed = Vec::new();
    for (source, file) in sources.files.iter().zip(files) {
        changed.extend(file.text.as_ref().map(|text| source.file_with(text)));
    }
    if changed.is_empty() && scrutiny == Scrutiny::Full {
        return Ok(VariantAttempt::Sound(()));
    }
    sandbox.fill(&changed)?;
    let Built::Rejected(rejection) = session.tool.check(sandbox)? else {
        return Ok(VariantAttempt::Sound(()));
    };
    let locate = |error: &CompilerError| {
        let source = sources.id_of(&error.path)?;
        let text = files[source].text.as_ref()?;
        Some((
            source,
            offset_at(text, session.tool.language(), error.line, error.column),
        ))
    };
    Ok(VariantAttempt::Faulty(Fault::of_build(
        files, &rejection, locate,
    )))
}

fn describe(code: &Code, name: String, files: &[Rewritten]) -> TransformedVariant {
    let mut variant = TransformedVariant {
        name,
        files: Vec::new(),
        sites: Vec::new(),
    };
    for (source, file) in code.sources.files.iter().zip(files) {
        for site in &file.sites {
            variant.sites.push(TransformedSite {
                path: source.path.clone(),
                line: source.tree.line_of(site.origin.start),
                fate: site.fate.clone(),
            });
        }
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
    let is_folder = path.metadata().on("open", path)?.is_dir();
    let root = if is_folder {
        path
    } else {
        path.parent().unwrap_or(Path::new(""))
    };
    let mut entries = Vec::new();
    for entry in walk_inputs(path) {
        let entry = entry.map_err(std::io::Error::from).on("read", path)?;
        let file = entry.path();
        if Language::of_file(file).is_some() && file.is_file() {
            entries.push(SourceEntry {
                path: file
                    .strip_prefix(root)
                    .unwrap_or(file)
                    .to_string_lossy()
                    .into_owned(),
                edition: ASSUMED_EDITION,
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
