//! A case that no test tries, as a report gives it.

use serde::Serialize;

use crate::coverage::{Case, CaseId, MeasuredFile, Place};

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
    /// The rule that exposes, or would expose, a case of its kind. Where no rule does, this is the
    /// kind itself: `exit` or `entry`.
    pub rule: String,
    /// The input that no test supplies, and the fault that would therefore pass.
    pub message: String,
    pub(crate) last_line: u32,
    /// In characters, from 1. The end is on the last line, just past the case.
    pub(crate) column: u32,
    pub(crate) end_column: u32,
    #[serde(skip)]
    pub(crate) place: Place,
    pub(crate) function: Option<String>,
    /// The other rules that expose the same case.
    pub(crate) also: Vec<String>,
    /// What a rule made of the site, if one rewrote it.
    pub(crate) rewrite: String,
    /// The test to start from: one that comes as far as the case.
    pub(crate) nearest_test: Option<String>,
    /// The other untried cases that the missing test would try or reach.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) folded: Vec<CaseId>,
    /// The finding that this one is folded into.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) same_test_as: Option<CaseId>,
    /// Why a doubtful case can't happen or could show nothing.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) doubt: Option<String>,
    /// The flaky tests that do try it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) tests: Vec<String>,
}

impl Finding {
    pub(super) fn new(file: &MeasuredFile, case: &Case, rule: &str, message: String) -> Self {
        let place = case.place;
        let function = file.function_at(place).map(|index| &file.functions[index]);
        Self {
            id: case.id.clone(),
            kind: case.kind.name(),
            path: file.path.clone(),
            line: place.line,
            rule: rule.to_owned(),
            message,
            last_line: place.last_line,
            column: column_at(&file.text, place.start),
            end_column: column_at(&file.text, place.end),
            place,
            function: function.map(|function| function.name.clone()),
            also: Vec::new(),
            rewrite: String::new(),
            nearest_test: None,
            folded: Vec::new(),
            same_test_as: None,
            doubt: None,
            tests: Vec::new(),
        }
    }

    pub(crate) fn is_of(&self, rule: &str) -> bool {
        self.rule == rule || self.also.iter().any(|other| other == rule)
    }
}

fn column_at(text: &str, offset: u32) -> u32 {
    let before = text.get(..offset as usize).unwrap_or_default();
    let in_line = before.rsplit(['\n', '\r']).next().unwrap_or_default();
    in_line.chars().count() as u32 + 1
}
