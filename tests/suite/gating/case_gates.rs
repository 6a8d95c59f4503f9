//! The gates on cases, in the life of a project that has old debt.

use std::fs;
use std::path::Path;

use firmcov::Run;
use serde_json::Value;

use crate::support::{MANIFEST, commit, firmcov, folder, write};

const OLD: &str = "pub fn may_enter(admin: bool, age: u32, blocked: bool) -> bool {
    admin
        || (age >= 18
            && !blocked)
}

pub fn is_small(n: u32) -> bool {
    n < 10
}
";
const TESTS: &str = "
#[test] fn admin() { assert!(sample::may_enter(true, 5, false)); }
#[test] fn minor() { assert!(!sample::may_enter(false, 5, false)); }
#[test] fn sizes() { assert!(sample::is_small(1) && !sample::is_small(99)); }
";
const UNTESTED: &str = "pub fn untested() -> u8 {\n    1\n}\n";

fn project() -> tempfile::TempDir {
    folder(&[
        ("Cargo.toml", MANIFEST),
        ("src/lib.rs", OLD),
        ("tests/suite.rs", TESTS),
    ])
}

fn read(file: &Path) -> Value {
    serde_json::from_slice(&fs::read(file).unwrap()).unwrap()
}

#[test]
fn a_changed_operand_owes_the_cases_of_its_whole_expression() {
    let project = project();
    let root = project.path();
    commit(root, "base");
    let changed = OLD.replace("    admin\n", "    admin // changed\n");
    write(
        root,
        &[
            ("src/lib.rs", &changed),
            ("firmcov.toml", "diff = 'base'\n[gates]\nmin-cases = 100"),
        ],
    );
    firmcov(root, &["run", "--out=out"])
        .exits(1)
        .says("Case coverage of the changed lines: 42.9%, 3 of 7 cases")
        .says("src/lib.rs:3: make `age == 18`")
        .says("src/lib.rs:4: make `blocked` true");

    let report = read(&root.join("out/report.json"));
    let results = read(&root.join("out/report.sarif"))["runs"][0]["results"].take();
    let steps = report["gates"][0]["mend"]["steps"].as_array().unwrap();
    assert_eq!(steps.len(), 4);
    for step in steps {
        let results = results.as_array().unwrap().iter();
        let marks = results.filter(|it| it["partialFingerprints"]["firmcovCase/v2"] == step["id"]);
        assert_eq!(marks.count(), 1, "{step}");
    }

    firmcov(root, &["run", "--shard=0/1", "--out=shard"]).exits(0);
    firmcov(root, &["merge", "shard"]).exits(1);
    firmcov(root, &["merge", "shard", "--min-cases=42"]).exits(0);
    firmcov(root, &["merge", "shard", "--min-cases=101"])
        .exits(2)
        .says("from 0 to 100");

    let report = Run::new(root).unwrap().min_cases(42.0).report().unwrap();
    assert_eq!(report.case_coverage(), Some(3.0 / 7.0));
    assert!(report.gates_hold());
    assert!(Run::new(root).unwrap().min_cases(-1.0).report().is_err());
}

#[test]
fn only_new_debt_fails_the_gate_and_a_second_run_does_not_forgive_it() {
    let project = project();
    let root = project.path();
    firmcov(root, &["run", "--no-new-findings=out"])
        .exits(2)
        .says("there is no earlier report at out");
    firmcov(root, &["run", "--out=out"]).exits(0);

    let moved = format!("// Moved.\n\n{}", OLD.replace("\n        ||", "   ||"));
    let settings = "out = 'out'\n[gates]\nno-new-findings = 'out/report.json'";
    write(root, &[("src/lib.rs", &moved), ("firmcov.toml", settings)]);
    firmcov(root, &["run", "--out=out", "--mistyped"]).exits(2);
    firmcov(root, &["run"]).exits(0).says("Gate holds");

    let grown = moved.replace("n < 10", "n < 10 && n != 7") + UNTESTED;
    write(root, &[("src/lib.rs", &grown)]);
    firmcov(root, &["run"])
        .exits(1)
        .says("make `n != 7` false")
        .says("call `untested`");

    let again = Run::new(root).unwrap().no_new_findings(root.join("out"));
    let again = again.report().unwrap();
    assert!(!again.gates_hold());
    let new = again.new_findings();
    assert!(new.iter().any(|it| it.message.contains("`n != 7` false")));
    assert!(new.iter().all(|it| !it.message.contains("age")), "{new:?}");

    // A shard carries the old debt to a merge that has no checkout.
    firmcov(root, &["run", "--shard=0/1", "--out=shard"]).exits(0);
    fs::remove_dir_all(root.join("out")).unwrap();
    firmcov(root, &["merge", "shard", "--out=accepted"])
        .exits(1)
        .says("call `untested`");
    firmcov(root, &["merge", "shard", "--no-new-findings=accepted"]).exits(0);
    firmcov(root, &["merge", "shard", "--no-new-findings=shard"])
        .exits(2)
        .says("is a shard's");
}

#[test]
fn a_shard_of_the_first_release_has_no_cases_to_gate_on() {
    let sample = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/formats/shard-1");
    firmcov(&sample, &["merge", ".", "--min-cases=0"])
        .exits(2)
        .says("--min-cases needs cases");
}
