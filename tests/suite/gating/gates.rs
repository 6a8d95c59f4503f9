//! firmcov as a step of CI: gates, changed lines and shards.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::{MANIFEST, commit, firmcov, folder, write};

const LIBRARY: &str = "pub fn retry(tries: u32) -> u8 {
    if tries >= 3 { 0 } else { 1 }
}

pub fn both(a: bool, b: bool, n: &mut u8) {
    if a
        && b
    {
        *n += 1;
    }
}

pub fn rest(a: bool, mut done: bool) -> u8 {
    let mut n = 0;
    if a { done = true; }
    if done { n += 1; }
    n
}
";
const TESTS: &str = "
#[test] fn early() { assert_eq!(sample::retry(0), 1); }
#[test] fn late() { assert_eq!(sample::retry(9), 0); }
#[test] fn yes() { sample::both(true, true, &mut 0); }
#[test] fn no() { sample::both(false, true, &mut 0); }
#[test] fn rest() { assert_eq!(sample::rest(true, false) + sample::rest(false, false), 1); }
";

#[test]
fn shards_add_up_and_a_diff_narrows_the_gate() {
    let repository = folder(&[]);
    let root = &repository.path().join("sub");
    let gates = "[gates]\nmin-firm = { decision = 90 }\n";
    write(
        root,
        &[
            ("Cargo.toml", MANIFEST),
            ("src/lib.rs", LIBRARY),
            ("tests/suite.rs", TESTS),
            ("firmcov.toml", gates),
        ],
    );
    commit(repository.path(), "base");

    let whole = firmcov(root, &["run", "--json"])
        .exits(1)
        .says("Gate fails by 10.0 points")
        .says("src/lib.rs:16: make `done` true after `a` was false");
    // It can't be false after the branch that sets it.
    assert!(!whole.stdout.contains("`done` false after"));
    let shards = ["0", "1", "2"].map(|index| repository.path().join(index).display().to_string());
    for (index, out) in shards.iter().enumerate() {
        firmcov(root, &["run", &format!("--shard={index}/3"), "--out", out])
            .exits(0)
            .says(&format!("Shard {index}/3"));
    }
    let merge = |arguments: &[&str]| firmcov(repository.path(), &[&["merge"], arguments].concat());
    let merged = merge(&["2", "0", "1", "--json"]).exits(1).json();
    for field in ["criteria", "files", "rules", "cases", "findings", "gates"] {
        assert_eq!(merged[field], whole.json()[field], "{field}");
    }
    merge(&["0", "1", "2", "--min-firm=decision=80"])
        .exits(0)
        .says("Gate holds");
    merge(&["0", "1", "2", "--min=desicion=80"])
        .exits(2)
        .says("the nearest is `decision`");
    merge(&["0", "2"]).exits(2).says("missing: 1/3");
    merge(&["0", "1", "1", "2"]).exits(2).says("given twice");
    merge(&["0", "1", "sub"])
        .exits(2)
        .says("sub has no shard.firmcov");

    firmcov(root, &["run", "--diff=base"])
        .exits(0)
        .says("Nothing to measure");
    write(
        root,
        &[("src/lib.rs", &LIBRARY.replace("&& b", "&& b // changed"))],
    );
    let changed = firmcov(root, &["run", "--diff=base", "--json"])
        .exits(1)
        .json();
    let totals: Vec<&Value> = ["statement", "decision", "condition"]
        .map(|it| &changed["criteria"][it]["total"])
        .into();
    assert_eq!(
        (
            json!(totals[1..]),
            changed["findings"].as_array().unwrap().len()
        ),
        (json!([2, 4]), 1)
    );

    firmcov(root, &["run", "--shard=1/3", "--out", &shards[1]]).exits(0);
    merge(&["0", "1", "2"]).exits(2).says("different sources");
}

#[test]
fn a_comment_on_the_line_of_any_finding_removes_it() {
    let project = folder(&[
        ("Cargo.toml", MANIFEST),
        ("src/lib.rs", LIBRARY),
        ("tests/suite.rs", TESTS),
    ]);
    let run = || firmcov(project.path(), &["run", "--json"]).exits(0).json();
    let findings = run()["findings"].as_array().unwrap().clone();
    assert_eq!(findings.len(), 2);
    let mut lines: Vec<String> = LIBRARY.lines().map(Into::into).collect();
    for finding in findings {
        lines[finding["line"].as_u64().unwrap() as usize - 1] +=
            " // firmcov: ignore it can't happen";
    }
    lines.insert(1, "let _ = tries; // firmcov: ignore".into());
    lines.insert(
        0,
        "pub struct Plain; // firmcov: ignore nothing is here".into(),
    );
    write(project.path(), &[("src/lib.rs", &lines.join("\n"))]);
    let report = run();
    assert_eq!(
        (&report["findings"], &report["stale_ignores"]),
        (&json!([]), &json!([{"path": "src/lib.rs", "line": 1}]))
    );
    assert!(
        report["warnings"][0]
            .as_str()
            .unwrap()
            .starts_with("src/lib.rs:3: this comment has no reason")
    );
}

#[test]
fn evidence_follows_a_test_to_another_shard_and_into_the_merged_store() {
    let elsewhere = folder(&[]);
    let mark = elsewhere.path().join("mark");
    let once = format!(
        "#[test] fn once() {{ sample::retry(3); assert!(std::fs::File::create_new({mark:?}).is_err()); }}"
    );
    let project = folder(&[
        ("Cargo.toml", MANIFEST),
        ("src/lib.rs", LIBRARY),
        ("tests/suite.rs", &(once + TESTS)),
    ]);
    let root = project.path();
    let flaky_when_known_to = |knowing: &str| {
        for index in ["0", "1"] {
            let store = if index == knowing {
                "--store=knows"
            } else {
                "--store=blank"
            };
            firmcov(
                root,
                &["run", &format!("--shard={index}/2"), "--out", index, store],
            )
            .exits(0);
        }
        firmcov(root, &["merge", "0", "1", "--store=merged"]).exits(0);
        firmcov(root, &["flaky", "list", "--store=merged", "--json"])
            .exits(0)
            .json()["tests"][0]["id"]
            .clone()
    };
    firmcov(root, &["run", "--store=knows"])
        .exits(0)
        .says("1 flaky test");
    assert_eq!(
        ["0", "1"].map(flaky_when_known_to),
        ["sample::suite::once"; 2]
    );
    assert_eq!(flaky_when_known_to("neither"), Value::Null);
}

#[test]
fn shards_are_balanced_by_given_times_and_merge_only_if_all_had_the_same() {
    let tests = "#[test] fn a() { sample::retry(0); }
        #[test] fn b() {} #[test] fn c() {} #[test] fn d() {}";
    let timed = [("a", 9), ("b", 1), ("c", 1), ("d", 1)]
        .map(|(name, seconds)| json!({"id": format!("sample::suite::{name}"), "seconds": seconds}));
    let project = folder(&[
        ("Cargo.toml", MANIFEST),
        ("src/lib.rs", LIBRARY),
        ("tests/suite.rs", tests),
        ("known/report.json", &json!({"tests": timed}).to_string()),
        ("empty.json", r#"{"tests": []}"#),
    ]);
    let root = project.path();
    let run = |flags: &[&str]| firmcov(root, &[&["run", "--json"], flags].concat());
    let count = |report: Value| report["tests"].as_array().unwrap().len();

    let first = run(&["--shard=0/2", "--shard-times=known", "--out=.firmcov/0"]);
    let second = run(&["--shard=1/2", "--shard-times=known", "--out=.firmcov/1"]);
    assert_eq!([first, second].map(|it| count(it.exits(0).json())), [1, 3]);
    let merge = ["merge", "--json", ".firmcov/0", ".firmcov/1"];
    assert_eq!(count(firmcov(root, &merge).exits(0).json()), 4);

    run(&["--shard=1/2", "--out=.firmcov/1"]).exits(0);
    firmcov(root, &merge)
        .exits(2)
        .says("the same --shard-times");
    for (file, flaw) in [
        ("empty.json", "no test with a time"),
        ("gone", "is missing"),
    ] {
        run(&["--shard=0/2", "--shard-times", file])
            .exits(2)
            .says(flaw);
    }
}

#[test]
fn a_shard_of_the_second_format_keeps_its_cases() {
    let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats/shard-2");
    let report = firmcov(&sample, &["merge", ".", "--json"]).exits(0).json();
    let finding = &report["findings"][0];
    assert_eq!(finding["id"], "07491a0ee44a6493");
    assert_eq!(finding["kind"], "operand");
    assert_eq!(
        finding["message"],
        "`late && big` is never false because of `big`"
    );
}

#[test]
fn a_shard_with_lists_in_parts_keeps_its_cases_and_tests() {
    let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats/shard-2-in-parts");
    let report = firmcov(&sample, &["merge", ".", "--json"]).exits(0).json();
    let finding = &report["findings"][0];
    assert_eq!(finding["id"], "9347f15abb055730");
    assert_eq!(finding["nearest_test"], "sample::sample::pays");
    assert_eq!(report["tests"][0]["id"], "sample::sample::is_on_time");
}

#[test]
fn a_shard_of_the_first_format_is_read_and_a_cut_one_refused() {
    let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats/shard-1");
    let report = firmcov(&sample, &["merge", ".", "--json"]).exits(0).json();
    assert_eq!(report["criteria"]["decision"]["firm"], 0.75);

    let (cut, whole) = (folder(&[]), fs::read(sample.join("shard.firmcov")).unwrap());
    fs::write(cut.path().join("shard.firmcov"), &whole[..whole.len() / 2]).unwrap();
    firmcov(cut.path(), &["merge", "."])
        .exits(2)
        .says("shard.firmcov is damaged or cut short");
}
