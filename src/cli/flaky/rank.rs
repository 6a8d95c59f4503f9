//! `firmcov flaky rank`.

use std::path::PathBuf;

use super::stored::stored_project;
use crate::cli::exit::Exit;
use crate::cli::output::Output;
use crate::cli::progress::Bars;
use crate::cli::store_args::StoreArgs;
use crate::commands::flaky::{self, CostSource};
use crate::coverage::Criterion;
use crate::error::Result;

#[derive(clap::Args)]
#[group(skip)]
pub(in crate::cli) struct Arguments {
    #[command(flatten)]
    project: StoreArgs,
    /// Rank by the elements of statement, decision, condition or mcdc, whatever the gates. Without
    /// it, the repairs that mend the last run's failing gates come first, and gains are statements.
    #[arg(long)]
    criterion: Option<Criterion>,
    /// Rank by gain for each second that a test takes.
    #[arg(long)]
    by_time: bool,
    /// Rank by gain for the cost of a repair. Each line of FILE has a test id and then its cost.
    #[arg(long, value_name = "FILE", conflicts_with = "by_time")]
    costs: Option<PathBuf>,
}

pub(super) fn run(args: &Arguments, output: &Output) -> Result<Exit> {
    let project = stored_project(&args.project.path, &args.project.flags)?;
    let costs = match &args.costs {
        Some(file) => CostSource::File(file),
        None if args.by_time => CostSource::Times,
        None => CostSource::Equal,
    };

    let ranking = flaky::rank(&project, args.criterion, costs, &Bars::new(output))?;
    output.answer(&ranking, || ranking.to_string())?;
    Ok(Exit::Done)
}
