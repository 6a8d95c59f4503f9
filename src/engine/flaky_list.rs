//! The tests that the user lists as flaky.

use std::collections::BTreeSet;

use crate::coverage::Measurement;
use crate::error::Result;
use crate::files::read_text;
use crate::settings::Settings;

pub(crate) fn read(settings: &Settings) -> Result<String> {
    match &settings.flaky {
        Some(file) => read_text(file),
        None => Ok(String::new()),
    }
}

pub(crate) fn entries(list: &str) -> BTreeSet<&str> {
    let lines = list.split(['\n', '\r']).map(str::trim);
    lines
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .collect()
}

/// Marks the tests on the user's list: each by its id, or by an end of it such as `Class#name`.
pub(crate) fn mark(measurement: &mut Measurement, list: &str, has_all_tests: bool) {
    let entries = entries(list);
    let mut unmatched = entries.clone();
    for test in &mut measurement.tests {
        let separators = test.id.match_indices([':', '.', '#']);
        for start in separators.map(|(offset, _)| offset + 1).chain([0]) {
            let end_of_id = &test.id[start..];
            if entries.contains(end_of_id) {
                unmatched.remove(end_of_id);
                test.is_listed = true;
            }
        }
    }
    if has_all_tests && let Some(first) = unmatched.first() {
        measurement.warnings.push(format!(
            "lines of the --flaky list that name no test: {}, such as `{first}`",
            unmatched.len()
        ));
    }
}
