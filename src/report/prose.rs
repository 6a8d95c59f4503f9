//! The pieces of text that the terminal, Markdown and the page share. None is escaped yet.

use crate::fragility::Finding;

/// How many names a sentence gives before it says "and 7 more".
pub(super) const NAMED: usize = 3;

/// A sentence, and those that spell it out.
#[derive(serde::Serialize)]
pub(super) struct Paragraph {
    pub head: String,
    pub details: Vec<String>,
}

impl From<String> for Paragraph {
    fn from(head: String) -> Self {
        Self {
            head,
            details: Vec::new(),
        }
    }
}

pub(super) fn place(path: &str, line: u32) -> String {
    format!("{path}:{line}")
}

pub(super) fn finding_line(finding: &Finding) -> String {
    format!(
        "{}: {}",
        place(&finding.path, finding.line),
        finding.message
    )
}
