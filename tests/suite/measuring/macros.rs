//! The code in macro calls and in the bodies of macros, measured on a real build.
//!
//! The comments in `macro_samples/` say how each line is to be reported. The samples' own tests
//! fail if a probe changes what is printed, matched or dropped.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::support::{firmcov, folder};

const SOURCES: [(&str, &str); 2] = [
    ("src/calls.rs", include_str!("macro_samples/calls.rs")),
    ("src/rules.rs", include_str!("macro_samples/rules.rs")),
];

fn manifest(name: &str, edition: &str, rest: &str) -> String {
    format!("[package]\nname = \"{name}\"\nversion = \"0.1.0\"\nedition = \"{edition}\"\n{rest}")
}

/// Whether each line of `path` that has a record was hit.
fn line_hits(lcov: &str, path: &str) -> BTreeMap<usize, bool> {
    let (_, from_file) = lcov.split_once(&format!("SF:{path}\n")).unwrap();
    let records = from_file.lines().take_while(|it| *it != "end_of_record");
    records
        .filter_map(|record| record.strip_prefix("DA:")?.split_once(','))
        .map(|(line, count)| (line.parse().unwrap(), count != "0"))
        .collect()
}

fn cases_on(root: &Path, path: &str, line: usize) -> String {
    let answer = firmcov(root, &["explain", "--json", &format!("{path}:{line}")]);
    let answer = answer.exits(0).json();
    let entries = answer["entries"].as_array().unwrap().iter();
    let cases: Vec<&Value> = entries.filter(|entry| !entry["id"].is_null()).collect();
    let tried = cases.iter().filter(|case| case["state"] == "tried").count();
    format!("cases {tried}/{}", cases.len())
}

fn check(edition: &str) {
    let dependency = "[dependencies]\nforeign = { path = \"../foreign\" }\n[lib]\ntest = false\n";
    let top = folder(&[
        ("foreign/Cargo.toml", &manifest("foreign", "2021", "")),
        (
            "foreign/src/lib.rs",
            include_str!("macro_samples/foreign.rs"),
        ),
        (
            "sample/Cargo.toml",
            &manifest("sample", edition, dependency),
        ),
        ("sample/src/lib.rs", "pub mod calls;\npub mod rules;\n"),
        ("sample/src/calls.rs", SOURCES[0].1),
        ("sample/src/rules.rs", SOURCES[1].1),
        (
            "sample/tests/suite.rs",
            include_str!("macro_samples/suite.rs"),
        ),
    ]);
    let root = top.path().join("sample");
    let report = firmcov(&root, &["run", "--json", "--out=out", "--doctests"])
        .exits(0)
        .json();
    let lcov = fs::read_to_string(root.join("out/lcov.info")).unwrap();

    let mut faults = Vec::new();
    for (path, text) in SOURCES {
        let hits = line_hits(&lcov, path);
        for (line, code) in (1..).zip(text.lines()) {
            let is_here = |entry: &Value| entry["path"] == path && entry["line"] == line;
            let is_listed = report["unmeasured"].as_array().unwrap().iter().any(is_here);
            let expected = code.split_once(" // ").map(|(_, comment)| comment);
            let reported = match (expected, hits.get(&line)) {
                _ if is_listed => "listed".to_owned(),
                (None, _) => continue,
                (Some(it), _) if it.starts_with("cases") => cases_on(&root, path, line),
                (_, Some(true)) => "hit".to_owned(),
                (_, Some(false)) => "missed".to_owned(),
                (_, None) => "uncounted".to_owned(),
            };
            if Some(reported.as_str()) != expected {
                faults.push(format!("{path}:{line} is {reported}: {}", code.trim()));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn macro_code_is_measured_and_keeps_its_meaning_in_2021() {
    check("2021");
}

#[test]
fn macro_code_is_measured_and_keeps_its_meaning_in_2024() {
    check("2024");
}
