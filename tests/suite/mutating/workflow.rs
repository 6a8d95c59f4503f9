//! The gate, `--diff`, `--reuse`, shards, and the files of `--out`.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::marks::items;
use crate::gating::browser::Browser;
use crate::support::{MANIFEST, commit, firmcov, folder, write};

const LIBRARY: &str = r#"pub fn fee(late: bool) -> u32 {
    if late { penalty() } else { 1 }
}

pub fn penalty() -> u32 {
    5
}

pub fn label(n: u32) -> String {
    let next = n + 1;
    format!("<b>`{next}`</b>")
}
"#;

const SUITE: &str = "
#[test] fn on_time() { assert_eq!(sample::fee(false), 1); }
#[test] fn labels() { sample::label(1); }
";

fn sample() -> tempfile::TempDir {
    folder(&[
        ("Cargo.toml", MANIFEST),
        (".gitignore", "/out*\n"),
        ("src/lib.rs", LIBRARY),
        ("tests/suite.rs", SUITE),
    ])
}

fn mutate(root: &Path, flags: &[&str]) -> Value {
    let arguments = [&["mutate", "--json"], flags].concat();
    firmcov(root, &arguments).exits(0).json()
}

/// As in `2 negate killed`, with `reused` where it is.
fn fates(report: &Value) -> Vec<String> {
    let fate = |it: &Value| {
        let reused = if it["reused"] == true { " reused" } else { "" };
        format!("{} {} {}{reused}", it["line"], it["operator"], it["status"]).replace('"', "")
    };
    items(&report["mutants"]).iter().map(fate).collect()
}

#[test]
fn the_gate_judges_the_project_its_shards_or_a_diff() {
    let project = sample();
    let root = project.path();
    commit(root, "base");
    let whole = mutate(root, &[]);
    assert_eq!(
        whole["score"],
        json!({"killed": 2, "total": 5, "share": 0.4})
    );
    firmcov(root, &["mutate", "--min-killed=41"])
        .exits(1)
        .says("Tests must notice 1 more fault.")
        .says("tests run `label` and never check it: none of 2 faults is noticed")
        .says("  - let next = n + 1;\n  + let next = n - 1;");

    write(root, &[("firmcov.toml", "[mutate]\nmin-killed = 100\n")]);
    mutate(root, &["--shard=0/2", "--out=out0"]);
    mutate(root, &["--shard=1/2", "--out=out1"]);
    let merged = firmcov(root, &["merge", "out1", "out0", "--json"]).exits(1);
    assert_eq!(merged.json()["mutants"], whole["mutants"]);
    firmcov(root, &["merge", "out0", "out1", "--min-killed=40"]).exits(0);
    firmcov(root, &["merge", "out0"]).exits(2).says("1/2");
    firmcov(root, &["merge", "out0", "out1", "--min-cases=1"])
        .exits(2)
        .says("only gate is --min-killed");

    assert_eq!(mutate(root, &["--diff=base"])["score"]["total"], 0);
    write(
        root,
        &[("src/lib.rs", &LIBRARY.replace("{ 1 }", "{ 1u32 }"))],
    );
    let changed = mutate(root, &["--diff=base"]);
    assert_eq!(fates(&changed), ["2 value killed", "2 negate killed"]);
    mutate(root, &["--shard=1/2", "--out=out1"]);
    firmcov(root, &["merge", "out0", "out1"])
        .exits(2)
        .says("different sources");
    write(
        root,
        &[(
            "src/lib.rs",
            &format!("{LIBRARY}pub fn f() {{ dbg!(fee(true) > 1); }}\n"),
        )],
    );
    firmcov(root, &["mutate", "--diff=base"])
        .exits(1)
        .says("No fault can be planted in src/lib.rs:13");
}

#[test]
fn a_verdict_is_reused_only_where_no_change_can_reach_it() {
    let project = sample();
    let root = project.path();
    mutate(root, &[]);

    // The test of `fee` runs `penalty` only under a fault, which this edit makes harmless.
    write(
        root,
        &[("src/lib.rs", &LIBRARY.replace("    5\n", "    1\n"))],
    );
    let expected = [
        "2 value killed reused",
        "2 negate survived",
        "6 value uncovered",
        "10 arithmetic survived reused",
        "11 value survived reused",
    ];
    assert_eq!(fates(&mutate(root, &["--reuse"])), expected);

    let checking = SUITE.replace(
        "sample::label(1);",
        "assert!(sample::label(1).contains('2'));",
    );
    write(root, &[("tests/suite.rs", &checking)]);
    // A run of other faults must not leave the old results of this test standing.
    mutate(root, &["--reuse", "--operator=bound"]);
    let fates = fates(&mutate(root, &["--reuse"]));
    assert_eq!(fates[3..], ["10 arithmetic killed", "11 value killed"]);
}

#[test]
fn each_file_shows_the_survivors_and_keeps_code_as_text() {
    let project = sample();
    let root = project.path();
    firmcov(root, &["run", "--out=out"]).exits(0);
    let report = mutate(root, &["--out=out"]);
    let read = |name: &str| fs::read_to_string(root.join("out").join(name)).unwrap();
    let json_in = |name: &str| serde_json::from_str::<Value>(&read(name)).unwrap();
    assert_eq!(json_in("report.json"), report);
    assert!(!root.join("out/lcov.info").exists());
    assert!(read("report.md").contains("   ```diff\n   - let next = n + 1;\n"));

    let results = &json_in("report.sarif")["runs"][0]["results"];
    assert_eq!(items(results).len(), 1);
    assert_eq!(results[0]["ruleId"], "unchecked-function");

    let for_stryker = json_in("mutation-report.json");
    let mutants = items(&for_stryker["files"]["src/lib.rs"]["mutants"]);
    let statuses: Vec<&Value> = mutants.iter().map(|it| &it["status"]).collect();
    assert_eq!(
        statuses,
        ["Killed", "Killed", "NoCoverage", "Survived", "Survived"]
    );
    let expected = json!({"start": {"line": 10, "column": 16}, "end": {"line": 10, "column": 21}});
    assert_eq!(mutants[3]["location"], expected);

    let browser = Browser::open(&root.join("out/report.html"));
    browser.eval("document.querySelector('ol a').click()");
    assert_eq!(
        browser.text("document.querySelector('details[open] :target').textContent"),
        "    let next = n + 1;"
    );
    assert!(
        browser
            .text("document.body.innerText")
            .contains("<b>`{next}`</b>")
    );
    assert_eq!(browser.complaints(), json!([]));

    firmcov(root, &["run", "--out=out"]).exits(0);
    assert!(!root.join("out/mutation-report.json").exists());
}
