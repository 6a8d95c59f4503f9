//! Adds to imported coverage what the JUnit XML that came with it says of each test.

use std::collections::HashMap;

use super::identity::OurTests;
use super::reports::ReportFiles;
use crate::coverage::Measurement;
use crate::error::Result;

/// What all reports together say of one test.
#[derive(Default)]
struct Totals {
    passes: u32,
    failures: u32,
    seconds: f64,
    /// How many reports give it a time.
    timed_reports: u32,
}

/// Gives each test its failures and its mean time. A test that never passed covers nothing, as in a
/// run of our own.
pub(crate) fn add_outcomes(measurement: &mut Measurement, files: &ReportFiles) -> Result<()> {
    let ids: Vec<String> = measurement
        .tests
        .iter()
        .map(|test| test.id.clone())
        .collect();
    let totals = totals_by_test(&ids, files)?;

    for test in &mut measurement.tests {
        let Some(totals) = totals.get(test.id.as_str()) else {
            continue;
        };
        test.failures = totals.failures;
        if totals.timed_reports > 0 {
            test.seconds = Some(totals.seconds / f64::from(totals.timed_reports));
        }
        if totals.passes == 0 {
            test.passes.clear();
            test.failing_invocations = u32::from(totals.failures > 0);
        }
    }
    Ok(())
}

fn totals_by_test<'a>(ids: &'a [String], files: &ReportFiles) -> Result<HashMap<&'a str, Totals>> {
    let ours = OurTests::new(ids.iter().map(String::as_str), |_| false);
    let mut by_test: HashMap<&str, Totals> = HashMap::new();
    for report in files.read() {
        // Within one report, a test's time is that of all its invocations.
        let mut seconds_by_test: HashMap<&str, f64> = HashMap::new();
        for test in &report?.content.tests {
            for id in ours.matching(&test.class, &test.name) {
                let totals = by_test.entry(id).or_default();
                totals.passes += u32::from(test.ever_passed());
                totals.failures += u32::from(test.symptom.is_some());
                if let Some(seconds) = test.seconds {
                    *seconds_by_test.entry(id).or_default() += seconds;
                }
            }
        }

        for (id, seconds) in seconds_by_test {
            let totals = by_test.entry(id).or_default();
            totals.seconds += seconds;
            totals.timed_reports += 1;
        }
    }
    Ok(by_test)
}
