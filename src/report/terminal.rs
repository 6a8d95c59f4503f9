//! The report that fits a screen.

use std::fmt::{self, Display};

use super::prose::Paragraph;
use super::result::Report;
use crate::text::{columns, printable};

const FINDINGS_SHOWN: usize = 10;
const FILES_SHOWN: usize = 5;

/// Lines that stand together.
type Block = Vec<String>;

impl Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut blocks = vec![vec![self.headline()]];
        if !self.is_empty_diff() {
            blocks.extend(self.figures());
            blocks.push(columns(&self.cases_table(FILES_SHOWN)));
            if self.shard.is_none() {
                blocks.extend(self.losses_and_findings());
            }
        }
        blocks.push(indented(&self.remarks()));
        blocks.push(indented(&self.gate_paragraphs()));
        f.write_str(&spaced(blocks))
    }
}

impl Report {
    pub(super) fn figures(&self) -> [Block; 2] {
        let cases = self.cases_paragraph();
        [columns(&self.criteria_table()), indented(cases.as_slice())]
    }

    fn losses_and_findings(&self) -> Vec<Block> {
        let mut blocks = Vec::new();
        if !self.rules.is_empty() {
            blocks.push(columns(&self.loss_table()));
        }
        if self.can_have_findings() {
            let findings = self.findings().iter().take(FINDINGS_SHOWN);
            blocks.push(indented(&[Paragraph {
                head: self.findings_heading(FINDINGS_SHOWN),
                details: findings.flat_map(|it| self.pointed(it)).collect(),
            }]));
        }
        if self.findings().len() > FINDINGS_SHOWN {
            let advice = "--out writes them all, and `firmcov explain FILE` shows those of a file.";
            blocks.push(vec![advice.into()]);
        }
        blocks
    }

    /// The shortest account of why the gates hold or fail.
    pub(crate) fn figures_and_gates(&self) -> String {
        let mut blocks = self.figures().to_vec();
        blocks.push(indented(&self.gate_paragraphs()));
        spaced(blocks)
    }

    /// What a log should show when the report itself goes to a program.
    pub(crate) fn alerts(&self) -> Vec<String> {
        let mut paragraphs = Vec::from_iter(self.unbuilt_remark());
        if self.diff {
            paragraphs.extend(self.generated_remark());
            paragraphs.extend(self.ignored_remark());
        }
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

/// The blocks that have a line, with an empty line between them.
pub(super) fn spaced(blocks: Vec<Block>) -> String {
    let mut texts = Vec::new();
    for block in blocks.iter().filter(|block| !block.is_empty()) {
        let lines = block.iter().map(|line| printable(line) + "\n");
        texts.push(lines.collect::<String>());
    }
    texts.join("\n")
}

pub(super) fn indented(paragraphs: &[Paragraph]) -> Block {
    let mut lines = Vec::new();
    for paragraph in paragraphs {
        lines.push(paragraph.head.clone());
        lines.extend(paragraph.details.iter().map(|line| format!("  {line}")));
    }
    lines
}
