//! Each case of the original that is judged, with its state and its words.

use serde::Serialize;

use super::{cases, doubts};
use crate::coverage::{CaseId, CaseKind, ChangedLines, MeasuredFile, Measurement, Place};
use crate::fragility::{CaseState, JudgedCase, JudgedPart, Witnesses, judge_cases};
use crate::workers::in_parallel;

#[derive(Clone, Debug, Serialize)]
pub(super) struct CaseEntry {
    pub id: CaseId,
    pub kind: &'static str,
    pub path: String,
    pub line: u32,
    pub last_line: u32,
    #[serde(skip)]
    pub place: Place,
    pub state: CaseState,
    /// What a test does to try it, such as "make `bits == 128`".
    pub action: String,
    /// Why it is doubtful or ignored.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// Whether a test can try it without first trying another untried case.
    #[serde(skip)]
    pub is_within_reach: bool,
}

/// The cases of each file that is judged, in source order.
pub(super) fn by_file(
    measurement: &Measurement,
    witnesses: &Witnesses,
    changed: Option<&ChangedLines>,
) -> Vec<Vec<CaseEntry>> {
    let files = in_parallel(&measurement.files, |file| {
        let part = JudgedPart::of(file, changed)?;
        let cases = judge_cases(file, &part, witnesses).into_iter();
        Some(cases.map(|it| entry(file, it, witnesses)).collect())
    });
    files.into_iter().flatten().collect()
}

/// The cases whose state is `wanted`.
pub(super) fn those(files: &[Vec<CaseEntry>], wanted: fn(CaseState) -> bool) -> Vec<CaseEntry> {
    let cases = files.iter().flatten();
    cases.filter(|case| wanted(case.state)).cloned().collect()
}

fn entry(file: &MeasuredFile, judged: JudgedCase<'_>, witnesses: &Witnesses) -> CaseEntry {
    let case = judged.case;
    let doubt = || case.doubt_given(&witnesses.all).map(doubts::reason);
    let is_function = matches!(case.kind, CaseKind::Entry { function: Some(_) });
    CaseEntry {
        id: case.id.clone(),
        kind: case.kind.name(),
        path: file.path.clone(),
        line: case.place.line,
        last_line: case.place.last_line,
        place: case.place,
        state: judged.state,
        action: cases::action(case),
        reason: case.ignored.clone().or_else(doubt),
        is_within_reach: is_function || case.reached.are_hit(&witnesses.all),
    }
}
