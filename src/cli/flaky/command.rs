//! The subcommands of `firmcov flaky`.

use super::{clear, explain, list, orders, quarantine, rank, verify};
use crate::cli::exit::Exit;
use crate::cli::output::Output;
use crate::error::Result;

#[derive(clap::Subcommand)]
pub(in crate::cli) enum Command {
    /// List the flaky tests and the suspects, the most harmful first.
    List(list::Arguments),
    /// Tell which flaky test to repair first.
    Rank(rank::Arguments),
    /// Tell where flakily covered code lies, and what git's history says of it.
    Explain(explain::Arguments),
    /// Find tests that depend on the order, a few orders at a time.
    Orders(orders::Arguments),
    /// Write the flaky tests as a list for nextest, Surefire or Gradle.
    Quarantine(quarantine::Arguments),
    /// Rerun a repaired test until its old rate is ruled out, and then clear it.
    Verify(verify::Arguments),
    /// Forget the evidence against a repaired test.
    Clear(clear::Arguments),
}

pub(in crate::cli) fn run(command: Command, output: &Output) -> Result<Exit> {
    match command {
        Command::List(args) => list::run(&args, output),
        Command::Rank(args) => rank::run(&args, output),
        Command::Explain(args) => explain::run(&args, output),
        Command::Orders(args) => orders::run(&args, output),
        Command::Quarantine(args) => quarantine::run(&args, output),
        Command::Verify(args) => verify::run(&args, output),
        Command::Clear(args) => clear::run(&args, output),
    }
}
