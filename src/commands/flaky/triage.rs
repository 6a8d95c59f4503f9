//! Loads a job, its retry and a baseline, and tells a regression from flaky noise.

use std::fs;
use std::path::{Path, PathBuf};

use super::stored::StoredProject;
use crate::engine::Progress;
use crate::error::{Error, IoContext, Result};
use crate::flaky::triage::{self, Triage};
use crate::formats::{
    JobHistory, ReportDigest, ReportFiles, ReportedOutcome, ReportedTest, is_xml, no_reports,
};
use crate::language::Language;
use crate::report::flaky::{retry_lists, triage as words};
use crate::workers::in_parallel;

/// How many of the baseline's jobs are in memory at once.
const BATCH: usize = 16;

pub(crate) struct TriageRequest<'a> {
    /// JUnit XML: a file or a folder.
    pub job: &'a Path,
    /// The same of one retry of the job's failures.
    pub retry: Option<&'a Path>,
    pub baseline: BaselineSource<'a>,
    /// Where to write the tests to retry, for each tool.
    pub surefire_list: Option<&'a Path>,
    pub nextest_list: Option<&'a Path>,
}

pub(crate) enum BaselineSource<'a> {
    /// It has a subfolder or a file for each job.
    Folder(&'a Path),
    Imported(Box<StoredProject>),
}

/// All the JUnit XML at one path.
#[derive(Default)]
struct Reports {
    tests: Vec<ReportedTest>,
    digests: Vec<ReportDigest>,
}

impl Reports {
    fn read(path: &Path) -> Result<Self> {
        let mut reports = Self::default();
        for report in ReportFiles::of(path)?.read() {
            let report = report?;
            reports.tests.extend(report.tests);
            reports.digests.push(report.digest);
        }
        Ok(reports)
    }
}

pub(crate) fn triage(request: &TriageRequest, progress: &dyn Progress) -> Result<Triage> {
    let job = Reports::read(request.job)?;
    let retry = match request.retry {
        Some(path) => Reports::read(path)?,
        None => Reports::default(),
    };
    if job
        .tests
        .iter()
        .all(|test| test.outcome == ReportedOutcome::Skipped)
    {
        return Err(Error::input(format!(
            "no test ran in {}; expected a job's JUnit XML",
            request.job.display()
        )));
    }

    // The job must not vouch for itself, so it is left out of either kind of baseline.
    let history = match &request.baseline {
        BaselineSource::Folder(folder) => read_baseline(folder, request, progress)?,
        BaselineSource::Imported(project) => {
            imported_baseline(project, &[job.digests, retry.digests].concat())?
        }
    };

    if let Some(path) = request.surefire_list {
        write_list(path, &retry_lists::for_surefire(&job.tests))?;
    }
    if let Some(path) = request.nextest_list {
        write_list(path, &retry_lists::for_nextest(&job.tests))?;
    }

    let triage = triage::triage(history, &job.tests, &retry.tests);
    for warning in words::warnings(&triage) {
        progress.note(&warning);
    }
    Ok(triage)
}

fn write_list(path: &Path, list: &str) -> Result<()> {
    if let Ok(file) = path.canonicalize()
        && file.is_file()
        && is_source_or_report(&file)?
    {
        return Err(Error::input(format!(
            "{} is a source or a report; name another file for the list",
            path.display()
        )));
    }
    // Not by renaming a draft, since the path may be a pipe.
    fs::write(path, list).on("write", path)
}

fn is_source_or_report(file: &Path) -> Result<bool> {
    if Language::of_file(file).is_some() {
        return Ok(true);
    }
    // An earlier list may have any name, but it holds no tag.
    Ok(is_xml(file) && fs::read(file).on("read", file)?.contains(&b'<'))
}

fn read_baseline(
    folder: &Path,
    request: &TriageRequest,
    progress: &dyn Progress,
) -> Result<JobHistory> {
    let paths = baseline_jobs(folder, request)?;
    let mut history = JobHistory::default();
    for batch in paths.chunks(BATCH) {
        for reports in in_parallel(batch, |path| Reports::read(path)) {
            let job = history.job_of(&reports?.tests);
            if !job.is_empty() {
                history.jobs.push(job);
            }
        }
    }

    if history.jobs.is_empty() {
        return Err(Error::input(format!(
            "the baseline {}, with a subfolder for each job",
            no_reports(folder)
        )));
    }
    let empty_jobs = paths.len() - history.jobs.len();
    if empty_jobs > 0 {
        progress.note(&words::empty_jobs(empty_jobs));
    }
    Ok(history)
}

/// The jobs in `folder` by name, without any that holds the judged job or its retry.
fn baseline_jobs(folder: &Path, request: &TriageRequest) -> Result<Vec<PathBuf>> {
    // A pipe has no real path, and lies in no folder.
    let judged: Vec<PathBuf> = [Some(request.job), request.retry]
        .into_iter()
        .flatten()
        .filter_map(|path| path.canonicalize().ok())
        .collect();

    let mut jobs = Vec::new();
    for entry in fs::read_dir(folder).on("list the baseline", folder)? {
        let path = entry.on("list the baseline", folder)?.path();
        if !path.is_dir() && !is_xml(&path) {
            continue;
        }
        let real_path = path.canonicalize().on("read", &path)?;
        if !judged.iter().any(|part| part.starts_with(&real_path)) {
            jobs.push(path);
        }
    }
    jobs.sort();
    Ok(jobs)
}

fn imported_baseline(project: &StoredProject, judged: &[ReportDigest]) -> Result<JobHistory> {
    let history = match project.store_if_any()? {
        Some(store) => store.imported_history(judged)?,
        None => JobHistory::default(),
    };
    if history.jobs.is_empty() {
        return Err(Error::input(
            "there is no baseline: give one with --baseline DIR, or import recent jobs with \
             `firmcov history import`",
        ));
    }
    Ok(history)
}
