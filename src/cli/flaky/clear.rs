//! `firmcov flaky clear`.

use serde_json::json;

use crate::cli::store_args::StoreArgs;
use crate::cli::{Exit, Output};
use crate::error::Result;

#[derive(clap::Args)]
#[group(skip)]
pub(in crate::cli) struct Args {
    /// The test, as `flaky list` names it.
    id: String,
    #[command(flatten)]
    project: StoreArgs,
}

pub(super) fn run(args: &Args, output: &Output) -> Result<Exit> {
    let store = args.project.existing()?;
    let tests = store.latest_as_saved()?.unwrap_or_default().tests;
    store.clear(&args.id, tests.iter().map(|test| test.id.as_str()))?;
    if tests
        .iter()
        .any(|test| test.id == args.id && test.is_listed)
    {
        output.note(
            "It is also on the list given with --flaky: take it off that list and run again.",
        );
    }
    output.answer(&json!({ "cleared": args.id }), || {
        format!("Forgot the evidence against {}.", args.id)
    })?;
    Ok(Exit::Done)
}
