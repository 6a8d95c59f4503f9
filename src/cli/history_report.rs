//! `firmcov history report`.

use std::path::PathBuf;

use super::exit::Exit;
use super::flaky::stored_project;
use super::history_args::MainBranchFlag;
use super::output::Output;
use super::store_args::StoreArgs;
use crate::commands::flaky::report_history;
use crate::error::Result;

#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Arguments {
    #[command(flatten)]
    project: StoreArgs,
    /// Write the page to FILE.
    #[arg(long, value_name = "FILE")]
    html: Option<PathBuf>,
    #[command(flatten)]
    main: MainBranchFlag,
}

pub(super) fn run(args: &Arguments, output: &Output) -> Result<Exit> {
    let mut project = stored_project(&args.project.path, &args.project.flags)?;
    args.main.apply(&mut project.settings);
    let report = report_history(&project, args.html.as_deref())?;
    output.answer(&report, || report.to_string())?;
    Ok(Exit::Done)
}
