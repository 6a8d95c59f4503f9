//! `firmcov flaky clear`.

use super::stored::stored_project;
use crate::cli::exit::Exit;
use crate::cli::output::Output;
use crate::cli::progress::Bars;
use crate::cli::store_args::StoreArgs;
use crate::commands::flaky;
use crate::error::Result;

#[derive(clap::Args)]
#[group(skip)]
pub(in crate::cli) struct Arguments {
    /// The test, as `flaky list` names it.
    id: String,
    #[command(flatten)]
    project: StoreArgs,
}

pub(super) fn run(args: &Arguments, output: &Output) -> Result<Exit> {
    let project = stored_project(&args.project.path, &args.project.flags)?;
    let cleared = flaky::clear(&project, &args.id, &Bars::new(output))?;
    output.answer(&cleared, || cleared.to_string())?;
    Ok(Exit::Done)
}
