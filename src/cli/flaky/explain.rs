//! `firmcov flaky explain`.

use std::path::PathBuf;

use super::stored::stored_project;
use crate::cli::exit::Exit;
use crate::cli::output::Output;
use crate::cli::store_args::StoreArgs;
use crate::commands::flaky;
use crate::error::Result;

#[derive(clap::Args)]
#[group(skip)]
pub(in crate::cli) struct Arguments {
    #[command(flatten)]
    project: StoreArgs,
    /// Also write a page with the treemap of modules and the plots of age, churn and authors
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
}

pub(super) fn run(args: &Arguments, output: &Output) -> Result<Exit> {
    let project = stored_project(&args.project.path, &args.project.flags)?;
    let explanation = flaky::explain(&project, args.html.as_deref())?;
    output.answer(&explanation, || explanation.to_string())?;
    Ok(Exit::Done)
}
