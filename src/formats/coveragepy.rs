//! The JSON of coverage.py. With `--show-contexts` it says which tests ran each line, but not each branch.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::{Flaw, LineCoverage, without_invocation};

#[derive(Deserialize)]
struct Report<'a> {
    #[serde(rename = "meta")]
    _meta: IgnoredAny,
    #[serde(borrow)]
    files: BTreeMap<String, File<'a>>,
}

#[derive(Deserialize)]
struct File<'a> {
    executed_lines: BTreeSet<u32>,
    missing_lines: BTreeSet<u32>,
    #[serde(default)]
    excluded_lines: BTreeSet<u32>,
    #[serde(default, borrow)]
    contexts: BTreeMap<u32, Vec<Context<'a>>>,
    /// From a line to a line; a negative one leaves the function.
    #[serde(default)]
    executed_branches: Vec<(u32, i64)>,
    #[serde(default)]
    missing_branches: Vec<(u32, i64)>,
}

#[derive(Deserialize)]
struct Context<'a>(#[serde(borrow)] Cow<'a, str>);

pub(super) fn parse(text: &str) -> Result<LineCoverage, Flaw> {
    let report: Report = serde_json::from_str(text).map_err(|cause| {
        if cause.is_eof() {
            format!("it is cut short ({cause}); write it again")
        } else {
            format!("{cause}; expected what `coverage json` writes")
        }
    })?;
    let mut coverage = LineCoverage::new();
    coverage.branches_lack_tests = true;
    for (path, file) in &report.files {
        for &line in &file.missing_lines {
            coverage.line(path, line);
        }
        for &line in file.executed_lines.difference(&file.excluded_lines) {
            let point = coverage.line(path, line);
            match file.contexts_of(line) {
                [] => coverage.cover_outside_tests(point),
                contexts => contexts
                    .iter()
                    .for_each(|context| coverage.cover_in(context.test(), point)),
            }
        }
        for &(from, to) in &file.missing_branches {
            coverage.branch(path, from, &to.to_string());
        }
        for &(from, to) in &file.executed_branches {
            let point = coverage.branch(path, from, &to.to_string());
            coverage.cover_outside_tests(point);
        }
    }
    Ok(coverage)
}

impl<'a> File<'a> {
    /// Python may trace a statement of several lines on one of the later ones only.
    fn contexts_of(&self, statement: u32) -> &[Context<'a>] {
        let is_its = |line: u32| line == statement || !self.executed_lines.contains(&line);
        self.contexts
            .range(statement..)
            .next()
            .filter(|(line, _)| is_its(**line))
            .map_or(&[], |(_, contexts)| contexts)
    }
}

impl Context<'_> {
    /// pytest-cov writes `tests/test_a.py::test_b[case]|run`, after any static context and a bar.
    fn test(&self) -> &str {
        let name = without_invocation(&self.0);
        let name = ["|run", "|setup", "|teardown"]
            .iter()
            .find_map(|phase| name.strip_suffix(phase))
            .unwrap_or(name);
        name.rsplit('|').next().unwrap_or(name)
    }
}
