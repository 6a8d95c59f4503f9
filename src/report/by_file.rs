//! A report's figures by file, for the terminal.

use std::collections::BTreeMap;

use super::result::Report;
use super::terminal::{indented, spaced};
use crate::coverage::AnyCriterion;
use crate::fragility::{CaseCount, Figures};
use crate::text::{columns, percent, printable};

impl Report {
    /// The project's figures, a row for each file, and the gates.
    pub(crate) fn by_file(&self) -> String {
        let mut blocks = vec![vec![self.headline()]];
        if !self.is_empty_diff() {
            blocks.push(columns(&self.file_table()));
            blocks.extend(self.figures());
            blocks.push(vec![
                "`firmcov explain FILE[:LINE]` tells what is untried there.".into(),
            ]);
        }
        blocks.push(indented(&self.remarks()));
        blocks.push(indented(&self.gate_paragraphs()));
        spaced(blocks)
    }

    fn file_table(&self) -> Vec<Vec<String>> {
        let analysis = &self.analysis;
        let mut headings = vec!["File".to_owned(), "cases".to_owned()];
        headings.extend(analysis.criteria.keys().map(ToString::to_string));
        headings.push("findings".into());

        let mut findings: BTreeMap<&str, usize> = BTreeMap::new();
        for finding in self.findings() {
            *findings.entry(&finding.path).or_default() += 1;
        }
        let mut rows = vec![headings];
        for file in &analysis.files {
            let count = findings.get(file.path.as_str()).copied().unwrap_or(0);
            rows.push(row(&file.path, file.cases.as_ref(), &file.criteria, count));
        }
        let (cases, count) = (analysis.cases.as_ref(), self.findings().len());
        rows.push(row("All files", cases, &analysis.criteria, count));
        rows
    }
}

fn row(
    name: &str,
    cases: Option<&CaseCount>,
    criteria: &BTreeMap<AnyCriterion, Figures>,
    findings: usize,
) -> Vec<String> {
    let mut row = vec![printable(name)];
    row.push(cases.map_or("-".into(), |cases| cell(cases.tried, cases.total)));
    for figures in criteria.values() {
        row.push(cell(figures.count.covered, figures.count.total));
    }
    row.push(findings.to_string());
    row
}

/// As in "3/4  75.0%".
fn cell(part: usize, total: usize) -> String {
    if total == 0 {
        return "-".into();
    }
    let share = percent(Some(part as f64 / total as f64));
    format!("{part}/{total} {share:>6}")
}
