//! The result of `firmcov mutate` as one page that needs no network and no script.

use std::collections::BTreeMap;

use quick_xml::escape::escape;

use super::MutationReport;
use crate::coverage::{Fault, Mutant, Status};
use crate::fragility::escapes;
use crate::report::doubts::reason;
use crate::report::html::STYLE;
use crate::report::prose::{Paragraph, place};

pub(super) const GENERATOR: &str = r#"<meta name="generator" content="firmcov mutate">"#;
const OWN_STYLE: &str = "section { margin-top: 14px; } th + th, td + td { text-align: right; }
ol li { margin-bottom: 10px; } del, ins { display: block; text-decoration: none; min-width: fit-content; }
del { background: var(--bad-tint); } ins { background: var(--firm-tint); }
.line:target { outline: 3px solid var(--link); outline-offset: -3px; } .line { scroll-margin-top: 30vh; }
.note { font-size: 14px; } @media (max-width: 600px) { main { padding: 10px; } .note { margin: 4px 0; } }";
const TERMS: &str = "A fault is one small change to the code. It is killed if a reliable test then \
    fails, and flakily killed if only a flaky one does. It has survived if it changes a value and no \
    test fails: add an assertion. It is untried if it never changes a value: add an input. It is \
    uncovered if no test reaches it.";
/// The others are in their files, further down.
const ESCAPES_SHOWN: usize = 500;

pub(super) fn page(report: &MutationReport) -> String {
    let mut body = format!(
        "<h1>Planted faults</h1>\n<p>{}</p>\n",
        escape(report.headline())
    );
    if let Some(gate) = report.gate_summary() {
        let class = if report.gate_holds() { "" } else { " fails" };
        body += &format!("<div class=\"gate{class}\">{}</div>\n", paragraph(&gate));
    }
    let remarks: String = report.remarks().iter().map(paragraph).collect();
    body += &format!(
        "<section>{}<p class=\"quiet\">{TERMS}</p>{remarks}</section>\n",
        table(&report.table())
    );
    body += &list_of_escapes(report);

    let mut by_file: BTreeMap<&str, Vec<&Mutant>> = BTreeMap::new();
    for mutant in &report.mutation.mutants {
        by_file.entry(&mutant.fault.path).or_default().push(mutant);
    }
    body += "<section><h2>Files</h2>\n";
    body.extend(by_file.values().map(|mutants| file(report, mutants)));
    format!(
        "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n{GENERATOR}\n\
         <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
         <meta http-equiv=\"Content-Security-Policy\" \
         content=\"default-src 'none'; style-src 'unsafe-inline'\">\n\
         <title>Planted faults</title>\n<style>\n{STYLE}{OWN_STYLE}\n</style>\n</head>\n\
         <body>\n<main>\n{body}</section>\n</main>\n</body>\n</html>\n"
    )
}

fn paragraph(paragraph: &Paragraph) -> String {
    let details = paragraph.details.join(" ");
    format!("<p>{} {}</p>", escape(&paragraph.head), escape(details))
}

fn table(rows: &[Vec<String>]) -> String {
    let mut html = String::from("<table>");
    for (index, row) in rows.iter().enumerate() {
        let tag = if index == 0 { "th" } else { "td" };
        let cells = row
            .iter()
            .map(|it| format!("<{tag}>{}</{tag}>", escape(it)));
        html += &format!("<tr>{}</tr>", cells.collect::<String>());
    }
    html + "</table>"
}

/// A sentence quotes code between backticks.
fn sentence(text: &str) -> String {
    if !text.matches('`').count().is_multiple_of(2) {
        return escape(text).into_owned();
    }
    let mut html = String::new();
    for (index, part) in text.split('`').enumerate() {
        if index.is_multiple_of(2) {
            html += &escape(part);
        } else {
            html += &format!("<code>{}</code>", escape(part));
        }
    }
    html
}

fn anchor_of(fault: &Fault) -> String {
    escape(place(&fault.path, fault.place.line)).into_owned()
}

fn list_of_escapes(report: &MutationReport) -> String {
    let escapes = escapes(&report.mutation);
    let heading = report.escapes_heading(ESCAPES_SHOWN, escapes.len());
    let mut html = format!("<section><h2>{}</h2><ol>\n", escape(heading));
    for found in escapes.iter().take(ESCAPES_SHOWN) {
        let fault = &found.first().fault;
        let (anchor, change) = (anchor_of(fault), report.line_change(fault));
        html += &format!(
            "<li><a href=\"#{anchor}\">{anchor}</a>: {}\
             <pre><del>- {}</del><ins>+ {}</ins></pre></li>\n",
            sentence(&report.sentence(found)),
            escape(change.before),
            escape(change.after)
        );
    }
    html + "</ol></section>\n"
}

/// `mutants` are all those of one file.
fn file(report: &MutationReport, mutants: &[&Mutant]) -> String {
    let mut by_line: BTreeMap<u32, Vec<&Mutant>> = BTreeMap::new();
    for mutant in mutants {
        let line = mutant.fault.place.line;
        by_line.entry(line).or_default().push(mutant);
    }
    let counted = || mutants.iter().filter(|it| it.fault.doubt.is_none());
    let mut html = format!(
        "<details><summary>{}: {} of {} killed</summary><div class=\"source\">\n",
        escape(&mutants[0].fault.path),
        counted().filter(|it| it.status == Status::Killed).count(),
        counted().count()
    );
    for (number, text) in (1..).zip(report.text_of(&mutants[0].fault).lines()) {
        html += &line(
            report,
            number,
            text,
            by_line.get(&number).map_or(&[], Vec::as_slice),
        );
    }
    html + "</div></details>\n"
}

/// With a note below it for each of its faults that isn't killed.
fn line(report: &MutationReport, number: u32, text: &str, mutants: &[&Mutant]) -> String {
    let text = escape(text);
    let Some(first) = mutants.first() else {
        return format!("<div class=\"line\" data-line=\"{number}\">{text}</div>");
    };
    let counted = || mutants.iter().filter(|it| it.fault.doubt.is_none());
    let killed = counted().filter(|it| it.status == Status::Killed).count();
    let class = match counted().map(|it| it.status).max() {
        None => "",
        Some(Status::Killed) => "covered",
        Some(Status::FlakilyKilled) => "flaky",
        Some(Status::Survived | Status::Untried) => "partial",
        Some(Status::Uncovered) => "uncovered",
    };
    let mut html = format!(
        "<div class=\"line {class}\" id=\"{}\" data-line=\"{number}\" \
         data-cases=\"{killed}/{} killed\">{text}</div>\n",
        anchor_of(&first.fault),
        counted().count()
    );
    for mutant in mutants.iter().filter(|it| it.status != Status::Killed) {
        let (name, why) = match &mutant.fault.doubt {
            Some(doubt) => ("doubtful", reason(doubt)),
            None => (mutant.status.name(), report.fate(mutant)),
        };
        let note = sentence(&format!("{}; {why}", report.change(&mutant.fault)));
        html += &format!("<div class=\"note\"><b>{name}</b>: {note}</div>\n");
    }
    html
}
