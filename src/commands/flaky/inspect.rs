//! Counts what firmcov reads from one JUnit XML or coverage file.

use std::path::Path;

use crate::error::Result;
use crate::formats::{self, Content, Format, JunitReport, ReportedOutcome, ReportedTest};
use crate::report::flaky::inspect::{CoverageSummary, Inspection, TestSummary};

pub(crate) fn inspect(file: &Path) -> Result<Inspection> {
    let inspection = match formats::read(file)? {
        Content::Tests(JunitReport { tests, .. }) => Inspection::Tests(TestSummary {
            format: Format::Junit,
            tests: tests.len(),
            failed: count(&tests, ReportedOutcome::Failed),
            skipped: count(&tests, ReportedOutcome::Skipped),
            flaky: tests.iter().filter(|test| test.passed_on_retry).count(),
        }),
        Content::Coverage(format, coverage) => Inspection::Coverage(CoverageSummary {
            format,
            lines: coverage.line_counts(),
            branches: Some(coverage.branch_counts()).filter(|branches| branches.total > 0),
            files: coverage.file_count(),
            named_tests: coverage.test_count(),
        }),
    };
    Ok(inspection)
}

fn count(tests: &[ReportedTest], outcome: ReportedOutcome) -> usize {
    tests.iter().filter(|test| test.outcome == outcome).count()
}
