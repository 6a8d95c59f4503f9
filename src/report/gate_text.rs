//! What is said of each gate: whether it holds, and what would mend it.

use super::prose::{NAMED, Paragraph, finding_line, place};
use super::result::Report;
use crate::fragility::{Mend, Verdict};
use crate::text::{counted, line_ranges, percent, some_of};

const LINE_RANGES_SHOWN: usize = 6;

impl Report {
    pub(super) fn gate_paragraphs(&self) -> Vec<Paragraph> {
        self.gates
            .iter()
            .map(|verdict| self.gate_paragraph(verdict))
            .collect()
    }

    pub(super) fn gate_paragraph(&self, verdict: &Verdict) -> Paragraph {
        let state = state(verdict);
        let mut paragraph = match &verdict.mend {
            Some(mend) => {
                let shortfall = percent(Some(verdict.shortfall));
                let points = shortfall.trim_end_matches('%');
                Paragraph {
                    head: format!("Gate fails by {points} points: {state}."),
                    details: self.mending(mend),
                }
            }
            None if verdict.holds => format!("Gate holds: {state}.").into(),
            None => format!("Gate fails for want of measuring: {state}.").into(),
        };
        paragraph.details.extend(self.unmeasured_obstacles());
        paragraph
    }

    fn unmeasured_obstacles(&self) -> Vec<String> {
        let mut unparsed = Vec::new();
        let mut unprobed = Vec::new();
        for entry in self.unmeasured.iter().filter(|entry| entry.fails_gates) {
            let code = &entry.code;
            if code.unparsed {
                unparsed.push(code.path.clone());
            } else {
                unprobed.push(format!("{}: {}", place(&code.path, code.line), code.reason));
            }
        }

        let mut lines = Vec::new();
        if !unparsed.is_empty() {
            let files = some_of(unparsed, NAMED);
            lines.push(format!(
                "Mend or exclude what can't be parsed, which fails any gate: {files}"
            ));
        }
        if !unprobed.is_empty() {
            let places = some_of(unprobed, NAMED);
            lines.push(format!(
                "Rewrite or exclude the code that can't be measured: {places}"
            ));
        }
        lines
    }

    fn mending(&self, mend: &Mend) -> Vec<String> {
        let mut lines = Vec::new();
        let mut opening = Vec::new();
        if let Some(rule) = &mend.rule {
            opening.push(format!("The weakest variant is {rule}."));
        }
        if let Some(elements) = mend.elements {
            opening.push(format!(
                "It needs {} covered.",
                counted(elements, "more element")
            ));
        }
        if !opening.is_empty() {
            lines.push(opening.join(" "));
        }
        if mend.infirm > 0 {
            let elements = counted(mend.infirm, "element");
            lines.push(format!(
                "Repair flaky tests and unstable coverage: {elements} would turn firm."
            ));
        }

        for &index in mend.findings.iter().take(NAMED) {
            lines.push(format!(
                "Try {}",
                finding_line(&self.findings.untried[index])
            ));
        }
        for gap in mend.uncovered.iter().take(NAMED) {
            let elements = counted(gap.elements, "element");
            let noun = if gap.lines.len() == 1 {
                "line"
            } else {
                "lines"
            };
            let ranges = line_ranges(&gap.lines, LINE_RANGES_SHOWN);
            lines.push(format!("Cover {}: {elements} on {noun} {ranges}", gap.path));
        }

        let mut more = Vec::new();
        for (all, noun) in [
            (mend.findings.len(), "finding"),
            (mend.uncovered.len(), "file"),
        ] {
            if all > NAMED {
                more.push(counted(all - NAMED, noun));
            }
        }
        if !more.is_empty() {
            lines.push(format!("report.json lists {} more.", more.join(" and ")));
        }
        lines
    }
}

/// As in "coverage (decision) is 75.0%, and must be at least 80%".
fn state(verdict: &Verdict) -> String {
    let mut subject = verdict.gate.subject().to_owned();
    if let Some(criterion) = verdict.criterion {
        subject += &format!(" ({criterion})");
    }
    let figure = match verdict.value {
        Some(_) => format!("is {}", percent(verdict.value)),
        None if verdict.criterion.is_none() => "has no cases".into(),
        None => "has no elements".into(),
    };
    let bound = if verdict.gate.is_maximum() {
        "at most"
    } else {
        "at least"
    };
    // As it was typed, without the error that the way through a fraction adds.
    let limit = (verdict.limit * 1e8).round() / 1e6;
    format!("{subject} {figure}, and must be {bound} {limit}%")
}
