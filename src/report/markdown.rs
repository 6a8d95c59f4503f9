//! The report as a comment on a pull request.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::prose::{Paragraph, place};
use super::result::Report;
use crate::fragility::Finding;
use crate::text::{clip, printable};

/// With these, a comment stays well under GitHub's limit of 65,536 characters.
const FINDINGS_SHOWN: usize = 25;
const LONGEST_TEXT: usize = 400;

pub(super) const HEADING: &str = "## Firm coverage";

pub(super) fn comment(report: &Report) -> String {
    let mut blocks = vec![
        HEADING.to_owned(),
        escape(&report.headline()),
        bullets(&report.gate_paragraphs()),
    ];
    if !report.is_empty_diff() {
        blocks.push(table(&report.criteria_table()));
        if !report.rules.is_empty() {
            let findings = report.findings().iter().take(FINDINGS_SHOWN);
            let items: Vec<String> = findings.map(|finding| item(report, finding)).collect();
            blocks.push(table(&report.loss_table()));
            blocks.push(report.findings_heading(FINDINGS_SHOWN));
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

fn escape(text: &str) -> String {
    let text = printable(&clip(text, LONGEST_TEXT));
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

fn item(report: &Report, finding: &Finding) -> String {
    let message = clip(&finding.message, LONGEST_TEXT);
    // A message quotes code between backticks, which can't be told from any in the code itself.
    let has_plain_quotes = message.matches('`').count().is_multiple_of(2)
        && !message.contains("``")
        && !source_has_backtick(report, finding);
    let message = if has_plain_quotes {
        escape_around_code(&message)
    } else {
        escape(&message)
    };
    let place = escape(&place(&finding.path, finding.line));
    format!("1. {place}: {message} ({})", escape(&finding.rule))
}

fn source_has_backtick(report: &Report, finding: &Finding) -> bool {
    let Some(listing) = report.listings.iter().find(|it| it.path == finding.path) else {
        return false;
    };
    let lines = listing.text.lines().take(finding.last_line as usize);
    lines
        .skip(finding.line.saturating_sub(1) as usize)
        .any(|line| line.contains('`'))
}

fn escape_around_code(message: &str) -> String {
    let mut escaped = String::new();
    for (index, part) in message.split('`').enumerate() {
        if index.is_multiple_of(2) {
            // Word by word, since `escape` drops the spaces at the ends of a text.
            escaped += &part.split(' ').map(escape).collect::<Vec<_>>().join(" ");
        } else {
            escaped += &format!("`{}`", printable(part));
        }
    }
    escaped
}
