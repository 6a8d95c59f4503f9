//! `firmcov transform`: what a rule makes of the sources.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use similar::TextDiff;

use super::Exit;
use super::output::Output;
use super::progress::Bars;
use super::project_args::{BuildArgs, RuleArgs};
use crate::coverage::Fate;
use crate::engine::{self, TransformedVariant};
use crate::error::{Error, IoContext, Result};
use crate::sandbox::copy_project;
use crate::settings::Settings;

/// Show what a rule makes of the sources, as a diff or as a rewritten copy. No test is run.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  firmcov transform src/lib.rs --rule flatten-and
  firmcov transform . --rule duplicate-fragment --skipped
  firmcov transform . --rule 'fix(flatten-and,flatten-or)' --out ../flattened")]
pub(super) struct Arguments {
    /// A project, whose compiler then checks the result; or any folder or file
    #[arg(default_value = ".")]
    path: PathBuf,
    /// Write the rewritten copy to DIR, which must be new or empty; with several rules, to a folder in it for each
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// In place of the diff, list each site that isn't rewritten, with the reason
    #[arg(long)]
    skipped: bool,
    #[command(flatten)]
    rules: RuleArgs,
    #[command(flatten)]
    build: BuildArgs,
}

pub(super) fn run(arguments: &Arguments, output: &Output) -> Result<Exit> {
    let mut settings = Settings::of(&arguments.path)?;
    arguments.rules.apply(&mut settings);
    arguments.build.apply(&mut settings);
    settings.diff = None;
    if let Some(out) = &arguments.out {
        require_room(out)?;
    }
    let transformed = engine::transform(&arguments.path, &settings, &Bars::new(output))?;
    let variants = &transformed.variants;
    if let Some(out) = &arguments.out {
        write_copies(&arguments.path, out, variants)?;
    }
    for variant in variants {
        let [found, rewritten, skipped, reverted] = counts(variant);
        output.note(format_args!(
            "{}: {rewritten} of {found} sites rewritten, {skipped} skipped, {reverted} reverted",
            variant.name
        ));
    }
    for file in &transformed.unparsed {
        output.note(format_args!("warning: {} is left as it is, since {}", file.path, file.reason));
    }
    let answer =
        json!({ "rules": variants.iter().map(as_json).collect::<Vec<_>>(), "unmeasured": transformed.unparsed });
    output.answer(&answer, || match (arguments.skipped, &arguments.out) {
        (true, _) => variants.iter().map(listing).collect(),
        (false, Some(out)) => format!("The copy is in {}.", out.display()),
        (false, None) => variants.iter().map(diff).collect(),
    })?;
    Ok(Exit::Done)
}

/// The copy must replace nothing, least of all the sources themselves.
fn require_room(out: &Path) -> Result<()> {
    if out.exists() && fs::read_dir(out).on("read", out)?.next().is_some() {
        return Err(Error::input(format!("{} isn't empty; give --out a new or empty folder", out.display())));
    }
    Ok(())
}

fn write_copies(path: &Path, out: &Path, variants: &[TransformedVariant]) -> Result<()> {
    // `out` may lie inside `path`, and must not be copied into itself.
    let snapshot = tempfile::tempdir().on("create a folder in", std::env::temp_dir())?;
    match path.file_name().filter(|_| path.is_file()) {
        Some(name) => drop(fs::copy(path, snapshot.path().join(name)).on("copy", path)?),
        None => copy_project(path, snapshot.path())?,
    }
    let folder = |variant: &TransformedVariant| if variants.len() > 1 { out.join(&variant.name) } else { out.into() };
    variants.iter().try_for_each(|variant| write_copy(snapshot.path(), &folder(variant), variant))
}

fn write_copy(path: &Path, out: &Path, variant: &TransformedVariant) -> Result<()> {
    fs::create_dir_all(out).on("create", out)?;
    copy_project(path, out)?;
    for file in &variant.files {
        let target = out.join(&file.path);
        // It may be a link, or read-only.
        fs::remove_file(&target).and_then(|()| fs::write(&target, &file.bytes)).on("write", &target)?;
    }
    Ok(())
}

/// Found, rewritten, skipped and reverted.
fn counts(variant: &TransformedVariant) -> [usize; 4] {
    let count = |is_meant: fn(&Fate) -> bool| variant.sites.iter().filter(|(_, _, fate)| is_meant(fate)).count();
    let (rewritten, reverted) =
        (count(|fate| *fate == Fate::Rewritten), count(|fate| matches!(fate, Fate::Reverted(_))));
    [variant.sites.len(), rewritten, variant.sites.len() - rewritten - reverted, reverted]
}

/// The path, line, fate and reason of each site that isn't rewritten.
fn left_alone(variant: &TransformedVariant) -> impl Iterator<Item = (&str, u32, &str, &str)> {
    variant.sites.iter().filter_map(|(path, line, fate)| match fate {
        Fate::Rewritten => None,
        Fate::Skipped(reason) => Some((path.as_str(), *line, "skipped", reason.as_str())),
        Fate::Ignored(reason) => Some((path, *line, "ignored", reason)),
        Fate::Reverted(reason) => Some((path, *line, "reverted", reason)),
    })
}

fn as_json(variant: &TransformedVariant) -> Value {
    let [found, rewritten, skipped, reverted] = counts(variant);
    let entry = |(path, line, fate, reason)| json!({ "path": path, "line": line, "fate": fate, "reason": reason });
    json!({
        "name": variant.name,
        "engine": null,
        "sites": { "found": found, "rewritten": rewritten, "skipped": skipped, "reverted": reverted },
        "left_alone": left_alone(variant).map(entry).collect::<Vec<_>>(),
        "changed_files": variant.files.iter().map(|file| &file.path).collect::<Vec<_>>(),
    })
}

fn listing(variant: &TransformedVariant) -> String {
    left_alone(variant)
        .map(|(path, line, fate, reason)| format!("{path}:{line}: {} {fate}: {reason}\n", variant.name))
        .collect()
}

fn diff(variant: &TransformedVariant) -> String {
    let of_file = |file: &engine::ChangedFile| {
        let (before, after) = (format!("a/{}", file.path), format!("b/{}", file.path));
        TextDiff::from_lines(&file.before, &file.after).unified_diff().header(&before, &after).to_string()
    };
    variant.files.iter().map(of_file).collect()
}
