//! `firmcov merge`: the shards of a run, or several builds, into one result.

use std::path::PathBuf;

use super::exit::Exit;
use super::judging::Judging;
use super::output::Output;
use crate::commands::judge_merged;
use crate::error::Result;
use crate::shard;

/// Unite the shards of a run, or the builds of a matrix, and judge the gates
///
/// Runs of one commit under different features or platforms merge into their union.
///
/// The gates, weights and scopes that the shards were given apply, and flags given here win over
/// them.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  firmcov run --shard 0/2 --out shard-0
  firmcov run --shard 1/2 --out shard-1
  firmcov merge shard-0 shard-1 --min-firm decision=80 --out report

  firmcov run --shard 0/1 --features tls --out tls
  firmcov run --shard 0/1 --out plain
  firmcov merge tls plain --min-cases 80")]
pub(super) struct Arguments {
    /// The --out folder of each shard or run
    #[arg(value_name = "DIR", required = true)]
    shards: Vec<PathBuf>,
    /// Keep the merged run in this history, for the trend and for `firmcov flaky`
    #[arg(long, value_name = "DIR")]
    store: Option<PathBuf>,
    #[command(flatten)]
    judging: Judging,
}

pub(super) fn run(arguments: &Arguments, output: &Output) -> Result<Exit> {
    let shard_files: Vec<PathBuf> = arguments
        .shards
        .iter()
        .map(|it| it.join(shard::FILE))
        .collect();
    arguments.judging.clear_out(&shard_files)?;

    let mut whole = shard::merge(&arguments.shards)?;
    arguments.judging.apply(&mut whole.policy);
    let report = judge_merged(whole, arguments.store.as_deref())?;
    arguments.judging.conclude(&report, output)
}
