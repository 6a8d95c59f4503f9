//! The headline and the tables of a report.

use super::result::Report;
use crate::fragility::CaseCount;
use crate::text::{counted, percent};

const BUILT_IN_INDICES: [&str; 3] = ["averaged", "weighted", "worst"];

impl Report {
    pub(super) fn is_empty_diff(&self) -> bool {
        let mut figures = self.analysis.criteria.values();
        let has_no_case = self.analysis.cases.as_ref().is_none_or(CaseCount::is_empty);
        self.diff && has_no_case && figures.all(|figures| figures.count.total == 0)
    }

    pub(super) fn headline(&self) -> String {
        if self.is_empty_diff() {
            return if self.unmeasured.is_empty() && self.unbuilt.is_empty() {
                "Nothing to measure: no changed line holds code that is counted.".into()
            } else {
                "No figures: no changed line holds code that this run could measure.".into()
            };
        }

        let subject = if self.diff {
            "The changed lines of "
        } else {
            ""
        };
        let files = counted(self.listings.len(), "file");
        let passing = self.tests.iter().filter(|test| test.passes > 0).count();
        let mut headline = format!(
            "{subject}{files}, under {}.",
            counted(passing, "passing test")
        );
        if let Some(lines) = self.lines {
            headline += &format!(
                " Unmeasured: {} of {} ({}).",
                lines.unmeasured,
                counted(lines.code as usize, "code line"),
                percent(Some(lines.unmeasured_share))
            );
        }
        if let Some(shard) = self.shard {
            headline += &format!(
                " Shard {shard}: these figures are partial, and `firmcov merge` judges \
                 the gates."
            );
        }
        headline
    }

    /// The figures of each criterion, under a row of headings.
    pub(super) fn criteria_table(&self) -> Vec<Vec<String>> {
        let indices = self.shown_indices();
        let mut headings = ["Criterion", "Covered", "Coverage"]
            .map(String::from)
            .to_vec();
        headings.extend(indices.iter().map(|index| format!("Fragility ({index})")));
        headings.push("Firm coverage".into());

        let mut rows = vec![headings];
        for (criterion, figures) in &self.analysis.criteria {
            let covered = format!("{}/{}", figures.count.covered, figures.count.total);
            let mut row = vec![criterion.to_string(), covered, percent(figures.coverage)];
            row.extend(
                indices
                    .iter()
                    .map(|&index| percent(figures.fragility[index])),
            );
            row.push(percent(figures.firm));
            rows.push(row);
        }
        rows
    }

    /// The chosen index, and a program's own.
    fn shown_indices(&self) -> Vec<&str> {
        let Some(figures) = self.analysis.criteria.values().next() else {
            return Vec::new();
        };
        let names = figures.fragility.keys().map(String::as_str);
        names
            .filter(|name| *name == self.analysis.index || !BUILT_IN_INDICES.contains(name))
            .collect()
    }

    pub(super) fn loss_table(&self) -> Vec<Vec<String>> {
        let mut headings = vec!["Loss by rule".to_owned()];
        headings.extend(self.analysis.criteria.keys().map(ToString::to_string));
        headings.extend(["Sites".into(), "Engine".into()]);

        let mut rows = vec![headings];
        for rule in &self.rules {
            let mut row = vec![rule.name.clone()];
            for figures in self.analysis.criteria.values() {
                row.push(percent(figures.variants[&rule.name].loss));
            }
            row.push(format!("{}/{}", rule.sites.rewritten, rule.sites.found));
            row.push(rule.engine.to_string());
            rows.push(row);
        }
        rows
    }

    /// Imported coverage has neither cases nor variants.
    pub(super) fn can_have_findings(&self) -> bool {
        self.analysis.cases.is_some() || !self.rules.is_empty()
    }

    pub(super) fn findings_heading(&self, shown: usize) -> String {
        match self.findings.untried.len() {
            0 => "No findings: no untried case hides behind plain coverage.".into(),
            all if all <= shown => format!(
                "{}, where plain coverage shows no gap:",
                counted(all, "missing test")
            ),
            all => format!(
                "The first {shown} of {all} missing tests, where plain coverage shows no gap:"
            ),
        }
    }
}
