//! The JSON of coverage.py. With `--show-contexts` it says which tests ran each line, but not which
//! took each branch.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::fields::Flaw;
use super::line_coverage::LineCoverage;

#[derive(Deserialize)]
struct JsonReport<'a> {
    /// Required, so that other JSON with a `files` isn't taken for coverage.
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
    /// By line.
    #[serde(default, borrow)]
    contexts: BTreeMap<u32, Vec<Context<'a>>>,
    /// From a line to a line. A negative target leaves the function.
    #[serde(default)]
    executed_branches: Vec<(u32, i64)>,
    #[serde(default)]
    missing_branches: Vec<(u32, i64)>,
}

#[derive(Deserialize)]
struct Context<'a>(#[serde(borrow)] Cow<'a, str>);

pub(super) fn parse(text: &str) -> Result<LineCoverage, Flaw> {
    let report: JsonReport = serde_json::from_str(text).map_err(|cause| {
        if cause.is_eof() {
            format!("it is cut short ({cause}); write it again")
        } else {
            format!("{cause}; expected what `coverage json` writes")
        }
    })?;

    let mut coverage = LineCoverage::new();
    coverage.branches_lack_tests = true;
    for (path, file) in &report.files {
        file.add_lines(path, &mut coverage);
        file.add_branches(path, &mut coverage);
    }
    Ok(coverage)
}

impl<'a> File<'a> {
    fn add_lines(&self, path: &str, coverage: &mut LineCoverage) {
        for &line in &self.missing_lines {
            coverage.line(path, line);
        }
        for &line in self.executed_lines.difference(&self.excluded_lines) {
            let point = coverage.line(path, line);
            let contexts = self.contexts_of(line);
            if contexts.is_empty() {
                coverage.cover_outside_tests(point);
            }
            for context in contexts {
                coverage.cover_all_in(context.test(), &[point]);
            }
        }
    }

    fn add_branches(&self, path: &str, coverage: &mut LineCoverage) {
        for &(from, to) in &self.missing_branches {
            coverage.branch(path, from, &to.to_string());
        }
        for &(from, to) in &self.executed_branches {
            let point = coverage.branch(path, from, &to.to_string());
            coverage.cover_outside_tests(point);
        }
    }

    /// Python may trace a statement of several lines on one of the later ones only.
    fn contexts_of(&self, first_line: u32) -> &[Context<'a>] {
        let Some((line, contexts)) = self.contexts.range(first_line..).next() else {
            return &[];
        };
        let begins_another_statement = *line != first_line && self.executed_lines.contains(line);
        if begins_another_statement {
            &[]
        } else {
            contexts
        }
    }
}

impl Context<'_> {
    /// pytest-cov writes `tests/test_a.py::test_b[case]|run`, after any static context and a bar.
    fn test(&self) -> &str {
        // The arguments may hold a bar too.
        let name = self.0.split('[').next().unwrap_or_default();
        let name = ["|run", "|setup", "|teardown"]
            .iter()
            .find_map(|phase| name.strip_suffix(phase))
            .unwrap_or(name);
        name.rsplit('|').next().unwrap_or(name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_context_names_its_test_without_phase_or_arguments() {
        for context in ["t.py::a|setup", "linux|t.py::a|run", "t.py::a[x|y]|run"] {
            assert_eq!(Context(context.into()).test(), "t.py::a");
        }
    }
}
