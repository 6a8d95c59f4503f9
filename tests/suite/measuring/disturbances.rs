//! Projects that notice the probes, and a machine that has little room for them.

use std::process::Command;

use crate::support::{MANIFEST, binary, finish, firmcov, folder};

const LOCATED: &str = "#[track_caller]
fn place() -> String {
    std::panic::Location::caller().to_string()
}

pub fn halve(n: u32) -> Result<u32, String> {
    if n % 2 == 1 {
        return Err(place());
    }
    if n == 0 { Err(place()) } else { Ok(n / 2) }
}
#[test] fn own_line() { assert_eq!(halve(3).unwrap_err(), \"src/lib.rs:8:20\"); }
#[test] fn shared_line() { assert_eq!(halve(0).unwrap_err(), \"src/lib.rs:10:21\"); }
";

#[test]
fn a_test_that_names_a_column_passes_or_is_left_out_by_name() {
    let project = folder(&[("Cargo.toml", MANIFEST), ("src/lib.rs", LOCATED)]);
    let report = firmcov(project.path(), &["run", "--json"]).exits(0).json();

    assert_eq!(report["tests"][0]["id"], "sample::sample::own_line");
    assert_eq!(report["tests"][0]["passes"], 1);
    assert_eq!(report["tests"][1]["passes"], 0);
    let warning = report["warnings"][0].as_str().unwrap();
    assert!(warning.contains("fail on probed sources"), "{warning}");
    assert!(
        warning.ends_with("sample::sample::shared_line"),
        "{warning}"
    );
}

const GENERATED: &str = "pub fn answer() -> u32 {\n    42\n}\n";
const USER: &str = "pub mod generated;\n#[test] fn uses() { generated::answer(); }";
const REGENERATES: &str = r#"#[test]
fn is_fresh() {
    let wanted = "pub fn answer() -> u32 {\n    42\n}\n";
    let found = std::fs::read_to_string("src/generated.rs").unwrap();
    std::fs::write("src/generated.rs", wanted).unwrap();
    assert_eq!(found, wanted);
}"#;

#[test]
fn a_test_that_regenerates_a_source_is_not_called_flaky() {
    let project = folder(&[
        ("Cargo.toml", MANIFEST),
        ("src/lib.rs", USER),
        ("src/generated.rs", GENERATED),
        ("tests/generator.rs", REGENERATES),
    ]);
    let root = project.path();
    let report = firmcov(root, &["run", "--json", "--reruns=2"])
        .exits(0)
        .json();
    for test in report["tests"].as_array().unwrap() {
        assert_eq!(test["flaky"], false, "{test}");
    }
    assert_eq!(report["criteria"]["statement"]["firm"], 1.0);

    // Once the source is stale the test fails under `cargo test`, and its own repair must not hide
    // that.
    std::fs::write(root.join("src/generated.rs"), GENERATED.replace("42", "41")).unwrap();
    firmcov(root, &["run"]).exits(3).says("is_fresh");
}

#[test]
fn a_limit_on_address_space_lowers_the_limit_on_nesting() {
    let nested = |depth| format!("fn f() {{ {}1{}; }}", "(".repeat(depth), ")".repeat(depth));
    let sources = folder(&[("shallow.rs", &nested(120)), ("deep.rs", &nested(900))]);
    let transform = |file: &str| {
        let mut shell = Command::new("sh");
        shell.args(["-c", "ulimit -v 1000000 && exec \"$0\" transform \"$1\""]);
        finish(shell.arg(binary()).arg(file).current_dir(sources.path()))
    };
    transform("shallow.rs").exits(0);
    transform("deep.rs").exits(2).says("ulimit -v");
}
