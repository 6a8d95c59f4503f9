//! Each case of the original that is judged, with its state and its words.

use std::collections::BTreeSet;

use serde::Serialize;

use super::{cases, doubts};
use crate::coverage::{Case, CaseId, CaseKind, ChangedLines, MeasuredFile, Measurement, Place};
use crate::fragility::{CaseState, JudgedCase, JudgedPart, NearestTests, Witnesses, judge_cases};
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
    /// For a case that lowers case coverage: a test that comes as far as it.
    pub nearest_test: Option<String>,
    /// Whether a test can try it without first trying another untried case.
    #[serde(skip)]
    pub is_within_reach: bool,
}

/// The cases of each file that is judged, in source order.
pub(super) fn by_file(
    measurement: &Measurement,
    witnesses: &Witnesses,
    nearest: &NearestTests<'_>,
    changed: Option<&ChangedLines>,
) -> Vec<Vec<CaseEntry>> {
    let files = in_parallel(&measurement.files, |file| {
        let part = JudgedPart::of(file, changed)?;
        let cases = judge_cases(file, &part, witnesses).into_iter();
        Some(
            cases
                .map(|it| entry(file, it, witnesses, nearest))
                .collect(),
        )
    });
    files.into_iter().flatten().collect()
}

/// The cases whose state is `wanted`.
pub(super) fn those(files: &[Vec<CaseEntry>], wanted: fn(CaseState) -> bool) -> Vec<CaseEntry> {
    let cases = files.iter().flatten();
    cases.filter(|case| wanted(case.state)).cloned().collect()
}

/// The untried cases that count nowhere yet, but may once a test comes near them: one whose types
/// only a run shows, or one of a variant. They are old debt to the gate on new findings.
pub(super) fn latent_ids(measurement: &Measurement, witnesses: &Witnesses) -> BTreeSet<CaseId> {
    let all = &witnesses.all;
    let of_unknown_type = own_cases(measurement).filter(|case| !case.is_present(all));
    let sites = measurement.variants.iter().flat_map(|it| &it.sites);
    let of_variants = sites.flat_map(|site| &site.cases).filter(|case| {
        let is_reached = case.plainly.iter().all(|slots| slots.are_hit(all));
        !is_reached && !case.tried.are_hit(all)
    });
    let latent = of_unknown_type.chain(of_variants);
    latent.map(|case| case.id.clone()).collect()
}

/// What a test does to try `case`. Of one that is tried, the other operands' values aren't known.
pub(super) fn action(case: &Case, state: CaseState) -> String {
    match &case.kind {
        CaseKind::Operand { operand, value, .. } if state == CaseState::Tried => {
            format!("make `{operand}` {value}")
        }
        _ => cases::action(case),
    }
}

fn own_cases(measurement: &Measurement) -> impl Iterator<Item = &Case> {
    let files = measurement.files.iter();
    files.flat_map(|file| file.cases.iter().flatten())
}

fn entry(
    file: &MeasuredFile,
    judged: JudgedCase<'_>,
    witnesses: &Witnesses,
    nearest: &NearestTests<'_>,
) -> CaseEntry {
    let case = judged.case;
    let doubt = || case.doubt_given(&witnesses.all).map(doubts::reason);
    let is_function = matches!(case.kind, CaseKind::Entry { function: Some(_) });
    let is_lacking = judged.state.is_lacking();
    let nearest_test = is_lacking.then(|| nearest.to(case)).flatten();
    CaseEntry {
        id: case.id.clone(),
        kind: case.kind.name(),
        path: file.path.clone(),
        line: case.place.line,
        last_line: case.place.last_line,
        place: case.place,
        state: judged.state,
        action: action(case, judged.state),
        reason: case.ignored.clone().or_else(doubt),
        nearest_test: nearest_test.map(String::from),
        is_within_reach: is_function || case.reached.are_hit(&witnesses.all),
    }
}
