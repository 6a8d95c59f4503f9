//! `firmcov flaky quarantine`.

use super::stored::stored_project;
use crate::cli::exit::Exit;
use crate::cli::history_args::MainBranchFlag;
use crate::cli::output::Output;
use crate::cli::progress::Bars;
use crate::cli::store_args::StoreArgs;
use crate::commands::flaky;
use crate::error::Result;
use crate::report::flaky::quarantine::TestTool;

#[derive(clap::Args)]
#[group(skip)]
pub(in crate::cli) struct Arguments {
    /// The tool that is to read the list.
    #[arg(value_enum)]
    tool: TestTool,
    #[command(flatten)]
    project: StoreArgs,
    #[command(flatten)]
    main: MainBranchFlag,
}

pub(super) fn run(args: &Arguments, output: &Output) -> Result<Exit> {
    let mut project = stored_project(&args.project.path, &args.project.flags)?;
    args.main.apply(&mut project.settings);
    let list = flaky::quarantine(&project, args.tool, &Bars::new(output))?;
    output.answer_verbatim(&list, || list.text.clone())?;
    Ok(Exit::Done)
}
