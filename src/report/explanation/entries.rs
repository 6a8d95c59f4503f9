//! Each case, statement and outcome of a file, with how it stands and the tests that try it.

use std::collections::HashSet;

use serde::Serialize;

use crate::coverage::{
    Case, CaseId, CaseKind, Hits, MeasuredFile, MeasuredTest, Measurement, Place, Slots,
};
use crate::fragility::{CaseState, Findings, NearestTests, Witnesses};
use crate::report::case_entries::action;
use crate::report::cases::{WORDING, never_tried};
use crate::report::doubts::reason;
use crate::text::clip;

const QUOTED_COLUMNS: usize = 70;

#[derive(Serialize)]
pub(super) struct Entry {
    /// A kind of case, or `statement`, or `outcome`.
    pub kind: &'static str,
    /// That of a case.
    pub id: Option<CaseId>,
    pub line: u32,
    pub last_line: u32,
    pub state: CaseState,
    /// What is missing, if no test tries it; else what a test does to try it.
    pub message: String,
    /// Why it is doubtful or ignored.
    pub reason: Option<String>,
    /// The tests that try it, by id. Empty too for code that runs outside any test.
    pub tests: Vec<String>,
    /// Their number, also where the list is cut short.
    pub test_count: usize,
    /// Whether it counts in case coverage, unless it is doubtful or ignored.
    #[serde(skip)]
    pub is_own_case: bool,
    #[serde(skip)]
    pub place: Place,
    #[serde(skip)]
    pub tried: Slots,
    /// For an outcome of a guard that has one condition: that condition.
    #[serde(skip)]
    pub lone_condition: Option<Place>,
    /// For the entry of a function that no test calls: all of that function.
    #[serde(skip)]
    pub uncalled_function: Option<Place>,
    /// For an untried case: a test that comes as far as it.
    pub nearest_test: Option<String>,
}

impl Entry {
    pub const STATEMENT: &str = "statement";
    pub const OUTCOME: &str = "outcome";

    fn new(kind: &'static str, place: Place, tried: &Slots, state: CaseState) -> Self {
        Self {
            kind,
            id: None,
            line: place.line,
            last_line: place.last_line,
            state,
            message: String::new(),
            reason: None,
            tests: Vec::new(),
            test_count: 0,
            is_own_case: false,
            place,
            tried: tried.clone(),
            lone_condition: None,
            uncalled_function: None,
            nearest_test: None,
        }
    }

    /// Notes `test` if its `hits` try this, and tells whether they do.
    pub fn credit(&mut self, test: &MeasuredTest, hits: &Hits, most_names: usize) -> bool {
        let is_tried = self.tried.are_hit(hits);
        if is_tried {
            self.test_count += 1;
            if self.tests.len() < most_names {
                self.tests.push(test.id.clone());
            }
        }
        is_tried
    }
}

/// Those of the file with this index, in source order.
pub(super) fn entries_of(measurement: &Measurement, index: usize) -> Vec<Entry> {
    let scopes: Vec<_> = measurement.tests.iter().map(|test| test.scope).collect();
    let witnesses = Witnesses::new(measurement, &scopes);
    let file = &measurement.files[index];

    let mut entries = elements(file, &witnesses);
    let mut cases: Vec<&Case> = Vec::new();
    for case in file.cases.iter().flatten() {
        if let Some(state) = CaseState::of(case, &witnesses) {
            entries.push(of_case(case, state, true));
            cases.push(case);
        }
    }
    let nearest = NearestTests::new(measurement);
    for case in gaps_of_variants(measurement, index, &witnesses, &nearest) {
        if let Some(state) = CaseState::of(case, &witnesses) {
            entries.push(of_case(case, state, false));
            cases.push(case);
        }
    }

    let first_case = entries.len() - cases.len();
    for (entry, case) in entries[first_case..].iter_mut().zip(cases) {
        if entry.state == CaseState::Untried {
            entry.nearest_test = nearest.to(case).map(String::from);
            entry.uncalled_function = idle_function(case, file, &witnesses);
        }
    }
    entries.sort_by_key(|entry| (entry.line, entry.place.start));
    entries
}

/// The cases that only a variant shows, and that are findings.
fn gaps_of_variants<'m>(
    measurement: &'m Measurement,
    index: usize,
    witnesses: &Witnesses,
    nearest: &NearestTests<'_>,
) -> Vec<&'m Case> {
    let findings = Findings::new(measurement, witnesses, nearest, None, &WORDING);
    let findings = findings.untried.iter().chain(&findings.flakily_tried);
    let mut wanted: HashSet<&CaseId> = findings.map(|finding| &finding.id).collect();
    for case in measurement.files[index].cases.iter().flatten() {
        wanted.remove(&case.id);
    }

    let sites = measurement.variants.iter().flat_map(|it| &it.sites);
    let cases = sites.filter(|it| it.file == index).flat_map(|it| &it.cases);
    cases.filter(|case| wanted.remove(&case.id)).collect()
}

/// The function whose entry `case` is, if nothing in it runs, not even a function that it holds.
fn idle_function(case: &Case, file: &MeasuredFile, witnesses: &Witnesses) -> Option<Place> {
    let CaseKind::Entry { function: Some(_) } = case.kind else {
        return None;
    };
    let function = file.functions[file.function_at(case.place)?].place;
    let is_run = file.elements.statements.iter().any(|statement| {
        function.holds_start_of(statement.place) && statement.slots.are_hit(&witnesses.all)
    });
    (!is_run).then_some(function)
}

fn of_case(case: &Case, state: CaseState, is_own_case: bool) -> Entry {
    let mut entry = Entry::new(case.kind.name(), case.place, &case.tried, state);
    entry.id = Some(case.id.clone());
    entry.is_own_case = is_own_case;
    if matches!(case.kind, CaseKind::Entry { .. }) {
        entry.last_line = entry.line;
    }
    entry.message = match state {
        CaseState::Untried => never_tried(case),
        _ => action(case, state),
    };
    entry.reason = match state {
        CaseState::Doubtful => case.doubt.as_ref().map(reason),
        _ => case.ignored.clone(),
    };
    entry
}

fn elements(file: &MeasuredFile, witnesses: &Witnesses) -> Vec<Entry> {
    let mut entries = Vec::new();
    let element = |kind, place: Place, slots: &Slots, [verb, verb_of_none, rest]: [&str; 3]| {
        let state = state_of(slots, witnesses);
        let mut entry = Entry::new(kind, place, slots, state);
        let code = quoted(file, place);
        entry.message = match state {
            CaseState::Untried => format!("no test {verb_of_none} {code}{rest}"),
            _ => format!("{verb} {code}{rest}"),
        };
        entry
    };

    for point in &file.elements.statements {
        let words = ["run", "runs", ""];
        entries.push(element(Entry::STATEMENT, point.place, &point.slots, words));
    }
    for guard in &file.elements.guards {
        for (outcome, word) in [(true, " true"), (false, " false")] {
            let slots = guard.slots_of_outcome(outcome);
            let words = ["make the guard", "makes the guard", word];
            let mut entry = element(Entry::OUTCOME, guard.place, &slots, words);
            if let [condition] = guard.conditions[..] {
                entry.lone_condition = Some(condition);
            }
            entries.push(entry);
        }
    }
    for arm in &file.elements.arms {
        let words = ["take", "takes", ""];
        entries.push(element(Entry::OUTCOME, arm.place, &arm.slots, words));
    }
    entries
}

fn state_of(slots: &Slots, witnesses: &Witnesses) -> CaseState {
    if !slots.are_hit(&witnesses.all) {
        CaseState::Untried
    } else if !slots.are_hit(&witnesses.robust) {
        CaseState::Flaky
    } else if !witnesses.rounds.iter().all(|round| slots.are_hit(round)) {
        CaseState::Unstable
    } else {
        CaseState::Tried
    }
}

/// The first line of the code at `place`. Imported coverage may lack the code.
fn quoted(file: &MeasuredFile, place: Place) -> String {
    let code = place.of(&file.text).trim_end_matches(',');
    match code.lines().next() {
        Some(line) if line.len() < code.len() => format!("`{} …`", clip(line, QUOTED_COLUMNS)),
        Some(line) => format!("`{}`", clip(line, QUOTED_COLUMNS)),
        None => "this code".into(),
    }
}
