//! An audit, for the terminal.

use super::prose::place;
use crate::coverage::{CaseKind, Guard, Vector};
use crate::fragility::audit::{
    Apart, Audit, AuditVerdict, Change, Event, FunctionChange, Share, Trial,
};
use crate::text::{columns, counted, percent, printable, some_of};

/// Of the functions that aren't inflated. Those that are, are all shown.
const FUNCTIONS_SHOWN: usize = 8;
const CASES_SHOWN: usize = 4;
const ROUNDING: f64 = 1e-11;

/// As in "`b` is false (line 7, in sample::tests::late)". `path` is that of its function.
pub(crate) fn trial_in_words(trial: &Trial, path: &str) -> String {
    let code = trial.code_at(trial.event.place());
    let event = match trial.event {
        Event::Case(case) => case_in_words(&case.kind, &code),
        Event::Statement(_) => format!("`{}` runs", head_of(&code)),
        Event::Way(guard, way) => way_in_words(trial, guard, way),
    };
    let line = trial.event.place().line;
    let mut details = vec![if trial.file.path == path {
        format!("line {line}")
    } else {
        place(&trial.file.path, line)
    }];
    if trial.is_in_new_code {
        details.push("new code".into());
    }
    details.extend(trial.test.map(|test| format!("in {test}")));
    format!("{event} ({})", details.join(", "))
}

/// `code` is what the case points at.
fn case_in_words(kind: &CaseKind, code: &str) -> String {
    match kind {
        CaseKind::Operand { value, .. } => format!("`{code}` is {value}"),
        CaseKind::AtBound { .. } => format!("`{code}` is at its bound"),
        CaseKind::RangeEnd {
            subject,
            range,
            end,
            ..
        } => {
            format!("`{subject}` is at the end `{end}` of `{range}`")
        }
        CaseKind::Arm { .. } => format!("`{code}` matches"),
        CaseKind::Exit { .. } => format!("`{code}` returns early"),
        CaseKind::Entry { .. } => format!("`{code}` is called"),
        _ => format!("a case of `{code}` happens"),
    }
}

fn way_in_words(trial: &Trial, guard: &Guard, way: &Vector) -> String {
    let mut values = Vec::new();
    for (index, &condition) in guard.conditions.iter().enumerate() {
        if let Some(value) = way.value(index) {
            values.push(format!("`{}` is {value}", trial.code_at(condition)));
        }
    }
    values.join(" and ")
}

/// A statement that ends with a block is quoted up to its first.
fn head_of(statement: &str) -> &str {
    match statement.split_once(" {") {
        Some((head, _)) if statement.ends_with('}') => head,
        _ => statement,
    }
}

pub(crate) fn text(audit: &Audit) -> String {
    let mut lines = columns(&criteria_table(audit));
    lines.push(String::new());
    lines.extend(columns(&counts_table(audit)));
    let [before, after] = [audit.cases.before, audit.cases.after].map(ratio);
    lines.push(String::new());
    lines.push(format!("Cases tried: {before} before, {after} after."));
    lines.push(tests_line(audit));

    let functions = audit.functions.iter();
    let inflated = functions.filter(|it| !it.inflated.is_empty()).count();
    let shown = audit.functions.len().min(inflated + FUNCTIONS_SHOWN);
    lines.extend(audit.functions[..shown].iter().flat_map(function_lines));
    lines.push(String::new());
    if shown < audit.functions.len() {
        let functions = counted(audit.functions.len() - shown, "function");
        lines.push(format!("--json lists {functions} more."));
    }

    let unparsed = audit.unparsed.iter().map(|file| file.path.clone());
    for (title, items) in [
        ("Deleted or unmatched", names_of(&audit.deleted)),
        ("Added or unmatched", names_of(&audit.added)),
        ("Not compared, as they can't be parsed", unparsed.collect()),
    ] {
        if !items.is_empty() {
            lines.push(format!("{title}: {}", some_of(items, 5)));
        }
    }

    lines.push(match audit.verdict {
        AuditVerdict::Clean => {
            "Verdict: clean. No function's coverage rose through its shape alone.".into()
        }
        AuditVerdict::Inflated => format!(
            "Verdict: inflated. Coverage rose through {} where no new case is tried.",
            counted(inflated, "function")
        ),
    });
    lines.iter().map(|line| printable(line) + "\n").collect()
}

fn tests_line(audit: &Audit) -> String {
    let tests = &audit.tests;
    let mut line = format!(
        "Tests: {} added, {} edited, {} removed or no longer passing.",
        tests.added, tests.edited, tests.removed
    );
    let earns_nothing = audit.criteria.values().all(|it| it.newly_covered == 0);
    if tests.added + tests.edited > 0 && earns_nothing {
        line += " They add no covered element to those of the other tests.";
    }
    line
}

fn criteria_table(audit: &Audit) -> Vec<Vec<String>> {
    let headings = [
        "Criterion",
        "Before",
        "After",
        "Tests",
        "Shape",
        "Code added or deleted",
    ];
    let mut rows = vec![headings.map(String::from).to_vec()];
    for (criterion, change) in &audit.criteria {
        rows.push(vec![
            criterion.to_string(),
            percent(change.before.fraction()),
            percent(change.after.fraction()),
            points(change.tests),
            points(change.shape),
            points(change.code),
        ]);
    }
    rows
}

/// The counts behind the points. Each column adds up.
fn counts_table(audit: &Audit) -> Vec<Vec<String>> {
    let titles = [
        "Covered/all elements",
        "before",
        "no longer covered",
        "deleted code",
        "shape",
        "added code",
        "newly covered",
        "after",
    ];
    let mut rows: Vec<Vec<String>> = titles.map(|title| vec![title.into()]).into();
    let nothing = Share::default();
    for (criterion, change) in &audit.criteria {
        let cells = [
            criterion.to_string(),
            ratio(change.before),
            format!("{}/0", difference(change.no_longer_covered, 0)),
            step(change.deleted, nothing),
            step(change.kept_before, change.kept_after),
            step(nothing, change.added),
            format!("{}/0", difference(0, change.newly_covered)),
            ratio(change.after),
        ];
        for (row, cell) in rows.iter_mut().zip(cells) {
            row.push(cell);
        }
    }
    rows.retain(|row| {
        let is_end = matches!(row[0].as_str(), "before" | "after");
        is_end || row[1..].iter().any(|cell| cell != "0/0")
    });
    rows
}

fn step(from: Share, to: Share) -> String {
    let covered = difference(from.covered, to.covered);
    format!("{covered}/{}", difference(from.total, to.total))
}

fn difference(from: usize, to: usize) -> String {
    match to as i64 - from as i64 {
        0 => "0".into(),
        signed => format!("{signed:+}"),
    }
}

fn ratio(share: Share) -> String {
    format!("{}/{}", share.covered, share.total)
}

fn names_of(functions: &[Apart]) -> Vec<String> {
    functions
        .iter()
        .map(|it| format!("{} ({})", it.name, place(&it.path, it.line)))
        .collect()
}

fn points(change: f64) -> String {
    let sign = if change > ROUNDING { "+" } else { "" };
    format!("{sign}{}", percent(Some(change)).trim_end_matches('%'))
}

fn function_lines(function: &FunctionChange) -> Vec<String> {
    let state = if !function.inflated.is_empty() {
        let criteria: Vec<&str> = function.inflated.iter().map(|it| it.name()).collect();
        format!("INFLATED ({})", criteria.join(", "))
    } else if function.changed {
        "changed".into()
    } else {
        "unchanged code".into()
    };
    let place = place(&function.path, function.line);
    let mut lines = vec![String::new(), format!("{place} {}: {state}", function.name)];

    if !function.helpers.is_empty() {
        let helpers = names_of(&function.helpers).join(", ");
        lines.push(format!("  counted with: {helpers}"));
    }
    for refactoring in &function.refactorings {
        lines.push(format!("  {}: {}", refactoring.name, refactoring.code));
    }
    for (title, cases) in [
        ("newly tried", &function.new_cases),
        ("no longer tried", &function.lost_cases),
    ] {
        let shown = cases.iter().take(CASES_SHOWN);
        lines.extend(shown.map(|case| format!("  {title}: {case}")));
        if cases.len() > CASES_SHOWN {
            let more = cases.len() - CASES_SHOWN;
            lines.push(format!("  {title}: {more} more, which --json lists"));
        }
    }
    for (criterion, change) in &function.criteria {
        if change.before != change.after {
            lines.push(format!("  {criterion:<9} {}", describe(change)));
        }
    }
    lines
}

/// As in "3/6 to 4/4: shape 0/-2, 1 newly covered". The causes are in the order of the table.
fn describe(change: &Change) -> String {
    let mut causes = Vec::new();
    if change.no_longer_covered > 0 {
        causes.push(format!("{} no longer covered", change.no_longer_covered));
    }
    if change.deleted.total > 0 {
        causes.push(format!("{} deleted", ratio(change.deleted)));
    }
    if change.kept_before != change.kept_after {
        let shape = step(change.kept_before, change.kept_after);
        causes.push(format!("shape {shape}"));
    }
    if change.added.total > 0 {
        causes.push(format!("{} added", ratio(change.added)));
    }
    if change.newly_covered > 0 {
        causes.push(format!("{} newly covered", change.newly_covered));
    }
    let [before, after] = [change.before, change.after].map(ratio);
    format!("{before} to {after}: {}", causes.join(", "))
}
