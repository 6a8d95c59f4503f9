//! `firmcov triage`.

use std::path::PathBuf;

use super::exit::Exit;
use super::flaky::stored_project;
use super::output::Output;
use super::progress::Bars;
use super::store_args::StoreFlags;
use crate::commands::flaky::{BaselineSource, TriageRequest, triage};
use crate::error::Result;
use crate::flaky::triage::TriageVerdict;

#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Arguments {
    /// Jobs without the change: each subfolder holds one job's JUnit XML [default: the imported
    /// history].
    #[arg(long, value_name = "DIR", conflicts_with_all = ["store", "project", "lapse_days"])]
    baseline: Option<PathBuf>,
    /// The JUnit XML of the job to judge: a file or a folder.
    #[arg(long, value_name = "P")]
    job: PathBuf,
    /// The JUnit XML of one rerun of the job's failures.
    #[arg(long = "rerun", value_name = "P")]
    retry: Option<PathBuf>,
    /// Write the tests to rerun, for `mvn test -Dtest="$(cat FILE)"`.
    #[arg(long, value_name = "FILE")]
    surefire_list: Option<PathBuf>,
    /// Write the tests to rerun, for `cargo nextest run -E "$(cat FILE)"`.
    #[arg(long, value_name = "FILE")]
    nextest_list: Option<PathBuf>,
    /// The project whose imported history is the baseline.
    #[arg(long, value_name = "PATH", default_value = ".")]
    project: PathBuf,
    #[command(flatten)]
    flags: StoreFlags,
}

pub(super) fn run(args: &Arguments, output: &Output) -> Result<Exit> {
    let baseline = match &args.baseline {
        Some(folder) => BaselineSource::Folder(folder),
        None => BaselineSource::Imported(Box::new(stored_project(&args.project, &args.flags)?)),
    };
    let request = TriageRequest {
        job: &args.job,
        retry: args.retry.as_deref(),
        baseline,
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
