//! The result of `firmcov mutate` as text for a terminal.

use super::MutationReport;
use crate::fragility::escapes;
use crate::report::doubts::reason;
use crate::report::prose::{Paragraph, place};
use crate::text::{columns, printable};

const ESCAPES_SHOWN: usize = 10;

impl MutationReport {
    pub fn text(&self, lists_doubts: bool) -> String {
        let mut blocks = vec![vec![self.headline()]];
        if self.score.total > 0 {
            blocks.push(columns(&self.table()));
            blocks.extend(self.escape_blocks());
        }
        if lists_doubts {
            blocks.push(self.doubt_lines());
        }
        blocks.push(self.remarks().iter().flat_map(lines_of).collect());
        blocks.extend(self.gate_summary().as_ref().map(lines_of));

        blocks.retain(|lines| !lines.is_empty());
        let text_of = |lines: &Vec<String>| {
            let lines: Vec<String> = lines.iter().map(|line| printable(line)).collect();
            lines.join("\n")
        };
        blocks.iter().map(text_of).collect::<Vec<_>>().join("\n\n")
    }

    /// What a reader of the JSON should still see.
    pub fn alerts(&self) -> Vec<String> {
        let warnings = self.mutation.warnings.iter();
        let mut alerts: Vec<String> = warnings.map(|it| format!("warning: {it}")).collect();
        if !self.gate_holds() {
            alerts.extend(self.gate_summary().iter().flat_map(lines_of));
        }
        alerts
    }

    fn escape_blocks(&self) -> Vec<Vec<String>> {
        let escapes = escapes(&self.mutation);
        let mut blocks = vec![vec![self.escapes_heading(ESCAPES_SHOWN, escapes.len())]];
        for escape in escapes.iter().take(ESCAPES_SHOWN) {
            let fault = &escape.first().fault;
            let change = self.line_change(fault);
            let at = place(&fault.path, fault.place.line);
            blocks.push(vec![
                format!("{at}: {}", self.sentence(escape)),
                format!("  - {}", change.before.replace('\t', " ")),
                format!("  + {}", change.after.replace('\t', " ")),
            ]);
        }
        blocks
    }

    fn doubt_lines(&self) -> Vec<String> {
        let mut lines = Vec::new();
        for fault in self.mutation.mutants.iter().map(|mutant| &mutant.fault) {
            if let Some(doubt) = &fault.doubt {
                let at = place(&fault.path, fault.place.line);
                lines.push(format!("  {at}: {}; {}", self.change(fault), reason(doubt)));
            }
        }
        let heading = match lines.len() {
            0 => "No fault is doubtful.",
            _ => "Doubtful faults:",
        };
        lines.insert(0, heading.into());
        lines
    }
}

fn lines_of(paragraph: &Paragraph) -> Vec<String> {
    let details = paragraph.details.iter().map(|detail| format!("  {detail}"));
    [paragraph.head.clone()]
        .into_iter()
        .chain(details)
        .collect()
}
