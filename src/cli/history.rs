//! `firmcov history`, and its subcommand `import`.

use std::path::PathBuf;

use super::exit::Exit;
use super::flaky::stored_project;
use super::history_args::{BranchFlag, MainBranchFlag};
use super::history_report;
use super::judging::Judging;
use super::output::Output;
use super::progress::Bars;
use super::store_args::StoreFlags;
use crate::commands::flaky::{ImportInputs, ImportLabels};
use crate::error::{Error, Result};
use crate::formats::seconds_of_date;
use crate::fragility::Policy;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Read CI's JUnit XML, and the per-test coverage of other languages, into the store.
    Import(Box<Arguments>),
    /// Sum up the history, and draw it as a page.
    Report(history_report::Arguments),
}

#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Arguments {
    /// JUnit XML, folders of it, coverage.py JSON with contexts, or LCOV with test names.
    #[arg(required = true, value_name = "FILE|DIR")]
    paths: Vec<PathBuf>,
    /// The commit that the tests ran on [default: HEAD, if no tracked file is changed].
    #[arg(long, value_name = "ID")]
    commit: Option<String>,
    /// When the tests ran, such as 2026-03-01T09:30 [default: each report's own date, or now].
    #[arg(long, value_name = "DATE", value_parser = date)]
    date: Option<i64>,
    #[command(flatten)]
    branch: BranchFlag,
    #[command(flatten)]
    main: MainBranchFlag,
    /// Count the tests in FILE as flaky in the imported coverage: an id a line.
    #[arg(long, value_name = "FILE")]
    flaky: Option<PathBuf>,
    /// The project's folder.
    #[arg(long, value_name = "PATH", default_value = ".")]
    project: PathBuf,
    #[command(flatten)]
    flags: StoreFlags,
    #[command(flatten)]
    judging: Judging,
}

fn date(text: &str) -> Result<i64> {
    seconds_of_date(text).ok_or_else(|| {
        Error::input("expected a date since 2000, such as 2026-03-01 or 2026-03-01T09:30+01:00")
    })
}

pub(super) fn run(command: Command, output: &Output) -> Result<Exit> {
    match command {
        Command::Import(args) => import(*args, output),
        Command::Report(args) => history_report::run(&args, output),
    }
}

fn import(mut args: Arguments, output: &Output) -> Result<Exit> {
    args.judging
        .clear_out_for_import(&args.project, &args.paths)?;
    let inputs = ImportInputs::read(&args.paths)?;
    if args.ask_for_judging() && !inputs.has_coverage() {
        return Err(Error::input(
            "there is no coverage to judge: name a coverage.py JSON or LCOV file as well",
        ));
    }

    let mut project = stored_project(&args.project, &args.flags)?;
    args.judging.apply(&mut project.settings.policy);
    args.branch.apply(&mut project.settings);
    args.main.apply(&mut project.settings);
    if args.flaky.is_some() {
        project.settings.flaky = args.flaky;
    }
    args.judging.out = args.judging.out.or(project.settings.out.take());

    let labels = ImportLabels {
        commit: args.commit.as_deref(),
        date: args.date,
    };
    let summary = inputs.import(&project, &labels, &Bars::new(output))?;
    output.answer(&summary, || summary.to_string())?;
    match &summary.report {
        Some(report) => args.judging.act_on(report, output),
        None => Ok(Exit::Done),
    }
}

impl Arguments {
    /// Whether any flag is given that has a meaning only for coverage.
    fn ask_for_judging(&self) -> bool {
        let mut policy = Policy::default();
        self.judging.apply(&mut policy);
        policy != Policy::default() || self.judging.out.is_some() || self.flaky.is_some()
    }
}
