//! The rules that SARIF results belong to, each with its description.

use serde_json::{Value, json};

use crate::text::clip;

pub(super) const IGNORED_CODE: &str = "ignored-code";
pub(super) const STALE_IGNORE: &str = "stale-ignore";
pub(super) const MENDS_GATE: &str = "mends-gate";
pub(super) const UNMEASURED_CODE: &str = "unmeasured-code";
pub(super) const UNPARSED_FILE: &str = "unparsed-file";
pub(super) const UNCHECKED_FUNCTION: &str = "unchecked-function";
pub(super) const SURVIVING_FAULT: &str = "surviving-fault";
pub(super) const UNTRIED_FAULT: &str = "untried-fault";
/// So that a rule's descriptions stay within GitHub's 1,024 characters.
const LONGEST_RULE_NAME: usize = 200;

struct RuleText {
    level: &'static str,
    summary: String,
    description: String,
    help: &'static str,
}

pub(super) fn describe_rule(id: &str) -> Value {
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
        UNCHECKED_FUNCTION => RuleText {
            level: "warning",
            summary: "A function that tests run and never check".into(),
            description: "No test notices any of the faults that were planted in it.".into(),
            help: "Assert on what the function returns or does, in a test that the message names.",
        },
        SURVIVING_FAULT => RuleText {
            level: "warning",
            summary: "A planted fault that no reliable test notices".into(),
            description: "The fault changes a value while tests run, and they still pass.".into(),
            help: "Assert on that value. If the fault can do no harm, say why in a \
                   `firmcov: ignore` comment on its line or the line before.",
        },
        UNTRIED_FAULT => RuleText {
            level: "note",
            summary: "A planted fault that changes no value in any test".into(),
            description: "Tests reach this code, but only with inputs that hide the fault.".into(),
            help: "Write a test whose input tells the code from the fault.",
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

/// In a message, `{0}` is a placeholder and `[a](b)` a link (sections 3.11.5 and 3.11.6 of the
/// standard).
pub(super) fn literal(text: &str) -> String {
    let text = text.replace('{', "{{").replace('}', "}}");
    if !text.contains("](") {
        return text;
    }
    text.replace('\\', r"\\")
        .replace('[', r"\[")
        .replace(']', r"\]")
}
