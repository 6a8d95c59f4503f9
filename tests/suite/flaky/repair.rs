//! `flaky rank` and `flaky explain`, on imported coverage.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{finish, firmcov, folder, write};

const JUNIT: &str = r#"<testsuite>
  <testcase name="steady" time="1"/>
  <testcase name="wide" time="10"><flakyFailure message="late"/></testcase>
  <testcase name="overlapping" time="1"><flakyFailure message="late"/></testcase>
  <testcase name="apart" time="1"><flakyFailure message="late"/></testcase>
</testsuite>"#;

/// Both files have twelve statements. All of `core/calm.py` is robust, and ten of `net/wild.py` are
/// flakily covered.
fn import(root: &Path) {
    let record = |test: &str, file: &str, hit: std::ops::RangeInclusive<u32>| {
        let lines: String = (1..=12)
            .map(|line| format!("DA:{line},{}\n", u8::from(hit.contains(&line))))
            .collect();
        format!("TN:{test}\nSF:{file}\n{lines}end_of_record\n")
    };
    let records = [
        record("steady", "core/calm.py", 1..=12),
        record("wide", "net/wild.py", 1..=6),
        record("overlapping", "net/wild.py", 3..=7),
        record("apart", "net/wild.py", 8..=10),
    ];
    write(
        root,
        &[("lcov.info", &records.concat()), ("junit.xml", JUNIT)],
    );
    firmcov(root, &["history", "import", "lcov.info", "junit.xml"]).exits(0);
}

fn order(root: &Path, flags: &[&str]) -> Value {
    let ranking = firmcov(root, &[&["flaky", "rank", "--json"], flags].concat())
        .exits(0)
        .json();
    ranking["order"]
        .as_array()
        .unwrap()
        .iter()
        .map(|step| json!([step["test"], step["gain"]]))
        .collect()
}

#[test]
fn repairs_are_ranked_by_gain_or_by_gain_for_the_cost() {
    let project = folder(&[
        (
            "costs",
            "\u{feff}# hours\r\nwide 1\r\n\r\napart,0.1\r\ngone 3\r\n",
        ),
        ("free", "\nwide 0"),
    ]);
    let root = project.path();
    firmcov(root, &["flaky", "rank"])
        .exits(2)
        .says("firmcov run");
    import(root);
    assert_eq!(
        order(root, &[]),
        json!([["wide", 6], ["apart", 3], ["overlapping", 1]])
    );
    assert_eq!(
        order(root, &["--by-time"]),
        json!([["overlapping", 5], ["apart", 3], ["wide", 2]])
    );
    assert_eq!(
        order(root, &["--costs=costs"]),
        json!([["apart", 3], ["overlapping", 5], ["wide", 2]])
    );
    firmcov(root, &["flaky", "rank", "--costs=costs"])
        .exits(0)
        .says("costs:5")
        .says("median: 1, such as overlapping");
    firmcov(root, &["flaky", "rank", "--costs=free"])
        .exits(2)
        .says("free:2");
    firmcov(root, &["flaky", "rank"])
        .exits(0)
        .says("greedy-flake")
        .says("0.667")
        .says("90.0%");
    firmcov(root, &["flaky", "rank", "--criterion=mcdc"])
        .exits(0)
        .says("No mcdc coverage rests on a flaky test");
    firmcov(root, &["flaky", "clear", "wide"]).exits(0);
    assert_eq!(order(root, &[]), json!([["apart", 3], ["overlapping", 1]]));
}

fn git(root: &Path, author: &str, year: u32, arguments: &[&str]) {
    let mut git = Command::new("git");
    git.current_dir(root)
        .env("GIT_AUTHOR_DATE", format!("{year}-01-01T00:00:00Z"));
    git.args([
        "-c",
        &format!("user.name={author}"),
        "-c",
        &format!("user.email={author}@example.com"),
    ]);
    finish(git.args(arguments)).exits(0);
}

#[test]
fn flakily_covered_code_is_explained_by_as_much_history_as_there_is() {
    let source = |value: &str| {
        (1..=12)
            .map(|line| format!("x{line} = {value}\n"))
            .collect::<String>()
    };
    let scratch = folder(&[
        ("whole/core/calm.py", &source("0")),
        ("whole/net/wild.py", &source("1")),
    ]);
    let root = &scratch.path().join("whole");
    import(root);
    firmcov(root, &["flaky", "explain"])
        .exits(0)
        .says("1 of 2 folders")
        .says("Authors, ownership, age and churn");

    git(root, "old", 2001, &["init", "-q"]);
    git(root, "old", 2001, &["add", "core", "net"]);
    git(root, "old", 2001, &["commit", "-qm", "Begin"]);
    write(root, &[("net/wild.py", &source("2"))]);
    git(root, "new", 2020, &["commit", "-qam", "Change"]);
    write(
        root,
        &[("core/calm.py", &source("0").replace("x5 = 0", "x5 = 7"))],
    );
    import(root);
    let answer = firmcov(root, &["flaky", "explain", "--json"])
        .exits(0)
        .json();
    assert_eq!(
        [&answer["robust"], &answer["flaky"], &answer["uncovered"]],
        [12, 10, 2]
    );
    assert_eq!(
        [
            &answer["last_authors"]["affected"],
            &answer["all_authors"]["affected"]
        ],
        [1, 2]
    );
    assert_eq!(
        answer["last_authors"]["shares"][0]["name"],
        "new <new@example.com>"
    );
    let deltas: Value = answer["comparisons"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| json!([it["measure"], it["delta"]]))
        .collect();
    let expected = json!([
        ["last-author-experience", 0.0],
        ["all-authors-experience", 0.0],
        ["age", -1.0],
        ["churn", 1.0]
    ]);
    assert_eq!(deltas, expected);
    firmcov(root, &["flaky", "explain"])
        .says("are newer, by a large margin")
        .says("history of 1 of 24 statements");

    git(
        scratch.path(),
        "new",
        2020,
        &["clone", "-q", "--depth=1", "--no-local", "whole", "shallow"],
    );
    let shallow = &scratch.path().join("shallow");
    import(shallow);
    let answer = firmcov(shallow, &["flaky", "explain", "--json"])
        .exits(0)
        .says("git fetch --unshallow")
        .json();
    assert_eq!(
        (
            &answer["comparisons"],
            &answer["dispersion"]["files"]["affected"]
        ),
        (&json!([]), &json!(1))
    );
}
