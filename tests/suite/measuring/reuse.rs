//! After each edit, `--reuse` gives the figures of a run of all tests, and runs only those it must.

use std::fs;
use std::path::Path;

use serde_json::Value;

use crate::support::{MANIFEST, POM, command, commit, finish, firmcov, folder, write};

fn edit(root: &Path, path: &str, old: &str, new: &str) {
    let text = fs::read_to_string(root.join(path)).unwrap();
    assert!(text.contains(old), "{old}");
    fs::write(root.join(path), text.replacen(old, new, 1)).unwrap();
}

fn run(root: &Path, flags: &[&str]) -> Value {
    let arguments = [&["run", "--json"], flags].concat();
    firmcov(root, &arguments).exits(0).json()
}

/// The last words of the ids of the tests that ran.
fn ran(report: &Value) -> String {
    let tests = report["tests"].as_array().unwrap().iter();
    let fresh = tests.filter(|test| test["reused"] == false);
    let ids = fresh.map(|test| test["id"].as_str().unwrap());
    Vec::from_iter(ids.filter_map(|id| id.rsplit([':', '#']).next())).join(" ")
}

/// The run of all tests has a store of its own.
#[track_caller]
fn reuse_runs(root: &Path, expected: &str) -> Value {
    let reusing = run(root, &["--reuse"]);
    let other_store = tempfile::tempdir().unwrap();
    let whole = run(root, &["--store", other_store.path().to_str().unwrap()]);
    for key in ["criteria", "cases", "files", "untried_cases"] {
        assert_eq!(reusing[key], whole[key], "{key}");
    }
    let count = |report: &Value| report["tests"].as_array().unwrap().len();
    assert_eq!(count(&reusing), count(&whole));
    assert_eq!(ran(&reusing), expected, "{}", reusing["reuse"]);
    reusing
}

const LIBRARY: &str = "
pub const MOST: u32 = 9;
pub fn small(x: u32) -> bool { if x < 3 { true } else { false } }
pub fn over(x: u32) -> u32 { if x > MOST { 1 } else { 0 } }
pub fn mode() -> u32 {
    // firmcov: ignore only set by hand
    if std::env::var(\"SAMPLE_MODE\").is_ok() { return 1; }
    0
}
#[test] fn a() { small(1); }
#[test] fn b() { over(7); }
#[test] fn c() { mode(); }
";

#[test]
fn a_crate_runs_only_the_tests_that_a_change_can_reach() {
    let project = folder(&[("Cargo.toml", MANIFEST), ("src/lib.rs", LIBRARY)]);
    let root = project.path();
    commit(root, "main");
    run(root, &[]);

    edit(root, "src/lib.rs", "if x < 3", "if x == 0 || x < 3");
    write(root, &[("CHANGELOG.md", "Zero is small.")]);
    let change = run(root, &["--reuse", "--diff", "main"]);
    assert_eq!(ran(&change), "a");
    assert_eq!(change["reuse"]["reasons"][0]["subject"], "src/lib.rs small");

    edit(root, "src/lib.rs", "= 9", "= 3");
    let last = reuse_runs(root, "b");

    let text = fs::read_to_string(root.join("src/lib.rs")).unwrap();
    let checkout = folder(&[("Cargo.toml", MANIFEST), ("src/lib.rs", &text)]);
    run(root, &["--reuse"]);
    let store = root.join(".firmcov");
    let flags = ["--reuse", "--store", store.to_str().unwrap()];
    let elsewhere = run(checkout.path(), &flags);
    assert_eq!(elsewhere["reuse"]["reused"], 3);
    for key in ["criteria", "findings", "ignored"] {
        assert_eq!(elsewhere[key], last[key], "{key}");
    }
    assert!(!checkout.path().join(".firmcov/sandboxes/original").exists());

    write(root, &[("flaky.txt", "c")]);
    assert_eq!(ran(&run(root, &["--reuse", "--flaky", "flaky.txt"])), "c");
    finish(
        command(root)
            .args(["run", "--reuse"])
            .env("SAMPLE_MODE", "1"),
    )
    .exits(0)
    .says("Reused the results of 0 of 3 tests, and ran 3:")
    .says("there is a change in the variable SAMPLE_MODE");
}

#[test]
fn a_run_with_nothing_changed_is_the_last_run() {
    let project = folder(&[("Cargo.toml", MANIFEST), ("src/lib.rs", LIBRARY)]);
    let root = project.path();
    let last_report = || firmcov(root, &["report", "--json"]).exits(0).json();
    let cold = run(root, &[]);

    for _ in 0..2 {
        let unchanged = run(root, &["--reuse"]);
        assert_eq!(unchanged["reuse"]["reused"], 3);
        assert_eq!(unchanged["files"], cold["files"]);
        let stored = last_report();
        for key in ["files", "findings", "tests", "reuse", "warnings"] {
            assert_eq!(stored[key], unchanged[key], "{key}");
        }
    }

    run(root, &[]);
    assert_eq!(last_report()["reuse"], Value::Null);
}

#[test]
fn a_shard_is_split_anew_by_other_times() {
    let project = folder(&[("Cargo.toml", MANIFEST), ("src/lib.rs", LIBRARY)]);
    let root = project.path();
    let mut report = run(root, &[]);
    let elsewhere = tempfile::tempdir().unwrap();
    let times = elsewhere.path().join("report.json");
    let flags = ["--reuse", "--shard", "0/2", "--shard-times"];
    let flags = [&flags[..], &[times.to_str().unwrap()]].concat();

    // The slowest test has the first shard to itself.
    for slowest in 0..2 {
        report["tests"][slowest]["seconds"] = (100 * (slowest + 1)).into();
        fs::write(&times, report.to_string()).unwrap();
        let shard = run(root, &flags);
        assert_eq!(shard["tests"].as_array().unwrap().len(), 1);
        assert_eq!(shard["tests"][0]["id"], report["tests"][slowest]["id"]);
    }
}

const WORK: &str = "package p;
class Work {
  private static Integer cache;
  static int cached() { if (cache == null) cache = compute(); return cache; }
  static int compute() { return 1; }
  static int sign() { if (cached() > 0) return 1; return -1; }
  static int other(int x) { return x + Table.SIZE; }
}
class Table {
  static final int SIZE = measure();
  static int measure() { return 4; }
}";

const WORK_TEST: &str = "package p;
import org.junit.jupiter.api.Test;
class WorkTest {
  @Test void a() { Work.cached(); }
  @Test void b() { Work.sign(); }
  @Test void c() { Work.other(1); }
}";

#[test]
fn java_tests_that_share_a_cache_or_an_initialiser_run_together() {
    let work = "src/main/java/p/Work.java";
    let project = folder(&[
        ("pom.xml", POM),
        (work, WORK),
        ("src/test/java/p/WorkTest.java", WORK_TEST),
    ]);
    let root = project.path();
    run(root, &[]);

    edit(root, work, "x + Table.SIZE", "x - Table.SIZE");
    reuse_runs(root, "c");
    // Only the first to ask has run `compute`.
    edit(root, work, "return 1; }", "return -1; }");
    reuse_runs(root, "a b");
    // Whether another test needs the initialiser shows only when all run.
    edit(root, work, "x - Table.SIZE", "x");
    reuse_runs(root, "a b c");
}
