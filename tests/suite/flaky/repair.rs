//! `flaky rank` and `flaky explain`, on imported coverage.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::gating::browser::{Browser, ENTER};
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
    import_with(root, "net/wild.py");
}

fn import_with(root: &Path, wild: &str) {
    let record = |test: &str, file: &str, hit: std::ops::RangeInclusive<u32>| {
        let lines: String = (1..=12)
            .map(|line| format!("DA:{line},{}\n", u8::from(hit.contains(&line))))
            .collect();
        format!("TN:{test}\nSF:{file}\n{lines}end_of_record\n")
    };
    let records = [
        record("steady", "core/calm.py", 1..=12),
        record("wide", wild, 1..=6),
        record("overlapping", wild, 3..=7),
        record("apart", wild, 8..=10),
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
    assert_eq!(
        answer["comparisons"][3]["histogram"],
        json!([
            {"from": 1, "to": 1, "flaky": 0, "robust": 11},
            {"from": 2, "to": 2, "flaky": 10, "robust": 0}
        ])
    );
    assert_eq!(
        answer["flaky_lines"],
        json!({"net/wild.py": [{"line": 1, "last_line": 10}]})
    );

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

#[test]
fn the_page_draws_modules_age_and_churn_and_replaces_only_itself() {
    let hostile = "net/<!--<script>.py";
    let source: String = (1..=12).map(|line| format!("x{line} = 0\n")).collect();
    let project = folder(&[("core/calm.py", &source), (hostile, &source)]);
    let root = project.path();
    git(root, "old", 2001, &["init", "-q"]);
    git(root, "old", 2001, &["add", "."]);
    git(root, "old", 2001, &["commit", "-qm", "Begin"]);
    write(root, &[(hostile, &source.replace("= 0", "= 1"))]);
    git(root, "new", 2020, &["commit", "-qam", "Change"]);
    import_with(root, hostile);

    firmcov(root, &["flaky", "explain", "--html=core/calm.py"])
        .exits(2)
        .says("core/calm.py is no page");
    for _ in 0..2 {
        firmcov(root, &["flaky", "explain", "--html=out/why.html"]).exits(0);
    }

    let browser = Browser::open(&root.join("out/why.html"));
    let all = |selector: &str, value: &str| {
        browser.eval(&format!(
            "[...document.querySelectorAll('{selector}')].map(it => {value})"
        ))
    };
    assert_eq!(
        all(".file", "[it.title, it.className]"),
        json!([
            [
                format!("{hostile}: 10 of 12 statements flakily covered"),
                "file shade-4"
            ],
            [
                "core/calm.py: 0 of 12 statements flakily covered",
                "file shade-0"
            ],
        ])
    );
    let areas = all(".folder.top", "it.offsetWidth * it.offsetHeight");
    assert!(areas[0] == areas[1] && areas[0].as_u64() > Some(100_000));
    assert_eq!(
        all("[aria-label=Churn] rect", "it.textContent"),
        json!(["1: 12 robust (100.0%)", "2: 10 flaky (100.0%)"])
    );
    let ages = all("[aria-label=Age] rect", "it.getAttribute('class')");
    assert_eq!(ages, json!(["side-flaky", "side-robust"]));

    browser.eval("document.querySelector('.modules button').focus()");
    browser.press(ENTER);
    assert_eq!(all(".file", "it.className"), json!(["file shade-4"]));
    assert_eq!(
        all(".hot-spots td", "it.textContent"),
        json!(["<!--<script>.py", "10", "12", "1-10"])
    );
    assert_eq!(browser.complaints(), json!([]));
}
