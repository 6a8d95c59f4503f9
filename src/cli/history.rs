//! `firmcov history import`.

use std::path::{Path, PathBuf};

use serde::Serialize;

use super::judging::Judging;
use super::store_args::StoreFlags;
use super::{Exit, Output};
use crate::commands::{ImportedHistory, import_history};
use crate::error::{Error, Result};
use crate::formats::{self, Content, LineCoverage, ReportFiles, is_xml, no_reports};
use crate::fragility::Policy;
use crate::git::Git;
use crate::report::Report;
use crate::store::{Commit, Evidence, Imported};
use crate::text::counted;

#[derive(clap::Subcommand)]
pub(super) enum Command {
    /// Read CI's JUnit XML, and the per-test coverage of other languages, into the store.
    Import(Args),
}

#[derive(clap::Args)]
#[group(skip)]
pub(super) struct Args {
    /// JUnit XML, folders of it, coverage.py JSON with contexts, or LCOV with test names.
    #[arg(required = true, value_name = "FILE|DIR")]
    paths: Vec<PathBuf>,
    /// The commit that the tests ran on [default: HEAD, if no tracked file is changed].
    #[arg(long, value_name = "ID")]
    commit: Option<String>,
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

#[derive(Serialize)]
struct Answer {
    #[serde(flatten)]
    imported: Imported,
    /// XML in the folders that is no JUnit report, such as Failsafe's summary.
    other_files: usize,
    commit: Option<String>,
    /// All the tests that are now known to be flaky.
    flaky: usize,
    /// The imported tests that meet none of ours; `None` before the first run.
    unmatched: Option<usize>,
    /// Of the imported coverage, if there was any.
    report: Option<Report>,
}

pub(super) fn run(Command::Import(mut args): Command, output: &Output) -> Result<Exit> {
    let (files, coverage) = sort_inputs(&args.paths)?;
    let mut asked = Policy::default();
    args.judging.apply(&mut asked);
    if coverage.is_empty()
        && (asked != Policy::default() || args.judging.out.is_some() || args.flaky.is_some())
    {
        return Err(Error::input(
            "there is no coverage to judge: name a coverage.py JSON or LCOV file as well",
        ));
    }
    let mut settings = args.flags.settings_of(&args.project)?;
    args.judging.apply(&mut settings.policy);
    settings.flaky = args.flaky.or(settings.flaky);
    args.judging.out = args.judging.out.or(settings.out.take());
    let git = Git::open(&args.project).ok();
    let commit = match &args.commit {
        Some(named) => Some(full_name(named, git.as_ref())?),
        None => git.as_ref().and_then(Git::clean_head),
    };
    let named = commit
        .as_deref()
        .filter(|_| args.commit.is_some())
        .map(Commit::Named);
    let ImportedHistory {
        counts: imported,
        evidence,
        measurement,
        report,
    } = import_history(
        &args.project,
        &files,
        &coverage,
        named.unwrap_or(Commit::Assumed(commit.as_deref())),
        &settings,
    )?;
    let answer = Answer {
        other_files: files.len() - imported.files - imported.known_files,
        imported,
        commit,
        flaky: measurement
            .tests
            .iter()
            .filter(|test| test.is_flaky())
            .count()
            + evidence.others.len(),
        unmatched: (!measurement.tests.is_empty()).then_some(evidence.unmatched.len()),
        report,
    };
    if answer.commit.is_none() && imported.files > 0 {
        output.note(
            "warning: the commit is unknown, so only retries within a report show a flaky test; give --commit ID",
        );
    }
    let shown = || {
        answer
            .report
            .as_ref()
            .map(|report| format!("\n{report}"))
            .unwrap_or_default()
    };
    output.answer(&answer, || text(&answer, &evidence) + &shown())?;
    answer
        .report
        .as_ref()
        .map_or(Ok(Exit::Done), |report| args.judging.act_on(report, output))
}

/// JUnit XML is only listed here, as there may be a great deal of it.
fn sort_inputs(paths: &[PathBuf]) -> Result<(ReportFiles, Vec<LineCoverage>)> {
    let (mut files, mut coverage) = (ReportFiles::default(), Vec::new());
    for path in paths {
        let before = files.len();
        match (path.is_file() && !is_xml(path))
            .then(|| formats::read(path))
            .transpose()?
        {
            Some(Content::Coverage(_, lines)) if lines.test_count() > 0 => coverage.push(lines),
            Some(Content::Coverage(..)) => return Err(no_test_names(path)),
            _ => {
                files.add(path)?;
                if files.len() == before {
                    return Err(no_reports(path));
                }
            }
        }
    }
    Ok((files, coverage))
}

fn no_test_names(path: &Path) -> Error {
    Error::input(format!(
        "{} doesn't say which test covered what; expected LCOV with a TN line for each test, or the result of \
         `pytest --cov --cov-context=test` and `coverage json --show-contexts`",
        path.display()
    ))
}

/// So that a short and a long name of one commit meet. One that git doesn't know stands as it was given.
fn full_name(commit: &str, git: Option<&Git>) -> Result<String> {
    let commit = commit.trim();
    if commit.is_empty() || commit.contains(char::is_control) {
        return Err(Error::input(format!(
            "--commit is {commit:?}; expected the name of a commit"
        )));
    }
    Ok(git
        .and_then(|git| git.commit(commit).ok())
        .unwrap_or_else(|| commit.to_owned()))
}

fn text(answer: &Answer, evidence: &Evidence) -> String {
    let Imported {
        files,
        known_files,
        jobs,
        executions,
        failures,
    } = answer.imported;
    let commit = answer
        .commit
        .as_ref()
        .map(|commit| format!(" for commit {commit}"))
        .unwrap_or_default();
    let (files, jobs, executions) = (
        counted(files, "report"),
        counted(jobs, "job"),
        counted(executions, "execution"),
    );
    let mut text = format!(
        "Imported {files}{commit}: {jobs}, {executions}, {}.\n",
        counted(failures, "failure")
    );
    if known_files > 0 {
        text += &format!("Files left out, as they were imported before: {known_files}.\n");
    }
    if answer.other_files > 0 {
        text += &format!(
            "Files left out, as they are no JUnit XML: {}.\n",
            answer.other_files
        );
    }
    text += &match (answer.unmatched, evidence.unmatched.first()) {
        (None, _) => {
            "No run is stored yet, so the tests keep the names that the reports give them.\n".into()
        }
        (Some(count), Some(example)) => {
            format!("Imported tests that meet none of ours: {count}, such as {example}.\n")
        }
        (Some(_), None) => "Every imported test meets one of ours.\n".into(),
    };
    text + &format!(
        "Flaky tests: {}; `firmcov flaky list` gives the evidence.\n",
        answer.flaky
    )
}
