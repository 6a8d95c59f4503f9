//! cargo-mutants, held to the kinds of fault that firmcov plants too, and without doc tests.
//!
//! Two changes of an operator are paired if they give the same text. cargo-mutants replaces a
//! function's whole body by a constant, which is paired with all of its returns of that constant.

use std::collections::HashMap;
use std::fs;
use std::process::Command;

use serde_json::Value;

use super::{Pair, PeerRun, is_killed, items, text};
use crate::checkout::Checkout;

const SHARED_OPERATORS: &str = r"replace (< with <=|> with >=|== with !=|!= with ==|\+=? with -|-=? with \+|\*=? with /|/=? with \*|&=? with \||[|^]=? with &[ =]|<<=? with >>|>>=? with <<)|delete [!-] in";
const SHARED_CONSTANTS: &str =
    r#" -> .* with (Ok\()?(true|false|0|0\.0|None|\(\)|""|String::new\(\)|vec!\[\])\)?$"#;

/// `located` is firmcov's report for Stryker's viewers, which has the columns.
pub fn run(project: &Checkout, faults: &[Value], located: &Value) -> PeerRun {
    let mut command = Command::new("sh");
    // It exits with 2 if a fault survives, and with 3 if one times out.
    command.args(["-c", r#"cargo mutants "$@" || [ $? = 2 -o $? = 3 ]"#, "sh"]);
    command.args(["--re", SHARED_OPERATORS, "--re", SHARED_CONSTANTS]);
    command.args(["--cargo-arg=--tests"]);
    // As in firmcov's own builds.
    command.env("CARGO_PROFILE_TEST_DEBUG", "false");
    let cpu_seconds = project.run(&mut command).cpu_seconds;
    let outcomes = fs::read(project.root().join("mutants.out/outcomes.json")).unwrap();
    let outcomes: Value = serde_json::from_slice(&outcomes).unwrap();

    let ours = verdicts_by_changed_text(faults, located);
    let mut run = PeerRun {
        cpu_seconds,
        mutants: 0,
        pairs: Vec::new(),
    };
    for outcome in items(&outcomes["outcomes"]) {
        let mutant = &outcome["scenario"]["Mutant"];
        if mutant.is_null() {
            continue;
        }
        run.mutants += 1;
        let source = text(&located["files"][text(&mutant["file"])]["source"]);
        let own = if outcome["summary"] == "Unviable" || source.is_empty() {
            None
        } else if mutant["genre"] == "FnValue" {
            verdict_on_returns(mutant, faults)
        } else {
            let changed = changed_text(source, &mutant["span"], text(&mutant["replacement"]));
            ours.get(&changed).copied()
        };
        run.pairs.extend(own.map(|is_killed| Pair {
            place: text(&mutant["name"]).into(),
            count: 1,
            killed_by_us: is_killed.into(),
            killed_by_peer: (outcome["summary"] != "MissedMutant").into(),
        }));
    }
    run
}

fn verdicts_by_changed_text(faults: &[Value], located: &Value) -> HashMap<String, bool> {
    let by_id = faults.iter().map(|it| (text(&it["id"]), is_killed(it)));
    let by_id: HashMap<&str, bool> = by_id.collect();
    let mut verdicts = HashMap::new();
    for file in located["files"].as_object().unwrap().values() {
        for fault in items(&file["mutants"]) {
            if let Some(&is_killed) = by_id.get(text(&fault["id"])) {
                let replacement = text(&fault["replacement"]);
                let changed = changed_text(text(&file["source"]), &fault["location"], replacement);
                verdicts.insert(changed, is_killed);
            }
        }
    }
    verdicts
}

/// Without what the two tools write differently: spaces, parentheses and double negations.
fn changed_text(source: &str, span: &Value, replacement: &str) -> String {
    let offset_of = |position: &Value| {
        let [line, column] = ["line", "column"].map(|it| position[it].as_u64().unwrap() as usize);
        let earlier = source.split_inclusive('\n').take(line - 1);
        let start: usize = earlier.map(str::len).sum();
        let before = source[start..].chars().take(column - 1);
        start + before.map(char::len_utf8).sum::<usize>()
    };
    let (start, end) = (offset_of(&span["start"]), offset_of(&span["end"]));
    let mut changed = [&source[..start], replacement, &source[end..]].concat();
    changed.retain(|letter| !letter.is_whitespace() && !"()".contains(letter));
    changed.replace("!!", "")
}

/// Whether any return of that constant in the function is killed; `None` if it has none.
fn verdict_on_returns(mutant: &Value, faults: &[Value]) -> Option<bool> {
    let empty = "Default::default()";
    let constant = text(&mutant["replacement"]);
    let constant = constant
        .replace("String::new()", empty)
        .replace("vec![]", empty);
    let [first, last] = ["start", "end"].map(|it| mutant["span"][it]["line"].as_u64());
    let is_such = |fault: &&Value| {
        fault["path"] == mutant["file"]
            && fault["operator"] == "value"
            && fault["replacement"] == *constant
            && (first..=last).contains(&fault["line"].as_u64())
    };
    let returns = faults.iter().filter(is_such);
    returns.map(is_killed).reduce(|one, other| one || other)
}
