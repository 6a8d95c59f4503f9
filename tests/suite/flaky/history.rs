//! `history import`, `flaky list` and `flaky clear`, and the store under them.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};

use serde_json::Value;

use crate::support::{command, firmcov, folder, write};

const PASSES: &str = r#"<testsuite><testcase classname="a.T" name="t"/><testcase classname="a.T" name="p(int)[1]"/>
    <testcase classname="a.T" name="p(int)[2]"><failure/></testcase></testsuite>"#;
const FAILS: &str = r#"<testsuite><testcase classname="a.T" name="t"><failure/></testcase>
    <testcase classname="a.T" name="p(int)[1]"/><testcase classname="a.T" name="p(int)[2]"><failure/></testcase></testsuite>"#;

fn import(root: &Path, arguments: &[&str]) -> Value {
    firmcov(
        root,
        &[&["history", "import", "--json"], arguments].concat(),
    )
    .exits(0)
    .json()
}

fn flaky(root: &Path) -> Vec<String> {
    let list = firmcov(root, &["flaky", "list", "--json"]).exits(0).json();
    list["tests"]
        .as_array()
        .unwrap()
        .iter()
        .map(|test| test["id"].as_str().unwrap().to_owned())
        .collect()
}

#[test]
fn a_test_is_flaky_if_one_invocation_passed_and_failed_on_one_commit() {
    let project = folder(&[("passes.xml", PASSES), ("fails.xml", FAILS)]);
    let root = project.path();
    import(root, &["passes.xml", "--commit=one"]);
    import(root, &["fails.xml", "--commit=two"]);
    assert!(flaky(root).is_empty());
    import(root, &["passes.xml", "--commit=two"]);
    assert_eq!(flaky(root), ["a.T#t"]);
    firmcov(root, &["flaky", "list"]).says("both passed and failed on commit two");
    firmcov(root, &["flaky", "list", "--lapse-days=0"])
        .exits(2)
        .says("--lapse-days");
    assert_eq!(
        fs::read_to_string(root.join(".firmcov/.gitignore")).unwrap(),
        "*\n"
    );
}

#[test]
fn a_retry_is_evidence_but_a_repeated_name_is_not() {
    let report = r#"<testsuite><testcase classname="A" name="p"/><testcase classname="A" name="p"><failure/></testcase>
        <testcase classname="A" name="q"><failure/></testcase><testcase classname="A" name="q"/>
        <testcase classname="A" name="r"><failure/></testcase><testcase classname="A" name="r"><flakyError/></testcase>
        <testcase classname="A" name="steady"><failure/><rerunFailure/></testcase>
        <testcase classname="A" name="retried"><flakyError/></testcase></testsuite>"#;
    let project = folder(&[
        ("ci/TEST-A.xml", report),
        ("ci/A.txt", ""),
        ("ci/folder.xml/A.txt", ""),
        ("ci/failsafe-summary.xml", "<failsafe-summary/>"),
    ]);
    assert_eq!(import(project.path(), &["ci"])["other_files"], 1);
    assert_eq!(flaky(project.path()), ["A#retried"]);
}

#[test]
fn a_cleared_test_stays_cleared_until_it_fails_anew() {
    let again = FAILS.replace("<testsuite>", "<testsuite time='2'>");
    let project = folder(&[
        ("ci/1/a.xml", PASSES),
        ("ci/2/a.xml", FAILS),
        ("again.xml", &again),
    ]);
    let root = project.path();
    assert_eq!(import(root, &["ci", "--commit=one"])["jobs"], 2);
    firmcov(root, &["flaky", "clear", "a.T#u"])
        .exits(2)
        .says("the nearest is `a.T#");
    firmcov(root, &["flaky", "clear", "a.T#t"]).exits(0);
    assert_eq!(import(root, &["ci", "--commit=one"])["known_files"], 2);
    assert_eq!(import(root, &["ci"])["known_files"], 2);
    import(root, &["again.xml", "--commit=one"]);
    assert!(flaky(root).is_empty());
    import(root, &["again.xml", "ci/1", "--commit=two"]);
    assert_eq!(flaky(root), ["a.T#t"]);
}

#[test]
fn the_commit_is_head_unless_the_work_tree_is_changed() {
    let project = folder(&[("passes.xml", PASSES), ("fails.xml", FAILS), ("source", "")]);
    let root = project.path();
    for arguments in [
        "init -q",
        "add source",
        "-c user.name=x -c user.email=x@example.org commit -qm x",
    ] {
        assert!(
            Command::new("git")
                .current_dir(root)
                .args(arguments.split(' '))
                .status()
                .unwrap()
                .success()
        );
    }
    let head = import(root, &["passes.xml"])["commit"]
        .as_str()
        .unwrap()
        .to_owned();
    write(root, &[("source", "changed")]);
    assert_eq!(import(root, &["fails.xml"])["commit"], Value::Null);
    assert!(flaky(root).is_empty());
    import(root, &["fails.xml", "--commit", &head[..8]]);
    assert_eq!(flaky(root), ["a.T#t"]);
}

#[test]
fn one_bad_file_leaves_the_store_as_it_was() {
    let project = folder(&[
        ("passes.xml", PASSES),
        ("ci/a.xml", FAILS),
        ("ci/b.xml", &FAILS[..90]),
    ]);
    let root = project.path();
    import(root, &["passes.xml", "--commit=one"]);
    let before = fs::read(root.join(".firmcov/history.sqlite")).unwrap();
    firmcov(root, &["history", "import", "ci", "--commit=one"])
        .exits(2)
        .says("b.xml");
    assert!(fs::read(root.join(".firmcov/history.sqlite")).unwrap() == before);
}

#[test]
fn a_kill_in_the_middle_of_an_import_loses_nothing_and_adds_nothing() {
    let project = folder(&[("passes.xml", PASSES)]);
    let root = project.path();
    import(root, &["passes.xml", "--commit=one"]);
    (0..40).for_each(|job| {
        write(
            root,
            &[(&format!("ci/{job}.xml"), &format!("<!-- {job} -->{FAILS}"))],
        )
    });
    // The import stalls at the pipe, with the first files already in its transaction.
    assert!(
        Command::new("mkfifo")
            .arg(root.join("pipe.xml"))
            .status()
            .unwrap()
            .success()
    );
    let mut child = command(root)
        .args(["history", "import", "ci", "pipe.xml", "--commit=one"])
        .spawn()
        .unwrap();
    let _held_open = fs::OpenOptions::new()
        .write(true)
        .open(root.join("pipe.xml"))
        .unwrap();
    assert!(root.join(".firmcov/history.sqlite-journal").exists());
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(flaky(root).is_empty());
    let answer = import(root, &["ci", "passes.xml", "--commit=one"]);
    assert_eq!(
        (&answer["files"], &answer["known_files"]),
        (&40.into(), &1.into())
    );
}

#[test]
fn imports_at_the_same_time_all_arrive() {
    let project = folder(&[("passes.xml", PASSES), ("fails.xml", FAILS)]);
    let start = |commit: u32| {
        let arguments = [
            "history",
            "import",
            "passes.xml",
            "fails.xml",
            "--commit",
            &commit.to_string(),
        ];
        command(project.path())
            .args(arguments)
            .stdout(Stdio::null())
            .spawn()
            .unwrap()
    };
    for mut child in (0..6).map(start).collect::<Vec<_>>() {
        assert!(child.wait().unwrap().success());
    }
    let answer = firmcov(project.path(), &["triage", "--job=passes.xml", "--json"]).json();
    assert_eq!(
        answer["baseline"]["jobs"], 6,
        "the job's own file is left out of its baseline"
    );
}

#[test]
fn a_newer_or_damaged_store_is_refused_and_left_alone() {
    let project = folder(&[("passes.xml", PASSES), ("cache/mine.txt", "")]);
    let root = project.path();
    import(root, &["passes.xml", "--store=cache"]);
    assert!(!root.join(".firmcov").exists() && !root.join("cache/.gitignore").exists());
    let file = root.join("cache/history.sqlite");
    rusqlite::Connection::open(&file)
        .unwrap()
        .pragma_update(None, "user_version", 99)
        .unwrap();
    firmcov(root, &["flaky", "list", "--store=cache"])
        .exits(2)
        .says("version 99")
        .says("upgrade firmcov");
    fs::write(&file, "not a database").unwrap();
    firmcov(root, &["history", "import", "passes.xml", "--store=cache"])
        .exits(2)
        .says("history.sqlite");
    assert_eq!(fs::read_to_string(&file).unwrap(), "not a database");
}

const SOURCE: &str =
    "import os\ndef f(x):\n    if x:\n        return 1\n    return 2\ndef g():\n    return 3\n";
const CONTEXTS: &str = r#"{"meta": {}, "files": {"app/m.py": {
    "executed_lines": [1, 2, 3, 4, 5, 6, 7], "missing_lines": [],
    "contexts": {"1": [""], "2": [""], "6": [""], "3": ["t/test_m.py::test_a|run", "t/test_m.py::TestB::test_b[0]|run"],
        "4": ["t/test_m.py::test_a|run"], "5": ["t/test_m.py::TestB::test_b[1]|setup"], "7": ["t/test_m.py::test_c|run"]}}}}"#;

#[test]
fn python_s_coverage_meets_its_history() {
    let passes = r#"<testsuite><testcase classname="t.test_m" name="test_a"/><testcase classname="t.other" name="test_z"/>
        <testcase classname="t.test_m.TestB" name="test_b[1]"/>
        <testcase classname="t.test_m" name="test_c"><failure message="no"/></testcase></testsuite>"#;
    let fails = passes.replace(
        r#"[1]"/>"#,
        r#"[1]"><failure message="timed out"/></testcase>"#,
    );
    let project = folder(&[
        ("app/m.py", SOURCE),
        ("coverage.json", CONTEXTS),
        ("1.xml", passes),
        ("2.xml", &fails),
    ]);
    let root = project.path();
    let report = &import(root, &["coverage.json", "1.xml", "--commit=one"])["report"];
    assert_eq!(
        report["criteria"]["statement"]["covered"], 6,
        "a test that never passes covers nothing"
    );
    assert_eq!(
        report["criteria"]["statement"]["fragility"]["worst"],
        Value::Null
    );
    for (gate, missing) in [
        ("--max-fragility=statement=0", "fragility"),
        ("--min=decision=90", "decision coverage"),
    ] {
        firmcov(root, &["history", "import", "coverage.json", gate])
            .exits(2)
            .says(&format!("a gate needs {missing}"));
    }
    assert_eq!(import(root, &["2.xml", "--commit=one"])["unmatched"], 1);
    assert_eq!(flaky(root), ["t/test_m.py::TestB::test_b"]);
    let gated = [
        "history",
        "import",
        "coverage.json",
        "1.xml",
        "--min-firm=statement=80",
        "--out=out",
        "--json",
    ];
    let reliability =
        &firmcov(root, &gated).exits(1).json()["report"]["criteria"]["statement"]["reliability"];
    assert_eq!(
        [
            &reliability["robust"],
            &reliability["flaky"],
            &reliability["uncovered"]
        ],
        [5, 1, 1]
    );
    let page = fs::read_to_string(root.join("out/report.html")).unwrap();
    assert!(page.contains(r#""discovery":[[4,1],[8,2]]"#) && page.contains("return 3"));
    firmcov(root, &["flaky", "clear", "t/test_m.py::TestB::test_b"]).exits(0);
    assert!(flaky(root).is_empty());
    firmcov(root, &["history", "import", "1.xml", "--min=statement=1"])
        .exits(2)
        .says("no coverage to judge");
}

#[test]
fn lcov_gives_branches_for_each_test_and_draws_in_no_file_from_outside() {
    let lcov = "TN:one\nSF:../secret.c\nDA:1,1\nBRDA:1,0,0,1\nBRDA:1,0,1,0\nend_of_record\n\
                TN:two\nSF:../secret.c\nDA:1,1\nBRDA:1,0,1,1\nend_of_record\n";
    let junit =
        "<testsuite><testcase classname='a.T' name='two'><flakyFailure/></testcase></testsuite>";
    let unnamed = "SF:a.c\nDA:1,1\nend_of_record\n";
    let outer = folder(&[
        ("secret.c", "hunter2"),
        ("p/lcov.info", lcov),
        ("p/a.xml", junit),
        ("p/unnamed.info", unnamed),
    ]);
    let root = &outer.path().join("p");
    let decision =
        &import(root, &["lcov.info", "a.xml", "--out=out"])["report"]["criteria"]["decision"];
    assert_eq!(
        (&decision["covered"], &decision["firm"]),
        (&2.into(), &0.5.into())
    );
    assert!(
        !fs::read_to_string(root.join("out/report.html"))
            .unwrap()
            .contains("hunter2")
    );
    firmcov(root, &["history", "import", "unnamed.info"])
        .exits(2)
        .says("unnamed.info doesn't say which test");
}

/// The sample holds a run, a search for orders and an import, of a project with two tests.
#[test]
fn a_store_of_version_1_still_opens() {
    let project = folder(&[]);
    fs::write(
        project.path().join("history.sqlite"),
        include_bytes!("../../formats/store-1.sqlite"),
    )
    .unwrap();
    let ask = |command: &str| {
        firmcov(
            project.path(),
            &[
                "flaky",
                command,
                "--store=.",
                "--lapse-days=100000",
                "--json",
            ],
        )
    };
    ask("list")
        .exits(0)
        .says("fails after sample::suite::strict")
        .says("on commit one");
    let first = &ask("rank").exits(0).json()["order"][0];
    assert_eq!(
        (&first["test"], &first["gain"]),
        (&"sample::suite::lenient".into(), &2.into())
    );
}

/// The sample holds a run of two tests, one of which was listed as flaky.
#[test]
fn a_store_of_version_2_still_opens() {
    let store = folder(&[]);
    let sample = include_bytes!("../../formats/store-2.sqlite");
    fs::write(store.path().join("history.sqlite"), sample).unwrap();
    let rank = [
        "flaky",
        "rank",
        "--store=.",
        "--lapse-days=100000",
        "--json",
    ];
    let ranking = firmcov(store.path(), &rank).exits(0).json();
    assert_eq!(ranking["order"][0]["test"], "ex::ex::early");
    assert_eq!(ranking["order"][0]["gain"], 1);
}

#[test]
fn the_store_writes_through_no_link_to_an_empty_or_missing_file() {
    let report = r#"<testsuite><testcase name="t"/></testsuite>"#;
    let scratch = folder(&[("job.xml", report), ("empty.rs", "")]);
    let root = scratch.path();
    fs::create_dir(root.join(".firmcov")).unwrap();
    std::os::unix::fs::symlink("../empty.rs", root.join(".firmcov/history.sqlite")).unwrap();
    std::os::unix::fs::symlink("../missing.rs", root.join(".firmcov/.gitignore")).unwrap();

    firmcov(root, &["history", "import", "job.xml"]).exits(2);

    assert_eq!(fs::read(root.join("empty.rs")).unwrap(), b"");
    assert!(!root.join("missing.rs").exists());
}
