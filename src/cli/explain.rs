//! `firmcov explain`: what is untried in a file or on a line.

use std::path::PathBuf;

use super::exit::Exit;
use super::output::Output;
use super::store_args::RunFlags;
use crate::commands::{self, Subject};
use crate::error::Result;

/// Tell what the last run left untried in a file or on a line, and which tests try the rest
#[derive(clap::Args)]
#[command(after_help = "Examples:
  firmcov explain src/parser.rs      all that is untried in that file
  firmcov explain Parser.java:120    each case of that line, with its tests")]
pub(super) struct Arguments {
    /// A source, or the end of its path, and a line or FIRST-LAST
    #[arg(value_name = "FILE[:LINE]")]
    subject: Subject,
    /// The project's folder [default: the project that this folder, or FILE, lies in]
    path: Option<PathBuf>,
    #[command(flatten)]
    run: RunFlags,
}

pub(super) fn run(arguments: &Arguments, output: &Output) -> Result<Exit> {
    let project = arguments.path.as_deref();
    let explanation = commands::explain(&arguments.subject, project, arguments.run.sought())?;
    output.answer(&explanation, || explanation.to_string())?;
    if output.json {
        output.warn_of(explanation.warnings());
    }
    Ok(Exit::Done)
}
