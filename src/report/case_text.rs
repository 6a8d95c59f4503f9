//! What is said of case coverage, for the project and for its files.

use std::cmp::Reverse;

use super::prose::{Paragraph, finding_line};
use super::result::Report;
use crate::fragility::CaseCount;
use crate::text::{counted, percent, printable};

impl Report {
    /// `None` where no cases were recorded.
    pub(super) fn cases_paragraph(&self) -> Option<Paragraph> {
        let cases = self.analysis.cases.as_ref()?;
        let mut head = match cases.total {
            0 => "Case coverage: there is no case to count.".to_owned(),
            total => format!(
                "Case coverage: {}, {} of {} ({}).",
                percent(cases.coverage),
                cases.tried,
                counted(total, "case"),
                by_kind(cases)
            ),
        };
        if self.diff {
            head = head.replacen(':', " of the changed lines:", 1);
        }

        let mut details = Vec::new();
        let unreliable = [
            (cases.flaky, "only by flaky tests"),
            (cases.unstable, "only in some reruns"),
        ];
        if let Some(counts) = those_that_occur(unreliable) {
            details.push(format!("Counted as untried: {counts}."));
        }
        let left_out = [
            (cases.doubtful, "doubtful (--doubts gives the reasons)"),
            (cases.ignored, "ignored"),
        ];
        if let Some(counts) = those_that_occur(left_out) {
            details.push(format!("Not counted: {counts}."));
        }
        Some(Paragraph { head, details })
    }

    /// The `most` files with the most untried cases, and a row for all others. Empty for one file.
    pub(super) fn cases_table(&self, most: usize) -> Vec<Vec<String>> {
        let mut files = Vec::new();
        for file in &self.analysis.files {
            if let Some(cases) = file.cases.as_ref().filter(|cases| cases.total > 0) {
                files.push((&file.path, cases));
            }
        }
        if self.analysis.files.len() < 2 || files.is_empty() {
            return Vec::new();
        }
        files.sort_by_key(|(_, cases)| Reverse(cases.total - cases.tried));

        let headings = ["Cases by file", "Tried", "Case coverage"];
        let mut rows = vec![headings.map(String::from).to_vec()];
        let (shown, others) = files.split_at(most.min(files.len()));
        for (path, cases) in shown {
            rows.push(row(path, cases));
        }
        if !others.is_empty() {
            let mut sum = CaseCount::default();
            for (_, cases) in others {
                sum.add(cases);
            }
            rows.push(row(&counted(others.len(), "other file"), &sum));
        }
        rows
    }

    /// Every doubtful case with its reason, for the terminal.
    pub(crate) fn list_of_doubts(&self) -> String {
        let doubtful = &self.findings.doubtful;
        if doubtful.is_empty() {
            return "No case is doubtful.\n".into();
        }
        let mut text = format!("{}:\n", counted(doubtful.len(), "doubtful case"));
        for case in doubtful {
            let reason = case.doubt.as_deref().unwrap_or_default();
            text += &format!("  {}\n", printable(&finding_line(case)));
            text += &format!("    Doubtful: {}\n", printable(reason));
        }
        text
    }
}

fn by_kind(cases: &CaseCount) -> String {
    let mut parts = Vec::new();
    for (kind, count) in &cases.kinds {
        parts.push(format!("{kind} {}/{}", count.tried, count.total));
    }
    parts.join(", ")
}

fn those_that_occur(counts: [(usize, &str); 2]) -> Option<String> {
    let mut parts = Vec::new();
    for (count, words) in counts {
        if count > 0 {
            parts.push(format!("{count} {words}"));
        }
    }
    (!parts.is_empty()).then(|| parts.join(", "))
}

fn row(name: &str, cases: &CaseCount) -> Vec<String> {
    let tried = format!("{}/{}", cases.tried, cases.total);
    vec![name.to_owned(), tried, percent(cases.coverage)]
}
