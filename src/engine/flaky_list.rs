//! The tests that the user lists as flaky.

use std::collections::BTreeSet;

use crate::coverage::Measurement;
use crate::error::Result;
use crate::files::read_text;
use crate::settings::Settings;

pub(crate) fn read(settings: &Settings) -> Result<String> {
    settings
        .flaky
        .as_deref()
        .map_or(Ok(String::new()), read_text)
}

/// Marks the tests on the user's list: each by its id, or by an end of it such as `Class#name`.
pub(crate) fn mark(measurement: &mut Measurement, list: &str, has_all_tests: bool) {
    let entries: BTreeSet<&str> = list
        .split(['\n', '\r'])
        .map(str::trim)
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .collect();
    let mut unmet = entries.clone();
    for test in &mut measurement.tests {
        let ends = test
            .id
            .match_indices([':', '.', '#'])
            .map(|(at, _)| &test.id[at + 1..])
            .chain([test.id.as_str()]);
        let met: Vec<&str> = ends.filter_map(|end| entries.get(end).copied()).collect();
        if !met.is_empty() {
            unmet.retain(|entry| !met.contains(entry));
            test.is_listed = true;
        }
    }
    if let Some(first) = unmet.first().filter(|_| has_all_tests) {
        measurement.warnings.push(format!(
            "lines of the --flaky list that name no test: {}, such as `{first}`",
            unmet.len()
        ));
    }
}
