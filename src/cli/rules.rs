//! `firmcov rules`: the rules at hand, their examples, and their page of the manual.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde_json::json;

use super::Exit;
use super::output::Output;
use crate::error::Result;
use crate::rewrite::{Rule, RuleBook, precondition_manual, try_examples};
use crate::settings::Settings;

/// List the rules, or try each on its examples.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  firmcov rules
  firmcov rules --rules my-rules --test")]
pub(super) struct Arguments {
    /// Load your own rules from the *.toml files in DIR. Repeatable
    #[arg(long = "rules", value_name = "DIR")]
    rule_folders: Vec<PathBuf>,
    /// Try each rule on its examples, and exit with 1 if one fails
    #[arg(long)]
    test: bool,
    /// Print the rules with their examples, and the preconditions, as Markdown
    #[arg(long, conflicts_with = "test")]
    markdown: bool,
}

pub(super) fn run(arguments: &Arguments, output: &Output) -> Result<Exit> {
    let folders = if arguments.rule_folders.is_empty() {
        Settings::of(Path::new("."))?.rule_folders
    } else {
        arguments.rule_folders.clone()
    };
    let book = RuleBook::load(&folders, &[])?;
    let (mut entries, mut text, mut exit) = (Vec::new(), String::new(), Exit::Done);
    for rule in &book.rules {
        let results = if arguments.test {
            try_examples(rule)
        } else {
            Vec::new()
        };
        let faults: Vec<&String> = results
            .iter()
            .filter_map(|result| result.as_ref().err())
            .collect();
        let said = match (arguments.test, results.len()) {
            (false, _) => format!("{:8} {}", origin(&book, rule), rule.about),
            (true, 0) => "has no example".into(),
            (true, count) => format!("{} of {count} examples hold", count - faults.len()),
        };
        text += &format!("{:20} {said}\n", rule.name);
        text.extend(
            faults
                .iter()
                .map(|fault| format!("  {}: {fault}\n", rule.file)),
        );
        exit = if faults.is_empty() {
            exit
        } else {
            Exit::Finding
        };
        entries.push(json!({
            "name": rule.name, "about": rule.about, "origin": origin(&book, rule), "languages": rule.languages(),
            "has_inverse": rule.inverse.is_ok(), "examples_tried": results.len(), "faults": faults,
        }));
    }
    output.answer(&json!({ "rules": entries }), || {
        if arguments.markdown {
            manual(&book)
        } else {
            text
        }
    })?;
    Ok(exit)
}

fn origin(book: &RuleBook, rule: &Arc<Rule>) -> &'static str {
    let is_in = |rules: &[Arc<Rule>]| rules.iter().any(|other| Arc::ptr_eq(other, rule));
    match () {
        () if is_in(book.defaults()) => "default",
        () if is_in(book.users()) => "own",
        () => "further",
    }
}

fn manual(book: &RuleBook) -> String {
    let mut page = "# Rule reference\n\n`firmcov rules --markdown` prints this page from the files in `transforms/`. \
        [Rules](rules.md) says how rules work, and how to write one. Temporaries are shown without their `__fc_` prefix.\n"
        .to_owned();
    for rule in &book.rules {
        let inverse = if rule.inverse.is_ok() { "an" } else { "no" };
        page += &format!(
            "\n## {}\n\n{} It is a {} rule, and has {inverse} inverse.\n",
            rule.name,
            rule.about,
            origin(book, rule).replace("own", "user's")
        );
        for language in rule.languages() {
            let examples =
                rule.examples
                    .iter()
                    .filter(|(of, _)| *of == language)
                    .map(|(_, example)| match &example.after {
                        Some(after) => {
                            format!("{}\n// becomes\n{}\n", example.before.trim(), after.trim())
                        }
                        None => format!("{}\n// is left alone\n", example.before.trim()),
                    });
            let code = examples.collect::<Vec<_>>().join("\n");
            let fence = "`".repeat(3 + code.matches("```").count() * 3);
            page.extend(
                (!code.is_empty())
                    .then(|| format!("\n{fence}{}\n{code}{fence}\n", language.name())),
            );
        }
    }
    page += "\n## Preconditions\n\n| Precondition | Holds when |\n|---|---|\n";
    page.extend(precondition_manual().map(|(usage, about)| format!("| `{usage}` | {about} |\n")));
    page
}
