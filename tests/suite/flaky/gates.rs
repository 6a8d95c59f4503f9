//! The order of repair follows the gate that fails.

use serde_json::json;

use crate::support::{MANIFEST, commit, firmcov, folder, write};

const OLD_CODE: &str = "\
pub fn long() -> u8 {
    let one = 1;
    let two = one + one;
    two + one
}
";
const NEW_CODE: &str = "\
pub fn fee(late: bool, big: bool) -> bool {
    late && big
}
";
const TESTS: &str = "\
#[test] fn steady() { sample::fee(true, true); sample::fee(false, true); }
#[test] fn wide() { sample::long(); }
#[test] fn narrow() { sample::fee(true, false); }
";

#[test]
fn the_repair_that_mends_the_gate_on_changed_lines_comes_first() {
    let project = folder(&[
        ("Cargo.toml", MANIFEST),
        ("src/lib.rs", OLD_CODE),
        ("flaky.txt", "sample::suite::wide\nsample::suite::narrow\n"),
    ]);
    let root = project.path();
    commit(root, "base");
    let source = format!("{OLD_CODE}{NEW_CODE}");
    write(root, &[("src/lib.rs", &source), ("tests/suite.rs", TESTS)]);

    let advice = "Repair sample::suite::narrow first: that takes case coverage from 80.0% to \
                  100.0%, which meets its limit.";
    let run = ["run", "--flaky=flaky.txt", "--diff=base", "--min-cases=100"];
    firmcov(root, &run).exits(1).says(advice);
    firmcov(root, &["flaky", "rank"]).exits(0).says(advice);
    let ranking = firmcov(root, &["flaky", "rank", "--json"]).json();
    assert_eq!(
        ranking["order"],
        json!([
            {"test": "sample::suite::narrow", "gain": 0, "cost": 1.0},
            {"test": "sample::suite::wide", "gain": 3, "cost": 1.0},
        ])
    );

    write(root, &[("flaky.txt", "sample::suite::wide\n")]);
    firmcov(root, &run).exits(0);
}
