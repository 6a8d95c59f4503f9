//! The real Cargo, on sources with probes placed by hand.

use std::collections::BTreeSet;
use std::fs;
use std::process::Command;
use std::time::Duration;

use super::Cargo;
use crate::project::runs::{Built, Outcome, Selection, TestPlan, TestRun};
use crate::project::tool::{BuildOptions, BuildTool};
use crate::sandbox::{Sandbox, Workshop};

const MANIFEST: &str = r#"
[package]
name = "my-tool"
version = "0.1.0"
edition = "2024"
[features]
extra = []
[dependencies]
derive = { path = "derive" }
strsim = "0.11"
[[test]]
name = "own"
harness = false
[workspace]
"#;
const LIBRARY: &str = r#"#![no_std]
#![forbid(unsafe_code)]
#![deny(warnings)]
mod part;
#[cfg(windows)]
mod absent;
derive::nothing!();
/// ```
/// my_tool::mark(20);
/// ```
/// ```should_panic
/// my_tool::mark(21); panic!();
/// ```
pub fn mark(slot: u32) { let unused = 1; ::__firmcov::hit(slot) }
"#;
const TESTS: &str = r#"
use {my_tool::mark, std::process::*, std::sync::atomic::*};
static SET: AtomicBool = AtomicBool::new(false);
#[test] fn aborts() { mark(1); abort() }
#[test] fn child() { assert!(Command::new(env!("CARGO_BIN_EXE_my-tool")).env_clear().status().unwrap().success()) }
#[test] fn exits() { mark(2); exit(0) }
#[test] fn fails() { assert_eq!(1, 2, "why") }
#[test] fn hangs() { mark(3); loop { std::thread::park() } }
#[test] #[ignore] fn ignored() {}
#[test] fn leaks() { Command::new("sleep").arg("600").spawn().unwrap(); }
#[test] fn needs_clean() { mark(5); assert!(!SET.load(Ordering::SeqCst)) }
#[test] fn pollutes() { std::thread::spawn(|| mark(6)).join().unwrap(); SET.store(true, Ordering::SeqCst) }
#[test] fn surroundings() {
    assert_eq!(std::env::current_dir().unwrap().join(""), std::path::Path::new(env!("TOP")));
    assert_eq!(std::env::var("FROM_BUILD").unwrap(), "yes");
}
"#;
const FILES: [(&str, &str); 10] = [
    ("Cargo.toml", MANIFEST),
    (
        ".cargo/config.toml",
        "build.rustflags = ['--cfg', 'ours']\nenv.TOP = { value = '', relative = true }",
    ),
    (
        "build.rs",
        r#"fn main() { println!("cargo:rustc-cfg=built\ncargo:rustc-env=FROM_BUILD=yes") }"#,
    ),
    ("src/lib.rs", LIBRARY),
    ("src/part.rs", ""),
    ("src/main.rs", "fn main() { ::__firmcov::hit(10) }"),
    ("tests/all.rs", TESTS),
    ("tests/own.rs", "fn main() { my_tool::mark(11) }"),
    (
        "derive/Cargo.toml",
        "[package]\nname = 'derive'\nversion = '0.1.0'\n[lib]\nproc-macro = true",
    ),
    (
        "derive/src/lib.rs",
        "extern crate proc_macro; use proc_macro::TokenStream as T;
         #[proc_macro] pub fn nothing(same: T) -> T { __firmcov::hit(30); same }",
    ),
];

fn run(cargo: &Cargo, sandbox: &Sandbox, selection: Selection) -> TestRun {
    let timeout = Duration::from_secs(2);
    let plan = TestPlan {
        selection,
        reused: &Default::default(),
        slots: 5000,
        timeout,
        jobs: 2,
        forking: &Default::default(),
        progress: &|_, _| {},
    };
    match cargo.test(sandbox, &plan).unwrap() {
        Built::Done(run) => run,
        Built::Rejected(rejection) => panic!("{}", rejection.log),
    }
}

/// For each execution: its id within the package, the first line of its outcome, and its hits.
fn lines(run: &TestRun) -> Vec<String> {
    let line = |execution: &crate::project::Execution| {
        let outcome = match &execution.outcome {
            Outcome::Failed(message) => message
                .lines()
                .next()
                .unwrap()
                .replace(" (core dumped)", ""),
            other => format!("{other:?}"),
        };
        format!(
            "{} {outcome} {:?}",
            &execution.test["my-tool::".len()..],
            Vec::from_iter(&execution.hits)
        )
    };
    run.executions.iter().map(line).collect()
}

#[test]
fn each_kind_of_test_gives_its_outcome_and_its_own_hits() {
    let top = tempfile::tempdir().unwrap();
    let project = top.path().join("mön projet (1)");
    for (name, text) in FILES {
        fs::create_dir_all(project.join(name).parent().unwrap()).unwrap();
        fs::write(project.join(name), text).unwrap();
    }
    let workshop = Workshop::open(&project, &|| {}).unwrap();
    let original = workshop.original().unwrap();
    original.fill(&[]).unwrap();
    let options = BuildOptions {
        features: vec!["extra".into()],
        doctests: true,
        ..BuildOptions::default()
    };
    let mut cargo = Cargo::open(&project, &options, &original).unwrap();

    let all = run(&cargo, &original, Selection::All);
    let expected = [
        "all::aborts its process ended with signal 6 (SIGABRT) before the test did [1]",
        "all::child Passed [10]",
        "all::exits its process ended with exit code 0 before the test did [2]",
        "all::fails panicked at tests/all.rs:7:22: []",
        "all::hangs TimedOut [3]",
        "all::ignored Skipped []",
        "all::leaks Passed []",
        "all::needs_clean Passed [5]",
        "all::pollutes Passed [6]",
        "all::surroundings Passed []",
        "own::main Passed [11]",
        "doc/my_tool::src/lib.rs - mark (1) Passed [20, 30]",
        "doc/my_tool::src/lib.rs - mark (2) Passed [21, 30]",
    ];
    assert_eq!(lines(&all), expected);
    assert_eq!(
        all.warnings,
        ["the test my-tool::all::leaks left a process running, which firmcov has ended"]
    );
    assert_eq!(
        Vec::from_iter(all.compiled.files.unwrap()),
        [
            "derive/src/lib.rs",
            "src/lib.rs",
            "src/main.rs",
            "src/part.rs"
        ]
    );
    let cfgs = [
        "unix",
        "ours",
        "built",
        "feature=\"extra\"",
        "debug_assertions",
        "test",
        "windows",
    ];
    assert_eq!(
        cfgs.map(|cfg| all.compiled.cfgs["src/lib.rs"].contains(cfg)),
        [true, true, true, true, true, false, false]
    );
    assert!(!project.join("Cargo.lock").exists() && !project.join("target").exists());

    cargo.builder.arguments.doctests = false;
    let again = run(&cargo, &original, Selection::Only(BTreeSet::new()));
    assert_eq!(
        Vec::from_iter(again.outside_tests),
        [30],
        "a macro's hits outlast the build that made them"
    );

    let ids = |names: &[&str]| {
        names
            .iter()
            .map(|name| format!("my-tool::all::{name}"))
            .collect::<Vec<_>>()
    };
    let order = ids(&[
        "pollutes",
        "needs_clean",
        "ignored",
        "aborts",
        "needs_clean",
    ]);
    let polluted = "all::needs_clean panicked at tests/all.rs:11:37: [5]";
    let in_order = [expected[8], polluted, expected[5], expected[0], expected[7]];
    assert_eq!(
        lines(&run(&cargo, &original, Selection::Orders(vec![order]))),
        in_order
    );

    let variant = workshop.sandbox("variant").unwrap();
    let broken = "macro_rules! m { () => { 1_u8 } }\nfn f() -> bool {\n  m!() }";
    variant
        .fill(&[("src/part.rs".into(), broken.into())])
        .unwrap();
    let Built::Rejected(rejection) = cargo.check(&variant).unwrap() else {
        panic!("it compiled")
    };
    let error = &rejection.errors[0];
    assert_eq!(
        (error.path.as_str(), error.line, error.column),
        ("src/part.rs", 3, Some(3))
    );
    variant
        .fill(&[(
            "src/main.rs".into(),
            "fn main() { ::__firmcov::hit(4999) }".into(),
        )])
        .unwrap();
    let child = Selection::Only(ids(&["child"]).into_iter().collect());
    assert_eq!(
        lines(&run(&cargo, &variant, child)),
        ["all::child Passed [4999]"]
    );
    let log = fs::read_to_string(variant.scratch.join("cargo.log")).unwrap();
    assert!(
        log.contains("Compiling my-tool") && !log.contains("Compiling strsim"),
        "{log}"
    );
}

#[test]
fn the_command_for_an_order_runs_that_order() {
    let project = tempfile::tempdir().unwrap();
    let manifest = "[package]\nname = 'p'\nversion = '0.1.0'\n[lib]\npath = 'lib.rs'\n[workspace]";
    fs::write(project.path().join("Cargo.toml"), manifest).unwrap();
    let tests: String = "abcdef"
        .chars()
        .map(|name| format!("#[test] fn {name}() {{}}\n"))
        .collect();
    fs::write(project.path().join("lib.rs"), tests).unwrap();
    let sandbox = Workshop::open(project.path(), &|| {})
        .unwrap()
        .original()
        .unwrap();
    sandbox.fill(&[]).unwrap();
    let cargo = Cargo::open(project.path(), &BuildOptions::default(), &sandbox).unwrap();
    for order in ["bd", "eadcb"] {
        let ids: Vec<String> = order.chars().map(|name| format!("p::p::{name}")).collect();
        let command = cargo.command_for_order(&ids).unwrap();
        let output = Command::new("sh")
            .args(["-c", &command])
            .current_dir(&project)
            .output()
            .unwrap();
        let said = String::from_utf8(output.stdout).unwrap();
        let ran: String = said
            .lines()
            .filter_map(|line| line.strip_prefix("test ")?.strip_suffix(" ... ok"))
            .collect();
        assert_eq!(ran, order, "{command}");
    }
}
