//! `firmcov flaky explain`.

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
}

pub(super) fn run(args: &Arguments, output: &Output) -> Result<Exit> {
    let project = stored_project(&args.project.path, &args.project.flags)?;
    let explanation = flaky::explain(&project)?;
    output.answer(&explanation, || explanation.to_string())?;
    Ok(Exit::Done)
}
