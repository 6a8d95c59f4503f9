//! The command line: a file a command. Nothing else prints.

mod audit;
mod completions;
mod demo;
mod flaky;
mod history;
mod inspect;
mod judging;
mod merge;
mod output;
mod predict;
mod progress;
mod project_args;
mod rules;
mod run;
mod store_args;
mod transform;
mod triage;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

use crate::error::{ErrorKind, Result};
use crate::workers::with_deep_stack;
use output::Output;

/// Tells how much of a Java or Rust project's coverage is firm.
#[derive(Parser)]
#[command(name = "firmcov", version)]
struct Cli {
    #[command(subcommand)]
    command: Command,
    /// Print one JSON object; all else goes to standard error.
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    Demo(demo::Arguments),
    Run(Box<run::Arguments>),
    Transform(transform::Arguments),
    Rules(rules::Arguments),
    Merge(merge::Arguments),
    Audit(Box<audit::Arguments>),
    /// Find flaky tests, and choose which to repair first.
    #[command(subcommand)]
    Flaky(flaky::Command),
    /// Suspect tests of being flaky by their vocabulary, before they run.
    #[command(subcommand)]
    Predict(predict::Command),
    Completions(completions::Arguments),
    /// Learn from what CI has run.
    #[command(subcommand)]
    History(history::Command),
    /// Tell a regression from flaky noise in a job's failures.
    Triage(triage::Args),
    /// Show what firmcov reads from a JUnit XML or coverage file.
    Inspect(inspect::Args),
}

/// How a command ended, as its exit code.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Exit {
    Done = 0,
    /// A gate fails, or the command has a finding.
    Finding = 1,
    BadInput = 2,
    ProjectFails = 3,
    Fault = 4,
    Interrupted = 130,
}

fn dispatch(command: Command, output: &Output) -> Result<Exit> {
    match command {
        Command::Demo(arguments) => demo::run(&arguments, output),
        Command::Run(arguments) => run::run(*arguments, output),
        Command::Transform(arguments) => transform::run(&arguments, output),
        Command::Rules(arguments) => rules::run(&arguments, output),
        Command::Audit(arguments) => audit::run(&arguments, output),
        Command::Merge(arguments) => merge::run(&arguments, output),
        Command::Completions(arguments) => completions::run(&arguments, output),
        Command::Flaky(command) => flaky::run(command, output),
        Command::Predict(command) => predict::run(command, output),
        Command::History(command) => history::run(command, output),
        Command::Triage(args) => triage::run(&args, output),
        Command::Inspect(args) => inspect::run(&args, output),
    }
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let cli = Cli::parse();
    let output = Output { json: cli.json };
    let watching = crate::sandbox::watch_for_interrupts(move || {
        Output { json: cli.json }.note("error: interrupted");
        std::process::exit(Exit::Interrupted as i32);
    });
    let exit = watching
        .and_then(|()| with_deep_stack(|| dispatch(cli.command, &output)))
        .unwrap_or_else(|error| {
            output.note(format_args!("error: {error}"));
            match error.kind() {
                ErrorKind::Input => Exit::BadInput,
                ErrorKind::Project => Exit::ProjectFails,
                ErrorKind::Internal => Exit::Fault,
                ErrorKind::Interrupted => Exit::Interrupted,
            }
        });
    ExitCode::from(exit as u8)
}
