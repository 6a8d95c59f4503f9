//! The report as a comment on a pull request.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::gate_text::more_steps;
use super::prose::{Paragraph, place};
use super::result::Report;
use crate::coverage::Place;
use crate::fragility::{Finding, Step, Verdict};
use crate::text::{clip, printable};

/// With these, a comment stays under GitHub's limit of 65,536 characters. A list of findings or
/// steps that would be too long loses its last items, and never a part of one.
const ITEMS_SHOWN: usize = 25;
const LONGEST_LIST: usize = 16_000;
const LONGEST_TEXT: usize = 400;

pub(super) const HEADING: &str = "## Firm coverage";

pub(super) fn comment(report: &Report) -> String {
    let gates: Vec<String> = report.gates.iter().map(|it| gate(report, it)).collect();
    let mut blocks = vec![
        HEADING.to_owned(),
        escape(&report.headline()),
        gates.join("\n"),
    ];
    if !report.is_empty_diff() {
        blocks.push(table(&report.criteria_table()));
        if let Some(Paragraph { head, details }) = report.cases_paragraph() {
            blocks.push(format!("**{}**", escape(&head)));
            blocks.push(escape(&details.join(" ")));
            blocks.push(table(&report.cases_table(ITEMS_SHOWN)));
        }
        if !report.rules.is_empty() {
            blocks.push(table(&report.loss_table()));
        }
        if report.can_have_findings() {
            let items = report.findings().iter().map(|it| finding_item(report, it));
            let items = as_many_as_fit(items, LONGEST_LIST);
            blocks.push(report.findings_heading(items.len()));
            blocks.push(items.join("\n"));
        }
    }

    let remarks = bullets(&report.remarks());
    if !remarks.is_empty() {
        blocks.extend(["### Remarks".to_owned(), remarks]);
    }
    blocks.retain(|block| !block.is_empty());
    blocks.join("\n\n") + "\n"
}

/// What can open markup, a link, a formula, an emoji or an item of a list.
static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"[\\`*_\[\]<>|&~$#@]|:[\w+-]+:|:/|www\.|^[-+=]|^\d+[.)]( |$)")
        .expect("the pattern is valid")
});

pub(super) fn escape(text: &str) -> String {
    escape_whole(&clip(text, LONGEST_TEXT))
}

fn escape_whole(text: &str) -> String {
    let text = printable(text);
    MARKUP
        .replace_all(&text, |found: &Captures| escape_punctuation(&found[0]))
        .into_owned()
}

fn escape_punctuation(text: &str) -> String {
    let mut escaped = String::new();
    for letter in text.chars() {
        if letter.is_ascii_punctuation() {
            escaped.push('\\');
        }
        escaped.push(letter);
    }
    escaped
}

fn table(rows: &[Vec<String>]) -> String {
    if rows.is_empty() {
        return String::new();
    }
    let mut lines = Vec::new();
    for row in rows {
        let cells: Vec<String> = row.iter().map(|cell| escape(cell)).collect();
        lines.push(format!("| {} |", cells.join(" | ")));
    }
    lines.insert(1, format!("|:--|{}", "--:|".repeat(rows[0].len() - 1)));
    lines.join("\n")
}

fn bullets(paragraphs: &[Paragraph]) -> String {
    let mut lines = Vec::new();
    for paragraph in paragraphs {
        lines.push(format!("- {}", escape(&paragraph.head)));
        for detail in &paragraph.details {
            lines.push(format!("  - {}", escape(detail)));
        }
    }
    lines.join("\n")
}

pub(super) fn as_many_as_fit(items: impl Iterator<Item = String>, mut room: usize) -> Vec<String> {
    let mut fitting = Vec::new();
    for item in items.take(ITEMS_SHOWN) {
        let Some(left) = room.checked_sub(item.len()) else {
            break;
        };
        room = left;
        fitting.push(item);
    }
    fitting
}

fn gate(report: &Report, verdict: &Verdict) -> String {
    let steps = verdict.steps();
    let failing = report.gates.iter().filter(|it| !it.holds).count();
    let items = steps.iter().map(|step| step_item(report, step));
    let items = as_many_as_fit(items, LONGEST_LIST / failing.max(1));
    let more = more_steps(steps, items.len());

    let mut lines = vec![bullets(&[report.gate_summary(verdict)])];
    for item in items.into_iter().chain(more) {
        lines.push(format!("    - {item}"));
    }
    lines.join("\n")
}

fn step_item(report: &Report, step: &Step) -> String {
    let mut item = located(report, &step.path, step.place, &step.action);
    if let Some(test) = &step.nearest_test {
        item += &format!("; start from {}", code_span(test));
    }
    item
}

fn code_span(name: &str) -> String {
    if name.contains('`') {
        return escape(name);
    }
    format!("`{}`", printable(&clip(name, LONGEST_TEXT)))
}

fn finding_item(report: &Report, finding: &Finding) -> String {
    let sentence = located(report, &finding.path, finding.place, &finding.message);
    let mut item = format!("1. {sentence} ({})", escape(&finding.rule));
    // Each line of code has a gutter, so none can close the fence.
    let code = report.pointed(finding).split_off(1);
    if !code.is_empty() {
        item += &format!("\n   ```text\n   {}\n   ```", code.join("\n   "));
    }
    item
}

/// `sentence` quotes code between backticks, which can't be told from any in the code itself.
fn located(report: &Report, path: &str, at: Place, sentence: &str) -> String {
    let has_plain_quotes = sentence.matches('`').count().is_multiple_of(2)
        && !sentence.contains("``")
        && !source_has_backtick(report, path, at);
    let sentence = if has_plain_quotes {
        escape_around_code(sentence)
    } else {
        escape_whole(sentence)
    };
    format!("{}: {sentence}", escape(&place(path, at.line)))
}

fn source_has_backtick(report: &Report, path: &str, at: Place) -> bool {
    let Some(listing) = report.listings.iter().find(|it| it.path == path) else {
        return false;
    };
    let lines = listing.text.lines().take(at.last_line as usize);
    lines
        .skip(at.line.saturating_sub(1) as usize)
        .any(|line| line.contains('`'))
}

fn escape_around_code(message: &str) -> String {
    let mut escaped = String::new();
    for (index, part) in message.split('`').enumerate() {
        if index.is_multiple_of(2) {
            escaped += &escape_whole(part);
        } else {
            escaped += &format!("`{}`", printable(part));
        }
    }
    escaped
}
