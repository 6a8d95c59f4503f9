//! Findings as SARIF 2.1.0, for code scanning.

use std::collections::HashMap;

use serde_json::{Value, json};
use sha2::{Digest, Sha256};

use super::Report;
use crate::digest::hexadecimal;

const STALE_IGNORE: &str = "stale-ignore";
const UNPARSED_FILE: &str = "unparsed-file";

pub(super) fn log(report: &Report) -> Value {
    let mut results = Results::default();
    for (findings, level) in [
        (&report.findings.untried, "warning"),
        (&report.findings.flakily_tried, "note"),
    ] {
        for it in findings {
            results.add(
                &it.rule,
                level,
                &it.message,
                &it.path,
                [it.line, it.last_line],
                it.function.as_deref(),
            );
        }
    }
    for at in &report.stale_ignores {
        results.add(
            STALE_IGNORE,
            "note",
            "this comment sets no site aside",
            &at.path,
            [at.line; 2],
            None,
        );
    }
    for code in report.unmeasured.iter().filter(|code| code.unparsed) {
        results.add(
            UNPARSED_FILE,
            "error",
            &code.reason,
            &code.path,
            [code.line; 2],
            None,
        );
    }
    let rule =
        |id: &str, about: &str| json!({"id": id, "shortDescription": {"text": literal(about)}});
    let exposes = |name: &str| {
        rule(
            name,
            &format!("A case that no test tries, exposed by {name}"),
        )
    };
    let mut rules: Vec<Value> = report
        .rules
        .iter()
        .map(|rule| exposes(&rule.name))
        .collect();
    rules.push(rule(
        STALE_IGNORE,
        "A `firmcov: ignore` comment that sets no site aside",
    ));
    rules.push(rule(
        UNPARSED_FILE,
        "A file that can't be parsed, and so isn't measured",
    ));
    json!({
        "$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json",
        "version": "2.1.0",
        "runs": [{
            "tool": {"driver": {"name": "firmcov", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
            "results": results.all,
        }],
    })
}

#[derive(Default)]
struct Results {
    all: Vec<Value>,
    /// How often each fingerprint has been given.
    given: HashMap<String, usize>,
}

impl Results {
    fn add(
        &mut self,
        rule: &str,
        level: &str,
        message: &str,
        path: &str,
        lines: [u32; 2],
        function: Option<&str>,
    ) {
        // Without the line, so that a result keeps its identity when code above it moves.
        let digest = Sha256::digest([rule, path, function.unwrap_or_default(), message].join("\0"));
        let digest = hexadecimal(&digest[..12]);
        let repeat = *self
            .given
            .entry(digest.clone())
            .and_modify(|count| *count += 1)
            .or_insert(1);
        let first = lines[0].max(1);
        self.all.push(json!({
            "ruleId": rule,
            "level": level,
            "message": {"text": literal(message)},
            "locations": [{"physicalLocation": {
                "artifactLocation": {"uri": uri(path), "uriBaseId": "%SRCROOT%"},
                "region": {"startLine": first, "endLine": lines[1].max(first)},
            }}],
            "partialFingerprints": {"firmcovCase/v1": format!("{digest}:{repeat}")},
        }));
    }
}

/// In a message, `{0}` is a placeholder and `[a](b)` a link (sections 3.11.5 and 3.11.6 of the standard).
fn literal(text: &str) -> String {
    let text = text.replace('{', "{{").replace('}', "}}");
    if text.contains("](") {
        text.replace('\\', r"\\")
            .replace('[', r"\[")
            .replace(']', r"\]")
    } else {
        text
    }
}

fn uri(path: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-._~/".contains(&byte);
    path.bytes()
        .map(|byte| {
            if is_plain(byte) {
                char::from(byte).into()
            } else {
                format!("%{byte:02X}")
            }
        })
        .collect()
}
