//! The result in the format of `mutation-testing-report-schema`, which Stryker's viewers read.

use std::collections::BTreeMap;

use serde_json::{Map, Value, json};

use super::MutationReport;
use super::json::MOST_LISTED_TESTS;
use super::wording::full_reason_for;
use crate::coverage::{Fault, Hindrance, Mutant, Sign, Status};
use crate::project::shard_unit;
use crate::report::doubts::reason;
use crate::report::source_lines::SourceLines;

/// The percentages at which a viewer changes its colours. They are Stryker's own defaults.
const HIGH: u32 = 80;
const LOW: u32 = 60;

pub(super) fn report(report: &MutationReport) -> Value {
    let mutation = &report.mutation;
    let mut entries: BTreeMap<&str, Vec<(&Fault, Value)>> = BTreeMap::new();
    for mutant in &mutation.mutants {
        let of_file = entries.entry(&mutant.fault.path).or_default();
        of_file.push((&mutant.fault, verdict_of(report, mutant)));
    }
    for unjudged in &mutation.unjudged {
        let status = match unjudged.hindrance {
            Hindrance::Rejected(_) => "CompileError",
            Hindrance::NoUsableTest => "NoCoverage",
            _ => "Ignored",
        };
        let verdict =
            json!({"status": status, "statusReason": full_reason_for(&unjudged.hindrance)});
        let of_file = entries.entry(&unjudged.fault.path).or_default();
        of_file.push((&unjudged.fault, verdict));
    }

    let mut files = Map::new();
    for (path, entries) in entries {
        let source = report.text_of(entries[0].0);
        let lines = SourceLines::of(source);
        let mutants = entries.into_iter();
        let mutants = mutants.map(|(fault, verdict)| with_fault(verdict, report, fault, &lines));
        let file = json!({
            "language": mutation.language,
            "source": source,
            "mutants": mutants.collect::<Vec<_>>(),
        });
        files.insert(path.into(), file);
    }
    json!({
        "schemaVersion": "1",
        "thresholds": {"high": HIGH, "low": LOW},
        "framework": {"name": "firmcov", "version": env!("CARGO_PKG_VERSION")},
        "files": files,
        "testFiles": test_files(&mutation.tests),
    })
}

/// The format has no word for a doubtful, untried or flakily killed fault. Each gets the status
/// that keeps the score as it is, and its own as the reason.
fn verdict_of(report: &MutationReport, mutant: &Mutant) -> Value {
    if let Some(doubt) = &mutant.fault.doubt {
        return json!({"status": "Ignored", "statusReason": reason(doubt)});
    }
    let killer = mutant.killer.filter(|_| mutant.status == Status::Killed);
    let status = match killer.map(|killer| killer.sign) {
        Some(Sign::Failure) => "Killed",
        Some(Sign::Steps | Sign::Timeout) => "Timeout",
        None if mutant.status == Status::Uncovered => "NoCoverage",
        None => "Survived",
    };
    let killers: Vec<String> = killer.iter().map(|it| it.test.to_string()).collect();
    let others = mutant.tests.iter().take(MOST_LISTED_TESTS);
    let tests: Vec<String> = others.map(|test| test.to_string()).collect();
    json!({
        "status": status,
        "statusReason": report.fate(mutant),
        "coveredBy": ([tests, killers.clone()].concat()),
        "killedBy": killers,
    })
}

fn with_fault(
    mut entry: Value,
    report: &MutationReport,
    fault: &Fault,
    lines: &SourceLines<'_>,
) -> Value {
    let place = fault.place;
    entry["id"] = json!(fault.id);
    entry["mutatorName"] = json!(fault.operator);
    entry["replacement"] = json!(fault.replacement);
    entry["description"] = json!(report.change(fault));
    entry["location"] = json!({
        "start": {"line": place.line, "column": lines.column(place.line, place.start)},
        "end": {"line": place.last_line, "column": lines.column(place.last_line, place.end)},
    });
    entry
}

/// By Java class, or by Rust module. A test's id there is its index.
fn test_files(tests: &[String]) -> Value {
    let mut groups: BTreeMap<&str, Vec<Value>> = BTreeMap::new();
    for (index, test) in tests.iter().enumerate() {
        let unit = shard_unit(test);
        let group = unit.rsplit_once("::").map_or(unit, |(module, _)| module);
        let entry = json!({"id": index.to_string(), "name": test});
        groups.entry(group).or_default().push(entry);
    }
    let files = groups.into_iter();
    let files = files.map(|(group, tests)| (group.to_owned(), json!({"tests": tests})));
    Value::Object(files.collect())
}
