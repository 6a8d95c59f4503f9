//! The report that fits a screen.

use std::fmt::{self, Display};

use super::prose::Paragraph;
use super::result::Report;
use crate::text::{columns, printable};

const FINDINGS_SHOWN: usize = 10;

impl Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut blocks = vec![vec![self.headline()]];
        if !self.is_empty_diff() {
            blocks.push(columns(&self.criteria_table()));
            if !self.rules.is_empty() && self.shard.is_none() {
                let findings = self.findings().iter().take(FINDINGS_SHOWN);
                blocks.push(columns(&self.loss_table()));
                blocks.push(indented(&[Paragraph {
                    head: self.findings_heading(FINDINGS_SHOWN),
                    details: findings.flat_map(|it| self.pointed(it)).collect(),
                }]));
            }
        }
        blocks.push(indented(&self.remarks()));
        blocks.push(indented(&self.gate_paragraphs()));
        blocks.retain(|block| !block.is_empty());

        for (index, block) in blocks.iter().enumerate() {
            if index > 0 {
                writeln!(f)?;
            }
            for line in block {
                writeln!(f, "{}", printable(line))?;
            }
        }
        Ok(())
    }
}

impl Report {
    /// What a log should show when the report itself goes to a program.
    pub(crate) fn alerts(&self) -> Vec<String> {
        let mut paragraphs = Vec::from_iter(self.unbuilt_remark());
        paragraphs.extend(self.warning_paragraphs());
        for verdict in self.gates.iter().filter(|verdict| !verdict.holds) {
            paragraphs.push(self.gate_paragraph(verdict));
        }
        indented(&paragraphs)
            .iter()
            .map(|line| printable(line))
            .collect()
    }
}

fn indented(paragraphs: &[Paragraph]) -> Vec<String> {
    let mut lines = Vec::new();
    for paragraph in paragraphs {
        lines.push(paragraph.head.clone());
        lines.extend(paragraph.details.iter().map(|line| format!("  {line}")));
    }
    lines
}
