//! `firmcov transform`: what a rule makes of the sources.

use std::path::PathBuf;

use serde_json::{Value, json};
use similar::TextDiff;

use super::Exit;
use super::output::Output;
use super::progress::Bars;
use super::project_args::{BuildArgs, RuleArgs};
use crate::commands::{require_room, write_copies};
use crate::engine::{self, TransformedVariant};
use crate::error::Result;
use crate::report::{SetAside, Sites};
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
        let Sites {
            found,
            rewritten,
            skipped,
            reverted,
            ..
        } = sites(variant);
        output.note(format_args!(
            "{}: {rewritten} of {found} sites rewritten, {skipped} skipped, {reverted} reverted",
            variant.name
        ));
    }
    for file in &transformed.unparsed {
        output.note(format_args!(
            "warning: {} is left as it is, since {}",
            file.path, file.reason
        ));
    }
    let (rules, set_aside): (Vec<_>, Vec<_>) = (
        variants.iter().map(as_json).collect(),
        variants.iter().flat_map(set_aside).collect(),
    );
    let answer =
        json!({ "rules": rules, "set_aside": set_aside, "unmeasured": transformed.unparsed });
    match (arguments.skipped, &arguments.out) {
        (true, _) => output.answer(&answer, || set_aside.iter().map(listed).collect())?,
        (false, Some(out)) => {
            output.answer(&answer, || format!("The copy is in {}.", out.display()))?
        }
        (false, None) => output.answer_verbatim(&answer, || variants.iter().map(diff).collect())?,
    }
    Ok(Exit::Done)
}

fn sites(variant: &TransformedVariant) -> Sites {
    Sites::count(variant.sites.iter().map(|(_, _, fate)| fate))
}

fn set_aside(variant: &TransformedVariant) -> impl Iterator<Item = SetAside> {
    variant
        .sites
        .iter()
        .filter_map(|(path, line, fate)| SetAside::new(path, *line, &variant.name, fate))
}

fn as_json(variant: &TransformedVariant) -> Value {
    let changed_files: Vec<&String> = variant.files.iter().map(|file| &file.path).collect();
    json!({ "name": variant.name, "engine": null, "sites": sites(variant), "changed_files": changed_files })
}

fn listed(
    SetAside {
        path,
        line,
        rule,
        fate,
        reason,
    }: &SetAside,
) -> String {
    format!("{path}:{line}: {rule} {fate}: {reason}\n")
}

fn diff(variant: &TransformedVariant) -> String {
    let of_file = |file: &engine::ChangedFile| {
        let (before, after) = (format!("a/{}", file.path), format!("b/{}", file.path));
        TextDiff::from_lines(&file.before, &file.after)
            .unified_diff()
            .header(&before, &after)
            .to_string()
    };
    variant.files.iter().map(of_file).collect()
}
