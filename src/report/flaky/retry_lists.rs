//! A job's failed tests, as Surefire and nextest take them for a retry.

use std::collections::{BTreeMap, BTreeSet};

use crate::formats::{ReportedOutcome, ReportedTest, is_fixture, without_invocation};

fn failed(job: &[ReportedTest]) -> impl Iterator<Item = &ReportedTest> {
    job.iter()
        .filter(|test| test.outcome == ReportedOutcome::Failed)
}

/// What to retry of one Java class.
#[derive(Default)]
struct ClassSelection {
    methods: BTreeSet<String>,
    /// A failure names no method, as with a display name or a fixture.
    runs_whole: bool,
}

/// A value for `-Dtest=`.
pub(crate) fn for_surefire(job: &[ReportedTest]) -> String {
    let mut classes: BTreeMap<&str, ClassSelection> = BTreeMap::new();
    for test in failed(job) {
        let name = without_invocation(&test.name);
        let (class, method) = if test.class.is_empty() {
            name.rsplit_once('.').unwrap_or((name, ""))
        } else {
            (test.class.as_str(), name)
        };

        // A failure that stands in no suite leaves nothing less than all tests to retry.
        let class = if class.is_empty() { "*" } else { class };
        let selection = classes.entry(class).or_default();
        if !is_java_name(method) || is_fixture(class, method) {
            selection.runs_whole = true;
            continue;
        }
        selection.methods.insert(method.to_owned());
        // JUnit 4 takes the invocation for a part of the method's name.
        if test.name[name.len()..].starts_with('[') {
            selection.methods.insert(format!("{method}[*]"));
        }
    }

    let mut patterns = Vec::new();
    for (class, selection) in classes {
        if selection.runs_whole {
            patterns.push(class.to_owned());
        } else {
            let methods = Vec::from_iter(selection.methods).join("+");
            patterns.push(format!("{class}#{methods}"));
        }
    }
    patterns.join(",")
}

pub(super) fn is_java_name(text: &str) -> bool {
    !text.is_empty()
        && text
            .chars()
            .all(|letter| letter.is_alphanumeric() || letter == '_' || letter == '$')
}

/// A filterset for `-E`.
pub(crate) fn for_nextest(job: &[ReportedTest]) -> String {
    let mut filters = BTreeSet::new();
    for test in failed(job) {
        let binary = escaped_for_nextest(&test.class);
        let name = escaped_for_nextest(&test.name);
        if test.class.is_empty() && test.name.is_empty() {
            return "all()".into();
        } else if test.name.is_empty() {
            filters.insert(format!("binary_id(={binary})"));
        } else {
            filters.insert(format!("(binary_id(={binary}) & test(={name}))"));
        }
    }
    if filters.is_empty() {
        return "none()".into();
    }
    Vec::from_iter(filters).join(" | ")
}

pub(super) fn escaped_for_nextest(text: &str) -> String {
    text.replace('\\', "\\\\")
        .replace(')', "\\)")
        .replace(',', "\\,")
}
