//! A case that no test tries, as a report gives it.

use serde::Serialize;

use crate::coverage::{CaseId, Place};

/// A case that no test tries, though plain coverage shows no gap there.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Finding {
    pub(crate) id: CaseId,
    pub(crate) kind: &'static str,
    /// The file, relative to the project and with `/`.
    pub path: String,
    /// The line in the original source, from 1.
    pub line: u32,
    /// The rule whose rewrite exposed it.
    pub rule: String,
    /// The case, in terms of the original source.
    pub message: String,
    pub(crate) last_line: u32,
    #[serde(skip)]
    pub(crate) place: Place,
    pub(crate) function: Option<String>,
    /// The other rules that expose the same case.
    pub(crate) also: Vec<String>,
    /// What the rule made of the site.
    pub(crate) rewrite: String,
    /// The flaky tests that do try it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) tests: Vec<String>,
}

impl Finding {
    pub(crate) fn is_of(&self, rule: &str) -> bool {
        self.rule == rule || self.also.iter().any(|other| other == rule)
    }
}
