//! `firmcov triage`.

use std::path::PathBuf;

use super::exit::Exit;
use super::flaky::stored_project;
use super::history_args::{MainBranchFlag, QuarantineFlag};
use super::output::Output;
use super::progress::Bars;
use super::store_args::StoreFlags;
use crate::commands::flaky::{TriageRequest, triage};
use crate::error::Result;
use crate::flaky::triage::TriageVerdict;
use crate::fragility::Percent;

#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Arguments {
    /// Jobs without the change: each subfolder holds one job's JUnit XML [default: the stored
    /// jobs of the main branch].
    #[arg(long, value_name = "DIR")]
    baseline: Option<PathBuf>,
    /// The JUnit XML of the job to judge: a file or a folder.
    #[arg(long, value_name = "P")]
    job: PathBuf,
    /// The JUnit XML of one rerun of the job's failures. Repeatable.
    #[arg(long = "rerun", value_name = "P")]
    reruns: Vec<PathBuf>,
    /// Excuse a test that, by the stored coverage, runs no code that changed since REV.
    #[arg(long, value_name = "REV")]
    diff: Option<String>,
    /// Count the tests in FILE as flaky: an id a line.
    #[arg(long, value_name = "FILE")]
    flaky: Option<PathBuf>,
    #[command(flatten)]
    quarantine: QuarantineFlag,
    /// A job that lacks more of the usual tests was cut short, and fails [default: 10].
    #[arg(long, value_name = "PERCENT")]
    max_missing: Option<Percent>,
    /// With no baseline, as in CI's first job, take every failure for new.
    #[arg(long)]
    allow_no_baseline: bool,
    /// Write the verdict to FILE, as a comment for a pull request.
    #[arg(long, value_name = "FILE")]
    markdown: Option<PathBuf>,
    /// Write the tests to rerun, for `mvn test -Dtest="$(cat FILE)"`.
    #[arg(long, value_name = "FILE")]
    surefire_list: Option<PathBuf>,
    /// Write the tests to rerun, for `cargo nextest run -E "$(cat FILE)"`.
    #[arg(long, value_name = "FILE")]
    nextest_list: Option<PathBuf>,
    /// The project whose store and firmcov.toml to use.
    #[arg(long, value_name = "PATH", default_value = ".")]
    project: PathBuf,
    #[command(flatten)]
    flags: StoreFlags,
    #[command(flatten)]
    main: MainBranchFlag,
}

pub(super) fn run(args: &Arguments, output: &Output) -> Result<Exit> {
    let mut project = stored_project(&args.project, &args.flags)?;
    let settings = &mut project.settings;
    args.main.apply(settings);
    args.quarantine.apply(settings);
    settings.flaky = args.flaky.clone().or(settings.flaky.take());
    settings.history.allow_no_baseline |= args.allow_no_baseline;

    let request = TriageRequest {
        project: &project,
        job: &args.job,
        reruns: &args.reruns,
        baseline: args.baseline.as_deref(),
        diff: args.diff.as_deref(),
        most_missing: project.settings.history.max_missing(args.max_missing),
        markdown: args.markdown.as_deref(),
        surefire_list: args.surefire_list.as_deref(),
        nextest_list: args.nextest_list.as_deref(),
    };

    let triage = triage(&request, &Bars::new(output))?;
    output.answer(&triage, || triage.to_string())?;
    match triage.verdict {
        TriageVerdict::Pass => Ok(Exit::Done),
        TriageVerdict::Regression => Ok(Exit::Finding),
    }
}
