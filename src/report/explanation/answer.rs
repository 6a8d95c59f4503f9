//! All that the last run knows of some lines of one file.

use std::cmp::Reverse;

use serde::Serialize;

use super::entries::{Entry, entries_of};
use crate::coverage::{IgnoredKind, LineRange, MeasuredTest, Measurement};
use crate::fragility::CaseState;
use crate::report::last_run::RunFacts;

/// For each entry of a whole file. Those of chosen lines name all of their tests.
const MOST_NAMES: usize = 10;

#[derive(Serialize)]
pub(crate) struct Explanation {
    pub(super) run: RunFacts,
    pub(super) path: String,
    /// `None` for the whole file.
    pub(super) lines: Option<LineRange>,
    /// `None` for a run without cases.
    pub(super) cases: Option<Tried>,
    pub(super) statements: Tried,
    pub(super) outcomes: Tried,
    pub(super) entries: Vec<Entry>,
    pub(super) left_out: Vec<LeftOut>,
    /// Those that try any of the entries, the one that tries most first.
    pub(super) tests: Vec<TryingTest>,
    pub(super) warnings: Vec<String>,
    /// If the chosen lines hold nothing, the nearest line that does.
    #[serde(skip)]
    pub(super) nearest_line: Option<u32>,
    #[serde(skip)]
    pub(super) text: String,
}

/// `tried` is by tests that aren't flaky, and in every round.
#[derive(Clone, Copy, Default, Serialize)]
pub(super) struct Tried {
    pub tried: usize,
    pub total: usize,
}

/// Code that no figure speaks of.
#[derive(Serialize)]
pub(super) struct LeftOut {
    /// `unmeasured`, `unbuilt` or `ignored`.
    pub kind: &'static str,
    pub line: u32,
    pub last_line: u32,
    pub reason: String,
}

#[derive(Serialize)]
pub(super) struct TryingTest {
    pub id: String,
    pub flaky: bool,
    /// How many of the entries.
    pub tries: usize,
}

impl Explanation {
    pub fn new(
        measurement: &Measurement,
        run: RunFacts,
        path: &str,
        lines: Option<LineRange>,
    ) -> Self {
        let is_chosen =
            |first, last| lines.is_none_or(|lines| lines.first <= last && first <= lines.last);
        let index = measurement.files.iter().position(|file| file.path == path);
        let file = index.map(|index| &measurement.files[index]);

        let mut entries = index.map_or(Vec::new(), |index| entries_of(measurement, index));
        let nearest_line = lines.and_then(|lines| {
            let counted_lines = entries.iter().map(|entry| entry.line);
            counted_lines.min_by_key(|line| line.abs_diff(lines.first))
        });
        entries.retain(|entry| is_chosen(entry.line, entry.last_line));
        let mut left_out = left_out(measurement, path);
        left_out.retain(|code| is_chosen(code.line, code.last_line));

        let most_names = lines.map_or(MOST_NAMES, |_| usize::MAX);
        let tests = credit_tests(&measurement.tests, &mut entries, most_names);
        let has_cases = file.is_some_and(|file| file.cases.is_some());
        Self {
            path: path.to_owned(),
            lines,
            cases: has_cases.then(|| Tried::among(&entries, |it| it.is_own_case)),
            statements: Tried::among(&entries, |it| it.kind == Entry::STATEMENT),
            outcomes: Tried::among(&entries, |it| it.kind == Entry::OUTCOME),
            entries,
            left_out,
            tests,
            warnings: run.warnings(),
            run,
            nearest_line,
            text: file.map(|file| file.text.clone()).unwrap_or_default(),
        }
    }

    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }
}

impl Tried {
    fn among(entries: &[Entry], is_chosen: impl Fn(&Entry) -> bool) -> Self {
        let mut count = Self::default();
        for entry in entries.iter().filter(|entry| is_chosen(entry)) {
            let is_tried = entry.state == CaseState::Tried;
            count.tried += usize::from(is_tried);
            count.total += usize::from(is_tried || entry.state.is_lacking());
        }
        count
    }
}

fn credit_tests(
    tests: &[MeasuredTest],
    entries: &mut [Entry],
    most_names: usize,
) -> Vec<TryingTest> {
    let mut by_id: Vec<&MeasuredTest> = tests.iter().collect();
    by_id.sort_by_key(|test| &test.id);

    let mut trying = Vec::new();
    for test in by_id {
        let hits = test.hits();
        let mut tries = 0;
        for entry in entries.iter_mut() {
            tries += usize::from(entry.credit(test, &hits, most_names));
        }
        if tries > 0 {
            trying.push(TryingTest {
                id: test.id.clone(),
                flaky: test.is_flaky(),
                tries,
            });
        }
    }
    trying.sort_by_key(|test| Reverse(test.tries));
    trying
}

fn left_out(measurement: &Measurement, path: &str) -> Vec<LeftOut> {
    let mut all = Vec::new();
    for code in measurement.unmeasured.iter().filter(|it| it.path == path) {
        all.push(LeftOut {
            kind: "unmeasured",
            line: code.line,
            last_line: code.line + code.lines.saturating_sub(1),
            reason: code.reason.clone(),
        });
    }
    for code in measurement.unbuilt.iter().filter(|it| it.path == path) {
        all.push(LeftOut {
            kind: "unbuilt",
            line: code.line,
            last_line: code.last_line,
            reason: "the build of this run doesn't compile it".into(),
        });
    }
    for code in measurement.generated.iter().filter(|it| it.path == path) {
        all.push(LeftOut {
            kind: "generated",
            line: code.line,
            last_line: code.last_line,
            reason: "it is marked `Generated`".into(),
        });
    }
    for code in measurement.ignored.iter().filter(|it| it.path == path) {
        if code.kind != IgnoredKind::Rewrite {
            all.push(LeftOut {
                kind: "ignored",
                line: code.line,
                last_line: code.last_line(),
                reason: code.reason.clone(),
            });
        }
    }
    all.sort_by_key(|code| code.line);
    all
}
