//! An audit, for the terminal.

use super::prose::place;
use crate::fragility::audit::{Apart, Audit, AuditVerdict, Change, FunctionChange};
use crate::text::{clip, columns, counted, percent, printable, some_of};

/// Of the functions that aren't inflated. Those that are, are all shown.
const FUNCTIONS_SHOWN: usize = 8;
const ROUNDING: f64 = 1e-11;

pub(crate) fn text(audit: &Audit) -> String {
    let mut lines = columns(&criteria_table(audit));

    let inflated = audit
        .functions
        .iter()
        .filter(|it| !it.inflated.is_empty())
        .count();
    let shown = audit.functions.len().min(inflated + FUNCTIONS_SHOWN);
    lines.extend(audit.functions[..shown].iter().flat_map(function_lines));
    lines.push(String::new());
    if shown < audit.functions.len() {
        let functions = counted(audit.functions.len() - shown, "function");
        lines.push(format!("--json lists {functions} more."));
    }

    let unparsed = audit
        .unparsed
        .iter()
        .map(|file| file.path.clone())
        .collect();
    for (title, items) in [
        ("Deleted or unmatched", names_of(&audit.deleted)),
        ("Added or unmatched", names_of(&audit.added)),
        ("Not compared, as they can't be parsed", unparsed),
    ] {
        if !items.is_empty() {
            lines.push(format!("{title}: {}", some_of(items, 5)));
        }
    }

    match audit.verdict {
        AuditVerdict::Clean => {
            lines.extend(shape_note(audit));
            lines.push(
                "Verdict: clean. No function's coverage rose through its shape alone.".into(),
            );
        }
        AuditVerdict::Inflated => lines.push(format!(
            "Verdict: inflated. Coverage rose in {} where no new case is tried.",
            counted(inflated, "function")
        )),
    }
    lines.iter().map(|line| printable(line) + "\n").collect()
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

fn names_of(functions: &[Apart]) -> Vec<String> {
    functions
        .iter()
        .map(|it| format!("{} ({})", it.name, place(&it.path, it.line)))
        .collect()
}

fn shape_note(audit: &Audit) -> Option<String> {
    let (criterion, change) = audit.criteria.iter().find(|(_, it)| it.shape > ROUNDING)?;
    Some(format!(
        "Note: shape moved the project's {criterion} coverage by {} points, as when untested \
         code shrinks.",
        points(change.shape)
    ))
}

fn points(change: f64) -> String {
    let sign = if change > ROUNDING { "+" } else { "" };
    format!("{sign}{}", percent(Some(change)).trim_end_matches('%'))
}

fn function_lines(function: &FunctionChange) -> Vec<String> {
    let state = if !function.inflated.is_empty() {
        "INFLATED"
    } else if function.changed {
        "changed"
    } else {
        "unchanged code"
    };
    let place = place(&function.path, function.line);
    let mut lines = vec![String::new(), format!("{place} {}: {state}", function.name)];

    for refactoring in &function.refactorings {
        lines.push(format!(
            "  {}: {}",
            refactoring.name,
            clip(&refactoring.code, 80)
        ));
    }
    if !function.new_cases.is_empty() {
        let cases = some_of(function.new_cases.iter().map(|case| clip(case, 60)), 2);
        lines.push(format!("  newly tried: {cases}"));
    }
    for (criterion, change) in &function.criteria {
        if change.before != change.after {
            lines.push(format!("  {criterion:<9} {}", describe(change)));
        }
    }
    lines
}

/// As in "2/4 to 4/4, tests +50.0".
fn describe(change: &Change) -> String {
    let Change { before, after, .. } = change;
    let mut text = format!(
        "{}/{} to {}/{}",
        before.covered, before.total, after.covered, after.total
    );
    for (cause, part) in [
        ("tests", change.tests),
        ("shape", change.shape),
        ("code", change.code),
    ] {
        if part.abs() > ROUNDING {
            text += &format!(", {cause} {}", points(part));
        }
    }
    text
}
