//! JUnit XML of made-up jobs.

use std::path::Path;

use crate::support::write;

/// A `<testcase>`, with `inside` between its tags. It takes two seconds.
pub fn case(class: &str, name: &str, inside: &str) -> String {
    format!("<testcase classname='{class}' name='{name}' time='2'>{inside}</testcase>")
}

/// A failure, and so many retries that fail in the same way.
pub fn fails(message: &str, retries: usize) -> String {
    let retry = format!("<rerunFailure message='{message}'/>");
    format!("<failure message='{message}'/>{}", retry.repeat(retries))
}

/// A failure, and a retry that passes.
pub fn flakes(message: &str) -> String {
    format!("<flakyFailure message='{message}'/>")
}

pub fn suite(name: impl ToString, cases: &str) -> String {
    format!("<testsuite name='{}'>{cases}</testsuite>", name.to_string())
}

/// The same, of a job that ran so many days ago.
pub fn dated(days_ago: i64, cases: &str) -> String {
    let time = jiff::Timestamp::now() - jiff::SignedDuration::from_hours(24 * days_ago);
    format!("<testsuite timestamp='{time}'>{cases}</testsuite>")
}

/// Writes `base/0.xml` and on, each with the cases that `cases_of` gives for its number.
pub fn baseline(root: &Path, jobs: usize, cases_of: impl Fn(usize) -> String) {
    for job in 0..jobs {
        write(
            root,
            &[(&format!("base/{job}.xml"), &suite(job, &cases_of(job)))],
        );
    }
}
