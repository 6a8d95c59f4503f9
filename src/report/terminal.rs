//! The report that fits a screen.

use std::fmt::{self, Display};

use super::Report;
use super::prose::{Paragraph, finding_line};
use crate::text::{columns, printable};

const FINDINGS_SHOWN: usize = 10;

impl Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut blocks = vec![vec![self.headline()]];
        if !self.is_empty_diff() {
            blocks.push(columns(&self.criteria_table()));
            if !self.rules.is_empty() && self.shard.is_none() {
                let details = self
                    .findings()
                    .iter()
                    .take(FINDINGS_SHOWN)
                    .map(finding_line)
                    .collect();
                blocks.push(columns(&self.loss_table()));
                blocks.push(indented([Paragraph {
                    head: self.findings_heading(FINDINGS_SHOWN),
                    details,
                }]));
            }
        }
        blocks.push(indented(self.remarks()));
        blocks.push(indented(
            self.gates
                .iter()
                .map(|verdict| self.gate_paragraph(verdict)),
        ));
        for (at, block) in blocks.iter().filter(|block| !block.is_empty()).enumerate() {
            f.write_str(if at > 0 { "\n" } else { "" })?;
            block
                .iter()
                .try_for_each(|line| writeln!(f, "{}", printable(line)))?;
        }
        Ok(())
    }
}

impl Report {
    /// The warnings and the failing gates, for a log to show when the report itself goes to a program.
    pub(crate) fn alerts(&self) -> Vec<String> {
        let warnings = self
            .warnings
            .iter()
            .map(|warning| format!("Warning: {warning}").into());
        let failing = self
            .gates
            .iter()
            .filter(|verdict| !verdict.holds)
            .map(|verdict| self.gate_paragraph(verdict));
        indented(warnings.chain(failing))
            .iter()
            .map(|line| printable(line))
            .collect()
    }
}

fn indented(paragraphs: impl IntoIterator<Item = Paragraph>) -> Vec<String> {
    let lines = |it: Paragraph| {
        [it.head]
            .into_iter()
            .chain(it.details.into_iter().map(|line| format!("  {line}")))
    };
    paragraphs.into_iter().flat_map(lines).collect()
}
