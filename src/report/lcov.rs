//! The original's coverage as an LCOV tracefile. Probes don't count executions, so each count is
//! 0 or 1.

use std::collections::{BTreeMap, HashSet};
use std::sync::LazyLock;

use regex::Regex;

use super::line_records::{LineRecord, Ratio, line_records};
use super::listing::{ListedFunction, Listing};
use super::result::Report;
use crate::text::printable;

pub(super) fn tracefile(report: &Report) -> String {
    let mut lines = Vec::new();
    for listing in &report.listings {
        lines.extend(section(listing, report.repository.of(&listing.path)));
    }
    lines.into_iter().map(|line| line + "\n").collect()
}

static OWN_SHAPE: LazyLock<Regex> = LazyLock::new(|| {
    let section = "TN:\nSF:.*\n(FN:.*\n)*(FNDA:[01],.*\n)*FNF:.*\nFNH:.*\n\
                   (BRDA:[0-9]+,0,[0-9]+,[-01]\n)*BRF:.*\nBRH:.*\n\
                   (DA:[0-9]+,[01]\n)+LF:.*\nLH:.*\nend_of_record\n";
    Regex::new(&format!("^({section})*$")).expect("the pattern is valid")
});

/// The format has no room for the name of its maker, so ours is known by its exact shape.
pub(super) fn is_own(text: &str) -> bool {
    OWN_SHAPE.is_match(text)
}

fn section(listing: &Listing, path: &str) -> Vec<String> {
    let mut records = line_records(listing);
    // A line may run without its guard, as with a closure that is never called. genhtml refuses a
    // hit line of which no branch is taken, and to drop the branches would hide a gap.
    for record in &mut records {
        if !record.branches.is_empty() {
            record.hit = record.branches.contains(&true);
        }
    }
    let records: Vec<&LineRecord<'_>> = records.iter().collect();
    if records.is_empty() {
        return Vec::new();
    }
    let mut lines = vec!["TN:".to_owned(), format!("SF:{}", printable(path))];

    let functions = function_records(&listing.functions, &records);
    for function in &functions {
        lines.push(match function.last_line {
            Some(last_line) => format!("FN:{},{last_line},{}", function.line, function.name),
            None => format!("FN:{},{}", function.line, function.name),
        });
    }
    // LCOV 1 takes a last line for the name, and would count the function twice by its real one.
    // Such a function isn't hit, which needs no saying.
    for function in functions.iter().filter(|it| it.last_line.is_none()) {
        lines.push(format!("FNDA:{},{}", u8::from(function.hit), function.name));
    }
    lines.extend(totals(
        "FN",
        Ratio::of(functions.iter().map(|function| function.hit)),
    ));

    for record in &records {
        for (branch, &is_taken) in record.branches.iter().enumerate() {
            let count = match (record.hit, is_taken) {
                (false, _) => "-",
                (true, false) => "0",
                (true, true) => "1",
            };
            lines.push(format!("BRDA:{},0,{branch},{count}", record.line));
        }
    }
    lines.extend(totals("BR", Ratio::of_branches(&records)));

    for record in &records {
        lines.push(format!("DA:{},{}", record.line, u8::from(record.hit)));
    }
    lines.extend(totals("L", Ratio::of_lines(&records)));
    lines.push("end_of_record".into());
    lines
}

fn totals(kind: &str, ratio: Ratio) -> [String; 2] {
    [
        format!("{kind}F:{}", ratio.total),
        format!("{kind}H:{}", ratio.covered),
    ]
}

struct FunctionRecord {
    name: String,
    line: u32,
    /// Given only where it is needed, since LCOV 1 doesn't know this field.
    last_line: Option<u32>,
    hit: bool,
}

/// genhtml takes a function to reach to the next one, and requires it to be hit exactly when one
/// of those lines is.
fn function_records(
    functions: &[ListedFunction],
    records: &[&LineRecord<'_>],
) -> Vec<FunctionRecord> {
    let mut by_line: BTreeMap<u32, Vec<&ListedFunction>> = BTreeMap::new();
    for function in functions {
        by_line.entry(function.line).or_default().push(function);
    }
    let hit_lines: Vec<u32> = records
        .iter()
        .filter(|it| it.hit)
        .map(|it| it.line)
        .collect();

    let mut names = HashSet::new();
    let mut function_records = Vec::new();
    for (&line, on_line) in &by_line {
        let next_start = by_line
            .range(line + 1..)
            .next()
            .map_or(u32::MAX, |(&next, _)| next);
        let first_hit = hit_lines.get(hit_lines.partition_point(|&hit| hit < line));
        let first_hit = first_hit.copied().filter(|&hit| hit < next_start);

        let mut last_line = None;
        if !on_line.iter().any(|function| function.is_entered) {
            if first_hit == Some(line) {
                // It begins amid code that runs, which the format can't tell from its own.
                continue;
            }
            // What runs after it is a field's value, or the rest of an enclosing function.
            last_line = first_hit.map(|hit| hit - 1);
        }
        for function in on_line {
            function_records.push(FunctionRecord {
                name: unique_name(function, &mut names),
                line,
                last_line,
                hit: function.is_entered && first_hit.is_some(),
            });
        }
    }
    function_records
}

/// A name ends at a comma, and is a function's only key.
fn unique_name(function: &ListedFunction, taken: &mut HashSet<String>) -> String {
    let mut name = printable(&function.name).replace(',', ";");
    while !taken.insert(name.clone()) {
        name = format!("{name}@{}", function.line);
    }
    name
}
