//! What an editor marks in the sources of a run.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::case_entries::{self, CaseEntry};
use super::cases::{WORDING, never_tried};
use crate::coverage::{Case, CaseId, ChangedLines, Measurement, Place};
use crate::fragility::{CaseState, Finding, Findings, NearestTests, Witnesses};

/// The code of a case that lowers case coverage and is no finding, as plain coverage shows it too.
const UNTRIED_CASE: &str = "untried-case";

#[derive(Clone, Copy)]
pub(crate) enum Gravity {
    Warning,
    Note,
    Hint,
}

#[derive(Clone)]
pub(crate) struct Mark {
    pub place: Place,
    pub gravity: Gravity,
    /// A finding's or a fault's is the rule that SARIF gives it.
    pub code: String,
    pub message: String,
    /// The kind of its case; `None` for a fault.
    pub case_kind: Option<&'static str>,
}

impl Mark {
    /// Its place then ends with a `?`.
    pub fn is_exit(&self) -> bool {
        self.case_kind == Some("exit")
    }
}

pub(crate) type MarksByPath = BTreeMap<String, Vec<Mark>>;

/// Under `--diff`, only those of the `changed` lines.
pub(crate) fn marks_of_run(
    measurement: &Measurement,
    changed: Option<&ChangedLines>,
) -> MarksByPath {
    let scopes: Vec<_> = measurement.tests.iter().map(|test| test.scope).collect();
    let witnesses = Witnesses::new(measurement, &scopes);
    let nearest = NearestTests::new(measurement);
    let findings = Findings::new(measurement, &witnesses, &nearest, changed, &WORDING);

    let mut marks = MarksByPath::new();
    let mut marked_cases: HashSet<&CaseId> = HashSet::new();
    for (findings, gravity) in [
        (&findings.untried, Gravity::Warning),
        (&findings.flakily_tried, Gravity::Note),
    ] {
        for finding in findings {
            marked_cases.insert(&finding.id);
            marked_cases.extend(&finding.folded);
            let of_file = marks.entry(finding.path.clone()).or_default();
            of_file.push(mark_of_finding(finding, gravity));
        }
    }

    let files = measurement.files.iter();
    let cases = files.flat_map(|file| file.cases.iter().flatten());
    let cases: HashMap<&CaseId, &Case> = cases.map(|case| (&case.id, case)).collect();
    let entries = case_entries::by_file(measurement, &witnesses, &nearest, changed);
    for entry in entries.iter().flatten() {
        // The first gap on the way stands for all the cases behind it.
        let is_next_step = entry.state.is_lacking() && entry.is_within_reach;
        if is_next_step && !marked_cases.contains(&entry.id) {
            let of_file = marks.entry(entry.path.clone()).or_default();
            of_file.push(mark_of_case(entry, cases[&entry.id]));
        }
    }
    marks
}

fn mark_of_finding(finding: &Finding, gravity: Gravity) -> Mark {
    Mark {
        place: finding.place,
        gravity,
        code: finding.rule.clone(),
        message: with_nearest_test(&finding.message, finding.nearest_test.as_deref()),
        case_kind: Some(finding.kind),
    }
}

fn mark_of_case(entry: &CaseEntry, case: &Case) -> Mark {
    let message = match entry.state {
        CaseState::Flaky => (WORDING.flakily_tried)(case),
        CaseState::Unstable => format!("only in some rounds do tests {}", entry.action),
        _ => never_tried(case),
    };
    Mark {
        place: entry.place,
        gravity: Gravity::Hint,
        code: UNTRIED_CASE.into(),
        message: with_nearest_test(&message, entry.nearest_test.as_deref()),
        case_kind: Some(entry.kind),
    }
}

fn with_nearest_test(message: &str, test: Option<&str>) -> String {
    match test {
        Some(test) => format!("{message}; start from {test}"),
        None => message.to_owned(),
    }
}
