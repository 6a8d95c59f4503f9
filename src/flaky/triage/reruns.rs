//! The tests to rerun, as Surefire and nextest take them.

use std::collections::{BTreeMap, BTreeSet};

use crate::formats::{TestCase, Verdict, without_invocation};

fn failed(job: &[TestCase]) -> impl Iterator<Item = &TestCase> {
    job.iter().filter(|case| case.verdict == Verdict::Failed)
}

/// A value for `-Dtest=`. Where a name is no method's, as for a display name or a fixture, the class runs whole.
pub(crate) fn for_surefire(job: &[TestCase]) -> String {
    let is_name = |text: &str| {
        !text.is_empty()
            && text
                .chars()
                .all(|c| c.is_alphanumeric() || "_$".contains(c))
    };
    let mut classes: BTreeMap<&str, Option<BTreeSet<String>>> = BTreeMap::new();
    for case in failed(job) {
        let bare = without_invocation(&case.name);
        let (class, method) = if case.class.is_empty() {
            bare.rsplit_once('.').unwrap_or((bare, ""))
        } else {
            (&*case.class, bare)
        };
        let methods = classes
            .entry(class)
            .or_insert_with(|| Some(BTreeSet::new()));
        match methods {
            Some(methods) if is_name(method) => {
                methods.insert(method.to_owned());
                // JUnit 4 takes the invocation for a part of the method's name.
                methods.extend(
                    case.name[bare.len()..]
                        .starts_with('[')
                        .then(|| format!("{method}[*]")),
                );
            }
            _ => *methods = None,
        }
    }
    let pattern = |(class, methods): (&str, Option<BTreeSet<String>>)| match methods {
        Some(methods) => format!("{class}#{}", Vec::from_iter(methods).join("+")),
        None => class.to_owned(),
    };
    classes
        .into_iter()
        .map(pattern)
        .collect::<Vec<_>>()
        .join(",")
}

/// A filterset for `-E`.
pub(crate) fn for_nextest(job: &[TestCase]) -> String {
    let escaped = |text: &str| {
        text.replace('\\', "\\\\")
            .replace(')', "\\)")
            .replace(',', "\\,")
    };
    let filter = |case: &TestCase| {
        format!(
            "(binary_id(={}) & test(={}))",
            escaped(&case.class),
            escaped(&case.name)
        )
    };
    let filters: BTreeSet<String> = failed(job).map(filter).collect();
    if filters.is_empty() {
        "none()".into()
    } else {
        Vec::from_iter(filters).join(" | ")
    }
}
