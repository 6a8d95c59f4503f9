//! The code that the figures say nothing of. Under `--diff`, only what the change touches.

use std::collections::{BTreeMap, BTreeSet};

use roaring::RoaringBitmap;
use serde::Serialize;

use crate::coverage::{
    ChangedLines, IgnoredCode, IgnoredKind, Line, Measurement, Unbuilt, Unmeasured,
};

#[derive(Clone, Debug, Serialize)]
pub(super) struct UnmeasuredEntry {
    #[serde(flatten)]
    pub code: Unmeasured,
    /// A gate never passes for want of measuring.
    pub fails_gates: bool,
}

pub(super) fn unmeasured(
    measurement: &Measurement,
    changed: Option<&ChangedLines>,
) -> Vec<UnmeasuredEntry> {
    let files = &measurement.files;
    let measures_nothing = files.iter().all(|file| file.elements.statements.is_empty());
    let mut entries = Vec::new();
    for code in &measurement.unmeasured {
        // A file that can't be parsed may hide changed modules, so it counts whether changed or
        // not.
        if code.unparsed || changed.is_none_or(|changed| is_changed(code, changed)) {
            entries.push(UnmeasuredEntry {
                code: code.clone(),
                fails_gates: code.unparsed || changed.is_some() || measures_nothing,
            });
        }
    }
    entries
}

fn is_changed(code: &Unmeasured, changed: &ChangedLines) -> bool {
    let last_line = code.line + code.lines.saturating_sub(1);
    changed.touches(&code.path, code.line, last_line)
}

/// How many lines of compiled production code there are, and how many of them lack a probe.
#[derive(Clone, Copy, Debug, Serialize)]
pub(super) struct LineCount {
    pub code: u64,
    pub unmeasured: u64,
    pub unmeasured_share: f64,
}

/// `None` without any such line, and for a measurement that doesn't tell which lines hold code.
pub(super) fn line_count(
    measurement: &Measurement,
    changed: Option<&ChangedLines>,
) -> Option<LineCount> {
    if measurement.code_lines.is_empty() && !measurement.files.is_empty() {
        return None;
    }
    let mut unmeasured_by_path: BTreeMap<&String, RoaringBitmap> = BTreeMap::new();
    for code in &measurement.unmeasured {
        let lines = unmeasured_by_path.entry(&code.path).or_default();
        lines.insert_range(code.line_numbers());
    }
    // Of a file that wasn't read, each line is taken for code.
    let mut code_by_path = unmeasured_by_path.clone();
    for (path, lines) in &measurement.code_lines {
        code_by_path.insert(path, lines.clone());
    }

    let mut code = 0;
    let mut unmeasured = 0;
    for (path, mut lines) in code_by_path {
        if let Some(changed) = changed {
            lines = lines
                .into_iter()
                .filter(|&line| changed.touches(path, line, line))
                .collect();
        }
        code += lines.len();
        unmeasured += unmeasured_by_path
            .get(path)
            .map_or(0, |unmeasured| unmeasured.intersection_len(&lines));
    }
    (code > 0).then(|| LineCount {
        code,
        unmeasured,
        unmeasured_share: unmeasured as f64 / code as f64,
    })
}

/// A `firmcov: ignore` comment, and what it sets aside.
#[derive(Clone, Debug, Serialize)]
pub(super) struct IgnoredEntry {
    pub path: String,
    pub line: u32,
    /// Of what it sets aside.
    pub last_line: u32,
    pub kind: IgnoredKind,
    pub reason: String,
    pub statements: usize,
    pub cases: usize,
}

/// Under `--diff`, the comments that are changed and those that set changed code aside.
pub(super) fn ignored(
    measurement: &Measurement,
    changed: Option<&ChangedLines>,
) -> Vec<IgnoredEntry> {
    let is_shown = |code: &&IgnoredCode| {
        let mut lines = code.lines.iter().chain([&code.line]);
        changed.is_none_or(|changed| lines.any(|&line| changed.touches(&code.path, line, line)))
    };
    let entry = |code: &IgnoredCode| IgnoredEntry {
        path: code.path.clone(),
        line: code.line,
        last_line: code.last_line(),
        kind: code.kind,
        reason: code.reason.clone(),
        statements: code.statements,
        cases: code.cases,
    };
    let shown = measurement.ignored.iter().filter(is_shown);
    shown.map(entry).collect()
}

/// The sources of which nothing is compiled.
pub(super) fn unbuilt_files(
    measurement: &Measurement,
    changed: Option<&ChangedLines>,
) -> BTreeSet<String> {
    let parts = changed_parts(&measurement.unbuilt, changed);
    let mut paths: BTreeSet<String> = parts.into_iter().map(|code| code.path).collect();
    for file in &measurement.files {
        paths.remove(&file.path);
    }
    paths
}

pub(super) fn changed_parts(all: &[Unbuilt], changed: Option<&ChangedLines>) -> Vec<Unbuilt> {
    let Some(changed) = changed else {
        return all.to_vec();
    };
    let mut parts = Vec::new();
    for code in all {
        for range in changed.0.get(&code.path).into_iter().flatten() {
            let part = Unbuilt {
                path: code.path.clone(),
                line: code.line.max(range.first),
                last_line: code.last_line.min(range.last),
            };
            if part.line <= part.last_line {
                parts.push(part);
            }
        }
    }
    parts
}

pub(super) fn stale_ignores(
    measurement: &Measurement,
    changed: Option<&ChangedLines>,
) -> Vec<Line> {
    let mut comments = measurement.stale_ignores.clone();
    if let Some(changed) = changed {
        // A comment speaks of its own line and the next.
        comments.retain(|comment| changed.touches(&comment.path, comment.line, comment.line + 1));
    }
    comments
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::coverage::{IgnoreComment, MeasuredTest, Place};
    use crate::report::tests::{BOTH, NOT_A, flaky, json_of, sample, settings, test, two_ways};
    use crate::report::{Report, ReportSettings, html, markdown};

    /// A gate that the sample passes, on all lines or on one changed range of `a.rs`.
    fn gate_on(range: Option<[u32; 2]>) -> ReportSettings {
        ReportSettings {
            changed: range.map(|range| ChangedLines([("a.rs".into(), vec![range.into()])].into())),
            ..settings("gates.min.statement = 50")
        }
    }

    #[test]
    fn unmeasured_code_fails_a_gate_where_it_is_changed_or_all_there_is() {
        let mut measurement = two_ways();
        measurement.unmeasured.push(Unmeasured {
            path: "a.rs".into(),
            line: 7,
            lines: 2,
            reason: "no room".into(),
            unparsed: false,
        });
        for (range, holds) in [(None, true), (Some([1, 6]), true), (Some([1, 7]), false)] {
            let report = Report::new(&measurement, &gate_on(range)).unwrap();
            assert_eq!(report.gates_hold(), holds, "{range:?}");
        }
        let text = Report::new(&measurement, &gate_on(Some([8, 8])))
            .unwrap()
            .to_string();
        assert!(
            text.contains("for want of measuring") && text.contains("a.rs:7: no room"),
            "{text}"
        );
        assert!(!text.contains("Nothing to measure"), "{text}");

        let mut unparsed = measurement.clone();
        unparsed.unmeasured[0].unparsed = true;
        assert!(
            !Report::new(&unparsed, &gate_on(Some([1, 6])))
                .unwrap()
                .gates_hold()
        );

        measurement.files.clear();
        measurement.variants.clear();
        assert!(
            !Report::new(&measurement, &gate_on(None))
                .unwrap()
                .gates_hold()
        );
    }

    #[test]
    fn changed_lines_that_the_build_leaves_out_are_named_in_every_form() {
        let mut measurement = two_ways();
        for (line, last_line) in [(6, 9), (20, 30)] {
            let path = "a.rs".into();
            measurement.unbuilt.push(Unbuilt {
                path,
                line,
                last_line,
            });
        }
        let gate = gate_on(Some([8, 12]));
        assert_eq!(
            json_of(&measurement, &gate)["unbuilt"],
            json!([{"path": "a.rs", "line": 8, "last_line": 9}])
        );
        let report = Report::new(&measurement, &gate).unwrap();
        let alerts = report.alerts().concat();
        for form in [
            report.to_string(),
            alerts,
            markdown::comment(&report),
            html::page(&report),
        ] {
            assert!(form.contains("a.rs:8-9"), "{form}");
        }
        assert!(report.gates_hold());
    }

    #[test]
    fn the_unmeasured_share_counts_each_line_of_code_once() {
        let mut measurement = two_ways();
        assert_eq!(json_of(&measurement, &gate_on(None))["lines"], json!(null));

        let code_lines = [1, 2, 3, 4, 7, 9].into();
        measurement.code_lines.insert("a.rs".into(), code_lines);
        for (path, line, lines) in [("a.rs", 7, 3), ("a.rs", 9, 1), ("../b.rs", 1, 2)] {
            measurement.unmeasured.push(Unmeasured {
                path: path.into(),
                line,
                lines,
                reason: "no room".into(),
                unparsed: false,
            });
        }
        assert_eq!(
            json_of(&measurement, &gate_on(None))["lines"],
            json!({"code": 8, "unmeasured": 4, "unmeasured_share": 0.5})
        );
        let report = Report::new(&measurement, &gate_on(Some([2, 8]))).unwrap();
        for form in [
            report.to_string(),
            markdown::comment(&report),
            html::page(&report),
        ] {
            assert!(form.contains("1 of 4 code lines (25.0%)"), "{form}");
        }
    }

    #[test]
    fn a_comment_on_an_if_takes_each_branch_that_tests_do_not_firmly_enter() {
        let statements_set_aside = |tests: Vec<MeasuredTest>| {
            let mut measurement = sample(tests);
            let statements = &measurement.files[0].elements.statements;
            let [head, then, _, other] = [0, 1, 2, 3].map(|index| statements[index].place);
            measurement.ignore_comments.push(IgnoreComment {
                path: "a.rs".into(),
                line: 1,
                reason: "why".into(),
                kind: IgnoredKind::Statement,
                target_line: 1,
                code: vec![Place {
                    end: other.end,
                    ..head
                }],
                branches: vec![then, other],
                has_site: true,
            });
            measurement.set_ignored_code_aside();
            measurement.ignored[0].statements
        };
        let yes = || test("yes", &[BOTH]);
        assert_eq!(statements_set_aside(vec![yes(), test("no", &[NOT_A])]), 1);
        assert_eq!(statements_set_aside(vec![yes()]), 2);
        let by_a_flaky_test = vec![yes(), flaky(test("no", &[NOT_A]))];
        assert_eq!(statements_set_aside(by_a_flaky_test), 2);
        let in_one_round = vec![yes(), test("either", &[BOTH, NOT_A])];
        assert_eq!(statements_set_aside(in_one_round), 2);
    }

    #[test]
    fn a_scope_that_matches_no_test_is_named() {
        assert_eq!(
            json_of(&two_ways(), &settings("scopes.unit = ['y*', 'z*']"))["warnings"],
            json!(["the unit glob `z*` of [scopes] matches no test"])
        );
    }
}
