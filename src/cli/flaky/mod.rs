//! `firmcov flaky`: a file a subcommand.

mod clear;

mod list;

use super::{Exit, Output};
use crate::error::Result;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// List the flaky tests, each with its evidence.
    List(list::Args),

    /// Forget the evidence against a repaired test.
    Clear(clear::Args),
}

pub(super) fn run(command: Command, output: &Output) -> Result<Exit> {
    match command {
        Command::List(args) => list::run(&args, output),

        Command::Clear(args) => clear::run(&args, output),
    }
}
