//! `firmcov flaky list`.

use super::stored::stored_project;
use crate::cli::exit::Exit;
use crate::cli::history_args::MainBranchFlag;
use crate::cli::output::Output;
use crate::cli::progress::Bars;
use crate::cli::store_args::StoreArgs;
use crate::commands::flaky;
use crate::error::Result;

#[derive(clap::Args)]
#[group(skip)]
pub(in crate::cli) struct Arguments {
    #[command(flatten)]
    project: StoreArgs,
    #[command(flatten)]
    main: MainBranchFlag,
}

pub(super) fn run(args: &Arguments, output: &Output) -> Result<Exit> {
    let mut project = stored_project(&args.project.path, &args.project.flags)?;
    args.main.apply(&mut project.settings);
    let list = flaky::list(&project, &Bars::new(output))?;
    output.answer(&list, || list.to_string())?;
    Ok(Exit::Done)
}
