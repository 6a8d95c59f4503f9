//! Findings, and what would mend a gate on changed lines, as SARIF 2.1.0, with what GitHub's code
//! scanning requires of it.

use std::collections::{HashMap, HashSet};

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::line_hash::line_hashes;
use super::result::Report;
use crate::coverage::{CaseId, Place};
use crate::digest::hexadecimal;
use crate::fragility::{Finding, Gate};
use crate::text::{clip, counted};

const SCHEMA: &str =
    "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json";
const IGNORED_CODE: &str = "ignored-code";
const STALE_IGNORE: &str = "stale-ignore";
const MENDS_GATE: &str = "mends-gate";
const UNMEASURED_CODE: &str = "unmeasured-code";
const UNPARSED_FILE: &str = "unparsed-file";
/// GitHub keeps this many results of a run, and refuses a file that has five times as many.
const MOST_RESULTS: usize = 5000;
/// So that a rule's descriptions stay within GitHub's 1,024 characters.
const LONGEST_RULE_NAME: usize = 200;
const ESCAPED_IN_PATH: &AsciiSet = &NON_ALPHANUMERIC
    .remove(b'-')
    .remove(b'.')
    .remove(b'_')
    .remove(b'~')
    .remove(b'/');

/// One result, before it is put into SARIF's terms.
#[derive(Default)]
struct Alert<'r> {
    rule: &'r str,
    level: &'static str,
    message: &'r str,
    path: &'r str,
    line: u32,
    /// `None` for the whole line.
    place: Option<Place>,
    function: &'r str,
    /// `None` for a result that is no finding.
    case: Option<&'r CaseId>,
    nearest_test: Option<&'r str>,
}

pub(super) fn log(report: &Report) -> Value {
    let mut alerts = alerts(report);
    let mut notifications = Vec::new();
    if alerts.len() > MOST_RESULTS {
        let left_out = counted(alerts.len() - MOST_RESULTS, "result");
        let text = format!("Left out for code scanning's limit: {left_out}. report.json has all.");
        notifications.push(json!({"level": "warning", "message": {"text": text}}));
        alerts.truncate(MOST_RESULTS);
    }

    let mut rules: Vec<&str> = Vec::new();
    let variants = report.rules.iter().map(|rule| rule.name.as_str());
    let others = alerts
        .iter()
        .map(|alert| alert.rule)
        .chain([STALE_IGNORE, UNPARSED_FILE]);
    for rule in variants.chain(others) {
        if !rules.contains(&rule) {
            rules.push(rule);
        }
    }

    let mut writer = ResultWriter::new(report);
    let results: Vec<Value> = alerts.iter().map(|alert| writer.result(alert)).collect();
    json!({
        "$schema": SCHEMA,
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {
                "name": "firmcov",
                "version": env!("CARGO_PKG_VERSION"),
                "semanticVersion": env!("CARGO_PKG_VERSION"),
                "rules": rules.into_iter().map(describe_rule).collect::<Vec<_>>(),
            }},
            "invocations": [{
                "executionSuccessful": true,
                "toolExecutionNotifications": notifications,
            }],
            "columnKind": "utf16CodeUnits",
            "results": results,
        }],
    })
}

/// The gravest first, so that a limit cuts off what matters least.
fn alerts(report: &Report) -> Vec<Alert<'_>> {
    let mut alerts = Vec::new();
    for entry in &report.unmeasured {
        let code = &entry.code;
        let rule = if code.unparsed {
            UNPARSED_FILE
        } else if entry.fails_gates && !report.gates.is_empty() {
            UNMEASURED_CODE
        } else {
            continue;
        };
        alerts.push(Alert {
            rule,
            level: "error",
            message: &code.reason,
            path: &code.path,
            line: code.line,
            ..Alert::default()
        });
    }
    alerts.extend(alerts_of_steps(report));
    alerts.extend(
        report
            .findings
            .untried
            .iter()
            .map(|it| alert_of(it, "warning")),
    );
    alerts.extend(
        report
            .findings
            .flakily_tried
            .iter()
            .map(|it| alert_of(it, "note")),
    );
    // A reviewer should see what a change sets aside. The comments of a whole project are old news.
    for comment in report.ignored.iter().filter(|_| report.diff) {
        alerts.push(Alert {
            rule: IGNORED_CODE,
            level: "note",
            message: &comment.reason,
            path: &comment.path,
            line: comment.line,
            ..Alert::default()
        });
    }
    for comment in &report.stale_ignores {
        alerts.push(Alert {
            rule: STALE_IGNORE,
            level: "note",
            message: "this comment sets nothing aside",
            path: &comment.path,
            line: comment.line,
            ..Alert::default()
        });
    }
    alerts
}

/// Each step that a change owes to a gate, unless it has an alert as a finding. The steps of a
/// gate on a whole project would bury those.
fn alerts_of_steps(report: &Report) -> Vec<Alert<'_>> {
    let findings = report.findings().iter();
    let findings = findings.chain(&report.findings.flakily_tried);
    let finding_ids: HashSet<&CaseId> = findings.map(|finding| &finding.id).collect();
    let gates = report.gates.iter();
    let gates = gates.filter(|verdict| report.diff || verdict.gate == Gate::NoNewFindings);

    let mut marked = HashSet::new();
    let mut alerts = Vec::new();
    for step in gates.flat_map(|verdict| verdict.steps()) {
        let is_finding = step.id.as_ref().is_some_and(|id| finding_ids.contains(id));
        if !is_finding && marked.insert((&step.path, step.place, &step.action)) {
            alerts.push(Alert {
                rule: MENDS_GATE,
                level: "warning",
                message: &step.action,
                path: &step.path,
                line: step.line,
                place: Some(step.place),
                function: "",
                case: step.id.as_ref(),
                nearest_test: step.nearest_test.as_deref(),
            });
        }
    }
    alerts
}

fn alert_of<'r>(finding: &'r Finding, level: &'static str) -> Alert<'r> {
    Alert {
        rule: &finding.rule,
        level,
        message: &finding.message,
        path: &finding.path,
        line: finding.line,
        place: Some(finding.place),
        function: finding.function.as_deref().unwrap_or_default(),
        case: Some(&finding.id),
        nearest_test: finding.nearest_test.as_deref(),
    }
}

struct RuleText {
    level: &'static str,
    summary: String,
    description: String,
    help: &'static str,
}

fn describe_rule(id: &str) -> Value {
    let name = clip(id, LONGEST_RULE_NAME);
    let text = match id {
        IGNORED_CODE => RuleText {
            level: "note",
            summary: "Changed code that a `firmcov: ignore` comment sets aside".into(),
            description: "No gate judges this code. The message is the comment's reason.".into(),
            help: "Check that the reason holds.",
        },
        STALE_IGNORE => RuleText {
            level: "note",
            summary: "A `firmcov: ignore` comment that sets nothing aside".into(),
            description: "Nothing that firmcov would report begins on this line or the next."
                .into(),
            help: "Remove the comment, or move it to the code that it speaks of.",
        },
        MENDS_GATE => RuleText {
            level: "warning",
            summary: "Untested code that counts against a failing gate".into(),
            description: "A gate fails, and no reliable test does what the message says.".into(),
            help: "Write that test. If it can't be done, say why in a `firmcov: ignore` comment \
                   on this line or the line before.",
        },
        UNMEASURED_CODE => RuleText {
            level: "error",
            summary: "Code that a gate should judge, and that can't be measured".into(),
            description: "The figures say nothing of this code, so it fails every gate.".into(),
            help: "Rewrite it, or leave its file out with `exclude` in firmcov.toml.",
        },
        UNPARSED_FILE => RuleText {
            level: "error",
            summary: "A file that can't be parsed, and so isn't measured".into(),
            description: "The figures say nothing of this file, so it fails every gate.".into(),
            help: "Mend the file, or leave it out with `exclude` in firmcov.toml.",
        },
        _ => RuleText {
            level: "warning",
            summary: format!("A case that no test tries ({name})"),
            description: format!(
                "Plain coverage shows no gap here, but no reliable test tries this case ({name})."
            ),
            help: "Write a test for the case that the message names. If it can't happen, say why \
                   in a `firmcov: ignore` comment on its line or the line before.",
        },
    };
    json!({
        "id": id,
        "name": name,
        "shortDescription": {"text": literal(&text.summary)},
        "fullDescription": {"text": literal(&text.description)},
        "help": {"text": text.help},
        "defaultConfiguration": {"level": text.level},
    })
}

struct ResultWriter<'r> {
    report: &'r Report,
    texts: HashMap<&'r str, &'r str>,
    sources: HashMap<&'r str, SourceLines<'r>>,
    /// How often each digest of a case has been given.
    case_digests: HashMap<String, usize>,
    /// Each rule, path and line that has a result.
    marked_lines: HashSet<(&'r str, &'r str, u32)>,
}

impl<'r> ResultWriter<'r> {
    fn new(report: &'r Report) -> Self {
        let listings = report.listings.iter();
        Self {
            report,
            texts: listings
                .map(|it| (it.path.as_str(), it.text.as_str()))
                .collect(),
            sources: HashMap::new(),
            case_digests: HashMap::new(),
            marked_lines: HashSet::new(),
        }
    }

    fn result(&mut self, alert: &Alert<'r>) -> Value {
        let case_fingerprint = self.case_fingerprint(alert);
        let text = self.texts.get(alert.path).copied().unwrap_or_default();
        let source = self
            .sources
            .entry(alert.path)
            .or_insert_with(|| SourceLines::of(text));
        // GitHub makes one alert of all results with one rule, path and line hash.
        let is_first_on_line = self
            .marked_lines
            .insert((alert.rule, alert.path, alert.line));
        let line_hash = source.hash(alert.line).filter(|_| is_first_on_line);

        let uri = utf8_percent_encode(self.report.repository.of(alert.path), ESCAPED_IN_PATH);
        let mut fingerprints = json!({
            "primaryLocationLineHash": line_hash.unwrap_or(&case_fingerprint),
            "firmcovCase/v1": case_fingerprint,
        });
        if let Some(case) = alert.case {
            fingerprints["firmcovCase/v2"] = json!(case.as_str());
        }
        let mut message = alert.message.to_owned();
        if alert.rule == MENDS_GATE {
            message.insert_str(0, "To mend the gate, ");
        }
        if let Some(test) = alert.nearest_test {
            message += &format!("; start from {test}");
        }
        json!({
            "ruleId": alert.rule,
            "level": alert.level,
            "message": {"text": literal(&message)},
            "locations": [{"physicalLocation": {
                "artifactLocation": {"uri": uri.to_string(), "uriBaseId": "%SRCROOT%"},
                "region": source.region(alert),
            }}],
            "partialFingerprints": fingerprints,
        })
    }

    /// Version 1, by which alerts that users already have are known. It leaves the line out, so
    /// that a result keeps its identity when code above it moves. Version 2 is the case's id,
    /// which also outlasts a change of wording.
    fn case_fingerprint(&mut self, alert: &Alert<'_>) -> String {
        let identity = [alert.rule, alert.path, alert.function, alert.message].join("\0");
        let digest = hexadecimal(&Sha256::digest(identity)[..12]);
        let occurrence = self.case_digests.entry(digest.clone()).or_default();
        *occurrence += 1;
        format!("{digest}:{occurrence}")
    }
}

struct SourceLines<'r> {
    /// Empty for a file that couldn't be read.
    text: &'r str,
    starts: Vec<usize>,
    hashes: Vec<String>,
}

impl<'r> SourceLines<'r> {
    fn of(text: &'r str) -> Self {
        let mut starts = vec![0];
        starts.extend(text.match_indices('\n').map(|(offset, _)| offset + 1));
        Self {
            text,
            starts,
            hashes: if text.is_empty() {
                Vec::new()
            } else {
                line_hashes(text)
            },
        }
    }

    fn hash(&self, line: u32) -> Option<&str> {
        Some(self.hashes.get((line as usize).checked_sub(1)?)?)
    }

    fn region(&self, alert: &Alert<'_>) -> Value {
        let line = alert.line.max(1);
        let last_line = alert.place.map_or(line, |place| place.last_line.max(line));
        let start = alert.place.map_or(0, |place| place.start);
        let end = alert.place.map_or(u32::MAX, |place| place.end);
        json!({
            "startLine": line,
            "startColumn": self.column(line, start),
            "endLine": last_line,
            "endColumn": self.column(last_line, end),
        })
    }

    /// From 1. An offset before or past the line stands for its start or its end.
    fn column(&self, line: u32, offset: u32) -> usize {
        let Some(&start) = self.starts.get(line as usize - 1) else {
            return 1;
        };
        let whole_line = self.text[start..].lines().next().unwrap_or_default();
        let before = whole_line.get(..(offset as usize).saturating_sub(start));
        let before = before.unwrap_or(whole_line).trim_start_matches('\u{feff}');
        before.encode_utf16().count() + 1
    }
}

/// In a message, `{0}` is a placeholder and `[a](b)` a link (sections 3.11.5 and 3.11.6 of the
/// standard).
fn literal(text: &str) -> String {
    let text = text.replace('{', "{{").replace('}', "}}");
    if !text.contains("](") {
        return text;
    }
    text.replace('\\', r"\\")
        .replace('[', r"\[")
        .replace(']', r"\]")
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::report::tests::{settings, two_ways};

    #[test]
    fn results_past_the_limit_are_counted_and_none_shares_a_fingerprint() {
        let mut report = Report::new(&two_ways(), &settings("")).unwrap();
        report.findings.untried = vec![report.findings.untried[0].clone(); MOST_RESULTS + 2];
        let run = &log(&report)["runs"][0];

        let results = run["results"].as_array().unwrap().iter();
        let hashes: HashSet<&Value> = results
            .map(|it| &it["partialFingerprints"]["primaryLocationLineHash"])
            .collect();
        assert_eq!(hashes.len(), MOST_RESULTS);
        assert!(run["invocations"].to_string().contains("limit: 2 results"));
        assert_eq!(
            run["results"][0]["locations"][0]["physicalLocation"]["region"],
            json!({"startLine": 2, "startColumn": 4, "endLine": 2, "endColumn": 5})
        );
    }
}
