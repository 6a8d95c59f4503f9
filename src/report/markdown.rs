//! The report as a comment on a pull request.

use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::Report;
use super::prose::{Paragraph, place};
use crate::fragility::Finding;
use crate::text::{clip, printable};

/// With these, a comment stays well under GitHub's limit of 65,536 characters.
const FINDINGS_SHOWN: usize = 25;
const LONGEST_TEXT: usize = 400;

pub(super) fn comment(report: &Report) -> String {
    let mut blocks = vec!["## Firm coverage".to_owned(), escape(&report.headline())];
    blocks.push(bullets(
        report
            .gates
            .iter()
            .map(|verdict| report.gate_paragraph(verdict)),
    ));
    if !report.is_empty_diff() {
        blocks.push(table(&report.criteria_table()));
        if !report.rules.is_empty() {
            let findings = report
                .findings()
                .iter()
                .take(FINDINGS_SHOWN)
                .map(|finding| item(report, finding));
            blocks.extend([
                table(&report.loss_table()),
                report.findings_heading(FINDINGS_SHOWN),
            ]);
            blocks.push(findings.collect::<Vec<_>>().join("\n"));
        }
    }
    let remarks = bullets(report.remarks());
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
    let escape_letter = |letter: char| {
        if letter.is_ascii_punctuation() {
            format!("\\{letter}")
        } else {
            letter.to_string()
        }
    };
    let escape_all = |found: &Captures| found[0].chars().map(escape_letter).collect::<String>();
    MARKUP
        .replace_all(&printable(&clip(text, LONGEST_TEXT)), escape_all)
        .into_owned()
}

fn table(rows: &[Vec<String>]) -> String {
    let row = |cells: &Vec<String>| {
        format!(
            "| {} |",
            cells
                .iter()
                .map(|it| escape(it))
                .collect::<Vec<_>>()
                .join(" | ")
        )
    };
    let mut lines: Vec<String> = rows.iter().map(row).collect();
    lines.insert(1, format!("|:--|{}", "--:|".repeat(rows[0].len() - 1)));
    lines.join("\n")
}

fn bullets(paragraphs: impl IntoIterator<Item = Paragraph>) -> String {
    let bullet = |it: Paragraph| {
        it.details
            .iter()
            .fold(format!("- {}", escape(&it.head)), |all, line| {
                format!("{all}\n  - {}", escape(line))
            })
    };
    paragraphs
        .into_iter()
        .map(bullet)
        .collect::<Vec<_>>()
        .join("\n")
}

fn item(report: &Report, finding: &Finding) -> String {
    let listing = report
        .listings
        .iter()
        .find(|listing| listing.path == finding.path);
    let lines = listing.into_iter().flat_map(|listing| listing.text.lines());
    let mut source = lines
        .take(finding.last_line as usize)
        .skip(finding.line.saturating_sub(1) as usize);
    // A message quotes code between backticks, unless the code has one of its own.
    let message = clip(&finding.message, LONGEST_TEXT);
    let message = if message.matches('`').count() % 2 == 1
        || message.contains("``")
        || source.any(|it| it.contains('`'))
    {
        escape(&message)
    } else {
        let part = |(at, part): (usize, &str)| match at % 2 {
            0 => part.split(' ').map(escape).collect::<Vec<_>>().join(" "),
            _ => format!("`{}`", printable(part)),
        };
        message.split('`').enumerate().map(part).collect()
    };
    format!(
        "1. {}: {message} ({})",
        escape(&place(&finding.path, finding.line)),
        escape(&finding.rule)
    )
}
