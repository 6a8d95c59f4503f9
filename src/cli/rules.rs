//! `firmcov rules`: the rules at hand, their examples, and their page of the manual.

use std::path::{Path, PathBuf};

use serde_json::json;

use super::exit::Exit;
use super::output::Output;
use crate::commands::summarise_rules;
use crate::error::Result;
use crate::report::rules as wording;
use crate::rewrite::RuleBook;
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
    let rules = summarise_rules(&book, arguments.test);

    output.answer(&json!({ "rules": rules }), || {
        if arguments.markdown {
            wording::manual(&book)
        } else if arguments.test {
            wording::example_results(&rules)
        } else {
            wording::list(&rules)
        }
    })?;
    Ok(Exit::finding_if(
        rules.iter().any(|rule| !rule.faults.is_empty()),
    ))
}
