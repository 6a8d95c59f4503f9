//! An audit, for the terminal.

use super::prose::place;
use crate::fragility::audit::{Apart, Audit, Change, FunctionChange, Outcome};
use crate::text::{clip, columns, counted, percent, printable, some_of};

/// Of the functions that aren't inflated. Those that are, are all shown.
const FUNCTIONS_SHOWN: usize = 8;
const ROUNDING: f64 = 1e-11;

pub(crate) fn text(audit: &Audit) -> String {
    let head = [
        "Criterion",
        "Before",
        "After",
        "Tests",
        "Shape",
        "Code added or deleted",
    ]
    .map(String::from)
    .into();
    let rows = audit.criteria.iter().map(|(criterion, it)| {
        let (before, after) = (percent(it.before.fraction()), percent(it.after.fraction()));
        vec![
            criterion.to_string(),
            before,
            after,
            points(it.tests),
            points(it.shape),
            points(it.code),
        ]
    });
    let mut lines = columns(&[head].into_iter().chain(rows).collect::<Vec<_>>());
    let inflated = audit
        .functions
        .iter()
        .filter(|function| !function.inflated.is_empty())
        .count();
    let shown = audit.functions.len().min(inflated + FUNCTIONS_SHOWN);
    lines.extend(audit.functions[..shown].iter().flat_map(function));
    lines.push(String::new());
    if shown < audit.functions.len() {
        lines.push(format!(
            "--json lists {} more.",
            counted(audit.functions.len() - shown, "function")
        ));
    }
    let apart = |it: &Apart| format!("{} ({})", it.name, place(&it.path, it.line));
    let lists: [(&str, Vec<String>); 3] = [
        (
            "Deleted or unmatched",
            audit.deleted.iter().map(apart).collect(),
        ),
        (
            "Added or unmatched",
            audit.added.iter().map(apart).collect(),
        ),
        (
            "Not compared, as they can't be parsed",
            audit.unparsed.iter().map(|it| it.path.clone()).collect(),
        ),
    ];
    let lists = lists.into_iter().filter(|(_, items)| !items.is_empty());
    lines.extend(lists.map(|(title, items)| format!("{title}: {}", some_of(items, 5))));
    let by_shape = audit
        .criteria
        .iter()
        .find(|(_, change)| change.shape > ROUNDING);
    if let Some((criterion, change)) = by_shape.filter(|_| audit.verdict == Outcome::Clean) {
        let rise = points(change.shape);
        lines.push(format!(
            "Note: shape moved the project's {criterion} coverage by {rise} points, as when untested code shrinks."
        ));
    }
    lines.push(match audit.verdict {
        Outcome::Clean => {
            "Verdict: clean. No function's coverage rose through its shape alone.".into()
        }
        Outcome::Inflated => {
            format!(
                "Verdict: inflated. Coverage rose in {} where no new case is tried.",
                counted(inflated, "function")
            )
        }
    });
    lines.iter().map(|line| printable(line) + "\n").collect()
}

fn points(change: f64) -> String {
    let sign = if change > ROUNDING { "+" } else { "" };
    format!("{sign}{}", percent(Some(change)).trim_end_matches('%'))
}

fn function(function: &FunctionChange) -> Vec<String> {
    let state = match (function.inflated.is_empty(), function.changed) {
        (false, _) => "INFLATED",
        (true, true) => "changed",
        (true, false) => "unchanged code",
    };
    let mut lines = vec![
        String::new(),
        format!(
            "{} {}: {state}",
            place(&function.path, function.line),
            function.name
        ),
    ];
    lines.extend(
        function
            .refactorings
            .iter()
            .map(|it| format!("  {}: {}", it.name, clip(&it.code, 80))),
    );
    if !function.new_cases.is_empty() {
        lines.push(format!(
            "  newly tried: {}",
            some_of(function.new_cases.iter().map(|case| clip(case, 60)), 2)
        ));
    }
    for (criterion, change) in function
        .criteria
        .iter()
        .filter(|(_, change)| change.before != change.after)
    {
        let Change {
            before,
            after,
            tests,
            shape,
            code,
        } = change;
        let parts = [("tests", tests), ("shape", shape), ("code", code)]
            .into_iter()
            .filter(|(_, it)| it.abs() > ROUNDING);
        let parts: String = parts
            .map(|(name, &part)| format!(", {name} {}", points(part)))
            .collect();
        let counts = format!(
            "{}/{} to {}/{}",
            before.covered, before.total, after.covered, after.total
        );
        lines.push(format!("  {criterion:<9} {counts}{parts}"));
    }
    lines
}
