//! `firmcov triage`.

use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;

use super::store_args::StoreFlags;
use super::{Exit, Output};
use crate::error::{Error, IoContext, Result};
use crate::flaky::triage::{self, Cluster, FEWEST_JOBS, Outcome, Signature, Triage};
use crate::formats::{
    History, Job, ReportFiles, TestCase, TestReport, Verdict, is_xml, no_reports,
};
use crate::text::some_of;

/// How many clusters that are no regression the terminal shows.
const SHOWN: usize = 10;

#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Args {
    /// Jobs without the change: each subfolder holds one job's JUnit XML [default: the imported history].
    #[arg(long, value_name = "DIR", conflicts_with_all = ["store", "project", "lapse_days"])]
    baseline: Option<PathBuf>,
    /// The JUnit XML of the job to judge: a file or a folder.
    #[arg(long, value_name = "P")]
    job: PathBuf,
    /// The JUnit XML of one rerun of the job's failures.
    #[arg(long, value_name = "P")]
    rerun: Option<PathBuf>,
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

pub(super) fn run(args: &Args, output: &Output) -> Result<Exit> {
    let job_reports = reports(&args.job)?;
    let rerun_reports = args
        .rerun
        .as_deref()
        .map(reports)
        .transpose()?
        .unwrap_or_default();
    // The job must not vouch for itself, as it would if it were imported before it is judged.
    let digests: Vec<_> = job_reports
        .iter()
        .chain(&rerun_reports)
        .map(|report| report.digest)
        .collect();
    let (job, rerun) = (cases(job_reports), cases(rerun_reports));
    if job.iter().all(|case| case.verdict == Verdict::Skipped) {
        return Err(Error::input(format!(
            "no test ran in {}; expected a job's JUnit XML",
            args.job.display()
        )));
    }
    let history = match &args.baseline {
        Some(folder) => read_baseline(folder, args, output)?,
        None => imported_baseline(args, &digests)?,
    };
    let lists = [
        (&args.surefire_list, triage::for_surefire as fn(&_) -> _),
        (&args.nextest_list, triage::for_nextest),
    ];
    for (path, list) in lists {
        path.iter()
            .try_for_each(|path| fs::write(path, list(&job[..])).on("write", path))?;
    }
    let triage = triage::triage(history, &job, &rerun);
    if triage.baseline.too_small {
        output.note(format_args!(
            "warning: the baseline is too small to judge flaky failures by: it has {} of the {FEWEST_JOBS} jobs \
             needed, and 20 or more are better. Only new failures that repeat were looked for.",
            triage.baseline.jobs
        ));
    }
    if triage.not_rerun > 0 {
        output.note(format_args!(
            "warning: failed tests that weren't rerun: {}. Rerun them once, and give the result with --rerun.",
            triage.not_rerun
        ));
    }
    output.answer(&triage, || text(&triage))?;
    Ok(if triage.verdict == Outcome::Pass {
        Exit::Done
    } else {
        Exit::Finding
    })
}

fn reports(path: &Path) -> Result<Vec<TestReport>> {
    ReportFiles::of(path)?.read().collect()
}

fn cases(reports: Vec<TestReport>) -> Vec<TestCase> {
    reports
        .into_iter()
        .flat_map(|report| report.cases)
        .collect()
}

fn read_baseline(folder: &Path, args: &Args, output: &Output) -> Result<History> {
    let judged: Vec<PathBuf> = [&args.job]
        .into_iter()
        .chain(&args.rerun)
        .flat_map(fs::canonicalize)
        .collect();
    let is_judged = |path: &Path| {
        fs::canonicalize(path).is_ok_and(|path| judged.iter().any(|part| part.starts_with(&path)))
    };
    let entries =
        fs::read_dir(folder).and_then(|entries| entries.map(|entry| Ok(entry?.path())).collect());
    let mut paths: Vec<PathBuf> = entries.on("list the baseline", folder)?;
    paths.retain(|path| (path.is_dir() || is_xml(path)) && !is_judged(path));
    paths.sort();
    let mut history = History::default();
    for batch in paths.chunks(16) {
        for job_reports in batch
            .par_iter()
            .map(|path| reports(path))
            .collect::<Vec<_>>()
        {
            let mut job = Job::default();
            history.fill(&mut job, &cases(job_reports?));
            history.jobs.extend((!job.is_empty()).then_some(job));
        }
    }
    if history.jobs.is_empty() {
        return Err(Error::input(format!(
            "the baseline {}, with a subfolder for each job",
            no_reports(folder)
        )));
    }
    if paths.len() > history.jobs.len() {
        output.note(format_args!(
            "Left out of the baseline, as no test ran in them: {} jobs.",
            paths.len() - history.jobs.len()
        ));
    }
    Ok(history)
}

fn imported_baseline(args: &Args, judged: &[[u8; 32]]) -> Result<History> {
    let history = args
        .flags
        .open_existing(&args.project)?
        .map(|store| store.imported_history(judged))
        .transpose()?;
    history.filter(|history| !history.jobs.is_empty()).ok_or_else(|| {
        Error::input(
            "there is no baseline: give one with --baseline DIR, or import recent jobs with `firmcov history import`",
        )
    })
}

fn text(triage: &Triage) -> String {
    let verdict = if triage.verdict == Outcome::Pass {
        "Pass"
    } else {
        "Regression"
    };
    let (baseline, new) = (&triage.baseline, &triage.new_clusters);
    let allowed = new
        .allowed
        .map(|allowed| format!(" ({:.1} expected, {allowed} allowed)", new.expected));
    let mut text = format!(
        "{verdict}: {}\n\nBaseline  jobs {}, executions {}, clusters {}\nJob       clusters {}, new {}{}\n",
        triage.why,
        baseline.jobs,
        baseline.executions,
        baseline.clusters,
        triage.clusters.len(),
        new.found,
        allowed.unwrap_or_default()
    );
    let shown = triage
        .clusters
        .iter()
        .filter(|cluster| cluster.verdict == Outcome::Regression)
        .count()
        + SHOWN;
    text.extend(triage.clusters.iter().take(shown).map(cluster_text));
    if triage.clusters.len() > shown {
        text += &format!(
            "\nFurther clusters that are no regression: {}; --json lists all.\n",
            triage.clusters.len() - shown
        );
    }
    text
}

fn cluster_text(cluster: &Cluster) -> String {
    let mark = if cluster.verdict == Outcome::Regression {
        "REGRESSION"
    } else {
        "noise"
    };
    let signature = match cluster.signature {
        Some(Signature::Decreasing) => "decreasing",
        Some(Signature::Constant) => "constant",
        Some(Signature::System) => "system",
        None if cluster.baseline_failures == 0 => "new",
        None => "rare",
    };
    let tests = some_of(cluster.tests.iter().cloned(), 3);
    format!(
        "\n{mark} [{signature}] {}\n  {}\n  In {tests}\n",
        cluster.example, cluster.why
    )
}
