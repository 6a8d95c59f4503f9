//! `firmcov inspect`.

use std::path::PathBuf;

use serde_json::json;

use super::{Exit, Output};
use crate::error::Result;
use crate::formats::{self, Content, Format, LineCoverage, TestCase, Verdict};

#[derive(clap::Args)]
pub(super) struct Args {
    /// JUnit XML, JaCoCo XML, Cobertura XML, LCOV or coverage.py JSON.
    file: PathBuf,
}

pub(super) fn run(args: &Args, output: &Output) -> Result<Exit> {
    match formats::read(&args.file)? {
        Content::Tests(cases) => tests(&cases, output)?,
        Content::Coverage(format, lines) => coverage(format, &lines, output)?,
    }
    Ok(Exit::Done)
}

fn tests(cases: &[TestCase], output: &Output) -> Result<()> {
    let with = |verdict| cases.iter().filter(|case| case.verdict == verdict).count();
    let (tests, failed, skipped) = (cases.len(), with(Verdict::Failed), with(Verdict::Skipped));
    let flaky = cases.iter().filter(|case| case.passed_on_retry).count();
    output.answer(&json!({ "format": Format::Junit, "tests": tests, "failed": failed, "skipped": skipped, "flaky": flaky }), || {
        let title = Format::Junit.title();
        format!("{title}\n  tests     {tests}\n  failed    {failed}\n  skipped   {skipped}\n  flaky     {flaky} (passed on a retry)")
    })
}

fn coverage(format: Format, coverage: &LineCoverage, output: &Output) -> Result<()> {
    let [lines, branches] = coverage.counts();
    let (files, tests) = (coverage.file_count(), coverage.test_count());
    let counted = (branches[1] > 0).then_some(branches);
    output.answer(&json!({ "format": format, "lines": lines, "branches": counted, "files": files, "named_tests": tests }), || {
        let share = |[covered, total]: [usize; 2]| if total == 0 { "none".into() } else { format!("{covered} of {total} covered") };
        let (title, lines, branches) = (format.title(), share(lines), share(branches));
        format!("{title}\n  files     {files}\n  lines     {lines}\n  branches  {branches}\n  tests     {tests} told apart")
    })
}
