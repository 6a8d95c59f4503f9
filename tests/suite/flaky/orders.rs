//! `flaky orders` on real projects, over several calls and a repair.

use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

use crate::support::{MANIFEST, POM, finish, firmcov, folder, write};

fn search(root: &Path, rounds: &str, exit: i32) -> Value {
    firmcov(root, &["flaky", "orders", "--json", "--rounds", rounds])
        .exits(exit)
        .json()
}

fn finding<'a>(answer: &'a Value, test: &str) -> &'a Value {
    let findings = answer["findings"].as_array().unwrap();
    findings
        .iter()
        .find(|finding| finding["test"] == test)
        .unwrap_or_else(|| panic!("no {test} in {answer:#}"))
}

const LIBRARY: &str = "use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
static STRICT: AtomicBool = AtomicBool::new(false);
static READY: AtomicBool = AtomicBool::new(false);
pub fn be_strict(on: bool) { STRICT.store(on, SeqCst) }
pub fn is_strict() -> bool { STRICT.load(SeqCst) }
pub fn prepare() { READY.store(true, SeqCst) }
pub fn is_ready() -> bool { READY.load(SeqCst) }
";

const SUITE: &str = r#"use sample::*;
#[test] fn lenient() { assert!(!is_strict()) }
#[test] fn strict() { be_strict(true) }
#[test] fn prepares() { prepare() }
#[test] fn uses() { assert!(is_ready()) }
#[test] fn dice() {
    let tally = std::fs::read_to_string("TALLY").unwrap_or_default() + "x";
    std::fs::write("TALLY", &tally).unwrap();
    assert!(tally.len() % 3 != 2);
}
"#;

#[test]
fn rust_s_dependent_tests_are_found_reproduced_counted_as_flaky_and_dropped_once_fixed() {
    let elsewhere = folder(&[]);
    let suite = SUITE.replace("TALLY", elsewhere.path().join("tally").to_str().unwrap());
    let project = folder(&[
        ("Cargo.toml", MANIFEST),
        ("src/lib.rs", LIBRARY),
        ("tests/suite.rs", &suite),
    ]);
    let root = project.path();
    let first = search(root, "3", 1);
    let victim = finding(&first, "sample::suite::lenient");
    let brittle = finding(&first, "sample::suite::uses");
    assert_eq!(
        [&victim["kind"], &victim["culprits"]],
        [&json!("victim"), &json!(["sample::suite::strict"])]
    );
    assert_eq!(
        [&brittle["kind"], &brittle["culprits"]],
        [&json!("brittle"), &json!(["sample::suite::prepares"])]
    );
    assert_eq!(
        (first["findings"].as_array().unwrap().len(), &first["flaky"]),
        (2, &json!(["sample::suite::dice"]))
    );
    let command = victim["command"].as_str().unwrap();
    finish(Command::new("sh").args(["-c", command]).current_dir(root))
        .exits(101)
        .says("test lenient ... FAILED");

    let run = firmcov(
        root,
        &["run", "--rule=flatten-and", "--allow-failures", "--json"],
    )
    .exits(0)
    .json();
    let tests = run["tests"].as_array().unwrap().iter();
    let flaky: Vec<&Value> = tests
        .filter(|test| test["flaky"] == true)
        .map(|test| &test["id"])
        .collect();
    assert_eq!(
        flaky,
        [
            "sample::suite::dice",
            "sample::suite::lenient",
            "sample::suite::uses"
        ]
    );

    let repaired = suite.replace("be_strict(true)", "be_strict(true); be_strict(false)")
        + "#[test] fn newcomer() {}\n";
    write(root, &[("tests/suite.rs", &repaired)]);
    let second = search(root, "1", 1);
    assert_eq!(
        (&second["fixed"][0]["test"], &second["rounds_so_far"]),
        (&victim["test"], &json!(4))
    );
    assert_eq!(second["orders"][0][0], "sample::suite::newcomer");
    assert_eq!(second["waiting"], json!(["sample::suite::newcomer"]));
    assert!(
        !firmcov(root, &["flaky", "list"])
            .exits(0)
            .stdout
            .contains("lenient")
    );
}

#[test]
fn java_s_victim_in_another_class_is_found_and_replayed() {
    let test = |name: &str, methods: &str| {
        format!("package a; import org.junit.jupiter.api.*; class {name} {{ {methods} }}")
    };
    let mode = "package a;\nclass Mode {\n  private static int level;\n  static void set(int to) {\n    level = to;\n  }\n  \
                static int get() {\n    return level;\n  }\n}\n";
    let reader = test(
        "AReadTest",
        "@Test void plain() {} @Test void reads() { Assertions.assertEquals(0, Mode.get()); }",
    );
    let writer = test(
        "BWriteTest",
        "@Test void raises() { Mode.set(1); } @Nested class Then { @Test void idles() {} }",
    );
    let project = folder(&[
        ("pom.xml", POM),
        ("src/main/java/a/Mode.java", mode),
        ("src/test/java/a/AReadTest.java", &reader),
        ("src/test/java/a/BWriteTest.java", &writer),
    ]);
    let root = project.path();
    let answer = search(root, "2", 1);
    let victim = "sample:a.AReadTest#reads";
    let culprit = "sample:a.BWriteTest#raises";
    assert_eq!(finding(&answer, victim)["culprits"], json!([culprit]));
    assert_eq!(
        answer["pairs"]["on_statics"],
        json!({"tried": 3, "total": 3})
    );
    assert_eq!(
        answer["warnings"],
        json!([]),
        "each order ran as it was asked for"
    );
    let reproduce = finding(&answer, victim)["command"].as_str().unwrap();
    assert!(reproduce.starts_with("mvn "), "{reproduce}");
    finish(Command::new("sh").args(["-c", reproduce]).current_dir(root))
        .exits(1)
        .says("expected: <0> but was: <1>");
    firmcov(
        root,
        &["flaky", "orders", "--replay", culprit, "--replay", victim],
    )
    .exits(1)
    .says("expected: <0> but was: <1>");
}
