//! `firmcov merge`: the shards of a run, or several builds, into one result.

use std::path::PathBuf;

use super::exit::Exit;
use super::judging::Judging;
use super::mutate;
use super::output::Output;
use crate::commands::{judge_faults, judge_merged};
use crate::error::{Error, Result};
use crate::fragility::Percent;
use crate::shard::{self, FaultShard};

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
    /// For shards of `firmcov mutate`: fail unless reliable tests kill this share of the faults
    #[arg(long, value_name = "PERCENT")]
    min_killed: Option<Percent>,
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
    if arguments.shards.iter().any(|it| FaultShard::lies_in(it)) {
        return merge_faults(arguments, output);
    }

    let mut whole = shard::merge(&arguments.shards)?;
    if arguments.min_killed.is_some() {
        return Err(Error::input(
            "--min-killed needs shards of `firmcov mutate`, and these are of `firmcov run`",
        ));
    }
    arguments.judging.apply(&mut whole.policy);
    let report = judge_merged(whole, arguments.store.as_deref())?;
    arguments.judging.conclude(&report, output)
}

fn merge_faults(arguments: &Arguments, output: &Output) -> Result<Exit> {
    let judging = &arguments.judging;
    if judging.has_gate() {
        return Err(Error::input(
            "these shards are of `firmcov mutate`, whose only gate is --min-killed",
        ));
    }
    let mut whole = FaultShard::merge(&arguments.shards)?;
    whole.min_killed = arguments.min_killed.or(whole.min_killed);
    let report = judge_faults(whole, None);
    mutate::conclude(&report, judging.doubts, judging.out.as_deref(), output)
}
