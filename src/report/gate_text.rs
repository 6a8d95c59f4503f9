//! What is said of each gate: whether it holds, and what would mend it.

use super::prose::{NAMED, Paragraph, place};
use super::result::Report;
use crate::fragility::{Gate, Mend, Step, Verdict};
use crate::text::{counted, percent, some_of};

const STEPS_SHOWN: usize = 10;

impl Report {
    pub(super) fn gate_paragraphs(&self) -> Vec<Paragraph> {
        self.gates
            .iter()
            .map(|verdict| self.gate_paragraph(verdict))
            .collect()
    }

    /// The summary, and the first steps as plain lines.
    pub(super) fn gate_paragraph(&self, verdict: &Verdict) -> Paragraph {
        let mut paragraph = self.gate_summary(verdict);
        let steps = verdict.steps();
        for step in steps.iter().take(STEPS_SHOWN) {
            paragraph.details.push(step_line(step));
        }
        paragraph.details.extend(more_steps(steps, STEPS_SHOWN));
        paragraph
    }

    /// All that is said of a gate before its steps.
    pub(super) fn gate_summary(&self, verdict: &Verdict) -> Paragraph {
        let is_on_count = verdict.gate == Gate::NoNewFindings;
        let state = if is_on_count {
            state_of_new_findings(verdict)
        } else {
            state(verdict)
        };
        let head = match &verdict.mend {
            Some(_) if is_on_count => format!("Gate fails: {state}."),
            Some(_) => {
                let shortfall = percent(Some(verdict.shortfall));
                let points = shortfall.trim_end_matches('%');
                format!("Gate fails by {points} points: {state}.")
            }
            None if verdict.holds => format!("Gate holds: {state}."),
            None => format!("Gate fails for want of measuring: {state}."),
        };
        let mut details = self.unmeasured_obstacles();
        if let Some(mend) = &verdict.mend {
            details.push(mending(verdict, mend));
        }
        Paragraph { head, details }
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
        if self.is_outdated {
            lines.push("Use `firmcov run` again: the sources have changed since this run".into());
        }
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
}

/// How much is missing. It leads into the list of steps.
fn mending(verdict: &Verdict, mend: &Mend) -> String {
    let (noun, done) = match verdict.criterion {
        Some(_) => ("element", "covered"),
        None => ("case", "tried"),
    };
    let mut sentences = Vec::new();
    if let Some(rule) = &mend.rule {
        sentences.push(format!("The weakest variant is {rule}."));
    }
    if let Some(count) = mend.elements {
        let more = counted(count, &format!("more {noun}"));
        sentences.push(format!("It needs {more} {done}."));
    }
    if mend.infirm > 0 {
        let infirm = counted(mend.infirm, noun);
        sentences.push(format!(
            "Repair flaky tests and unstable coverage: {infirm} would turn firm."
        ));
    }
    if !mend.steps.is_empty() {
        sentences.push("Tests that would help:".into());
    }
    sentences.join(" ")
}

fn step_line(step: &Step) -> String {
    let mut line = format!("{}: {}", place(&step.path, step.line), step.action);
    if let Some(test) = &step.nearest_test {
        line += &format!("; start from {test}");
    }
    line
}

/// Tells of the steps past the first `shown`, if there are any.
pub(super) fn more_steps(steps: &[Step], shown: usize) -> Option<String> {
    let more = steps.len().saturating_sub(shown);
    (more > 0)
        .then(|| format!("and {more} more, which --out writes to report.html and report.json"))
}

fn state_of_new_findings(verdict: &Verdict) -> String {
    let Some(mend) = &verdict.mend else {
        return "no finding or untried case is new since the earlier report".into();
    };
    let cases = counted(mend.steps.len(), "new untried case");
    let findings = counted(mend.findings.len(), "finding");
    format!("{cases} since the earlier report, with {findings}")
}

/// As in "coverage (decision) is 75.0%, and must be at least 80%".
fn state(verdict: &Verdict) -> String {
    let mut subject = verdict.gate.subject().to_owned();
    if let Some(criterion) = verdict.criterion {
        subject += &format!(" ({criterion})");
    }
    let figure = match verdict.value {
        Some(_) => format!("is {}", percent(verdict.value)),
        None if verdict.criterion.is_none() => return "there is no case to count".into(),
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
