//! What `firmcov: ignore` sets aside, and what the reports say of it.

use std::fs;

use serde_json::{Value, json};

use crate::support::{MANIFEST, POM, commit, firmcov, folder, write};

/// The tests try all that no comment sets aside.
const RUST: &str = r#"pub fn parity(n: u32) -> u8 {
    match n % 2 {
        0 => 0,
        1 => 1,
        // firmcov: ignore n % 2 is 0 or 1
        _ => unreachable!(),
    }
}

// firmcov: ignore only for debugging
#[inline]
pub fn dump(a: bool, b: bool) {
    if a && b {
        println!("both");
    }
}

pub fn checked(n: u32, text: &str) -> Option<u32> {
    // firmcov: ignore callers check this
    if n >= 100 || text.is_empty() {
        return None;
    }
    let digit = text
        .parse::<u32>()
        .ok()?; // firmcov: ignore it is a digit
    Some(n + digit)
}

pub fn both(a: bool, b: bool) -> u8 {
    // firmcov: ignore b is never false
    if a && b {
        1
    } else {
        2
    }
}

pub fn flagged(a: bool, b: bool) -> u8 {
    let either = a || b; // firmcov: ignore b is never true
    if either { 1 } else { 2 }
}

pub fn kept(a: bool, b: bool) -> u8 {
    // firmcov: ignore flatten-and: a test fails
    if a && b { 1 } else { 2 }
}

#[cfg(windows)]
// firmcov: ignore for another build
pub fn elsewhere() -> u8 { 1 }

// firmcov: ignore nothing is here
pub struct Plain;
"#;
const RUST_TESTS: &str = r#"use sample::*;
#[test] fn all() {
    assert_eq!(parity(2) + parity(3), 1);
    assert_eq!(checked(1, "2"), Some(3));
    assert_eq!(both(true, true) + both(false, true), 3);
    assert_eq!(flagged(true, false) + flagged(false, false), 3);
    assert_eq!(kept(true, true) + kept(true, false) + kept(false, true), 5);
}"#;

const ALL_GATES: &str = "[gates]
min-cases = 100
min-firm = { statement = 100, decision = 100, condition = 100, mcdc = 100 }";

/// For each comment: its line, its kind, and the statements that it sets aside.
fn ignored(report: &Value) -> Value {
    let entries = report["ignored"].as_array().unwrap().iter();
    entries
        .map(|it| json!([it["line"], it["kind"], it["statements"]]))
        .collect()
}

fn totals(report: &Value) -> [u64; 3] {
    let criteria = &report["criteria"];
    [
        &criteria["statement"],
        &criteria["decision"],
        &report["cases"],
    ]
    .map(|figures| figures["total"].as_u64().unwrap())
}

#[test]
fn in_rust_ignored_code_leaves_every_figure_and_a_reviewer_sees_it() {
    let project = folder(&[
        ("Cargo.toml", MANIFEST),
        ("firmcov.toml", ALL_GATES),
        ("src/lib.rs", RUST),
        ("tests/suite.rs", RUST_TESTS),
    ]);
    let root = project.path();
    commit(root, "base");
    let run = |flag: &str| firmcov(root, &["run", "--json", flag]).exits(0);
    let read = |name: &str| fs::read_to_string(root.join("out").join(name)).unwrap();

    let report = run("--out=out").json();
    assert_eq!(
        ignored(&report),
        json!([
            [5, "arm", 1],
            [10, "function", 2],
            [19, "statement", 2],
            [25, "line", 0],
            [30, "statement", 1],
            [39, "statement", 1],
            [44, "rewrite", 0],
        ])
    );
    assert_eq!(totals(&report), [13, 6, 13]);
    assert_eq!(report["findings"], json!([]));
    assert_eq!(
        report["stale_ignores"],
        json!([{"path": "src/lib.rs", "line": 52}])
    );
    let lcov = read("lcov.info");
    assert!(!lcov.contains(",0\n") && !lcov.contains("dump"), "{lcov}");
    assert!(!read("cobertura.xml").contains(r#"hits="0""#));
    assert!(read("report.md").contains("only for debugging (function: 2 statements, 5 cases)"));

    let rerun = run("--engine=rerun").json();
    let merged = firmcov(root, &["merge", "out", "--json"]).exits(0).json();
    for field in ["criteria", "cases", "ignored"] {
        assert_eq!(rerun[field], report[field], "{field}");
        assert_eq!(merged[field], report[field], "{field}");
    }

    // New code under an old comment passes the gate, but not in silence.
    let changed = RUST.replace(r#"println!("both");"#, "std::process::exit(1);");
    write(root, &[("src/lib.rs", &changed)]);
    let ran = firmcov(root, &["run", "--json", "--diff=base", "--out=out"]).exits(0);
    assert_eq!(ignored(&ran.json()), json!([[10, "function", 2]]));
    ran.says("Set aside in this change")
        .says("src/lib.rs:10: only for debugging");
    assert!(read("report.sarif").contains("only for debugging"));

    // The branches that tests enter are still judged, though their `if` has a comment.
    let untested = "        if !a { return 0; }\n        1\n";
    let changed = RUST.replace("        1\n", untested);
    write(root, &[("src/lib.rs", &changed)]);
    firmcov(root, &["run", "--diff=base"])
        .exits(1)
        .says("src/lib.rs:32");
}

const JAVA: &str = r#"public class A {
    static int parity(int n) {
        switch (n % 2) {
            case 0: return 0;
            case 1: return 1;
            default: // firmcov: ignore n is positive
                throw new IllegalStateException();
        }
    }

    // firmcov: ignore only for debugging
    @Override
    public String toString() {
        return hashCode() > 0 ? "A" : "a";
    }

    static int parse(String text, boolean twice) {
        int n;
        try {
            n = Integer.parseInt(text);
        } catch (NumberFormatException e) { // firmcov: ignore it is a number
            n = -1;
        }
        if (twice) n *= 2;
        /* firmcov: ignore it is small */
        if (n >= 100 || n < 0) throw new IllegalStateException();
        return n;
    }

    @interface Generated { }

    @Generated
    static int made(boolean a, boolean b) {
        return a && b ? 1 : 0;
    }
}
"#;
const JAVA_TESTS: &str = r#"class ATest {
    @org.junit.jupiter.api.Test void all() {
        int sum = A.parity(2) + A.parity(3) + A.parse("1", true) + A.parse("1", false);
        org.junit.jupiter.api.Assertions.assertEquals(4, sum);
    }
}"#;

#[test]
fn in_java_ignored_and_generated_code_leave_every_figure() {
    let project = folder(&[
        ("pom.xml", POM),
        ("firmcov.toml", ALL_GATES),
        ("src/main/java/A.java", JAVA),
        ("src/test/java/ATest.java", JAVA_TESTS),
    ]);
    let ran = firmcov(project.path(), &["run", "--out=out"])
        .exits(0)
        .says("Left out as `Generated`: 4 lines in 1 place (src/main/java/A.java:32-35)");
    ran.says("Unmeasured: 0 of 26 code lines (0.0%)");

    let report = fs::read(project.path().join("out/report.json")).unwrap();
    let report: Value = serde_json::from_slice(&report).unwrap();
    assert_eq!(
        ignored(&report),
        json!([
            [6, "arm", 1],
            [11, "function", 1],
            [21, "arm", 1],
            [25, "statement", 2],
        ])
    );
    assert_eq!(totals(&report), [8, 4, 6]);
}
