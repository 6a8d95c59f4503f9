//! A warm run sees what a cold one would, even where Cargo itself would keep an old build.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;

use super::fixtures::{package, statements};
use crate::support::{command, commit, finish, firmcov, folder, write};

/// It doesn't tell Cargo what it reads, and leaves old output where it is.
const SCRIPT: &str = r#"use std::{env, fs, path::Path};
fn main() {
    println!("cargo:rerun-if-changed=build.rs");
    let out = env::var("OUT_DIR").unwrap();
    for entry in fs::read_dir("inputs").unwrap() {
        fs::write(Path::new(&out).join(entry.unwrap().file_name()), "").unwrap();
    }
    fs::write("count.txt", fs::read_dir(&out).unwrap().count().to_string()).unwrap();
}"#;
const MACRO: &str = r#"#[proc_macro]
pub fn number(_: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let path = std::env::var("CARGO_MANIFEST_DIR").unwrap() + "/number.txt";
    std::fs::read_to_string(path).unwrap().parse().unwrap()
}"#;
/// `$EXPECTED` has the count of inputs, the macro's number, and whether the lock is the user's.
const TEST: &str = r##"use std::{env, fs};
#[test] fn sees() {
    let count = fs::read_to_string("../count.txt").unwrap();
    let is_users = fs::read_to_string("../Cargo.lock").unwrap().contains("by the user");
    let seen = format!("{count} {} {is_users}", numbers::number!());
    assert_eq!(seen, env::var("EXPECTED").unwrap());

    fs::write("../count.txt", "spoilt").unwrap();
    for left in ["left", "../target/left", concat!(env!("CARGO_TARGET_TMPDIR"), "/left")] {
        fs::create_dir(left).unwrap();
    }
}"##;
const LOCK_FILE: &str = "# by the user
version = 3
[[package]]\nname = 'numbers'\nversion = '0.1.0'
[[package]]\nname = 'sample'\nversion = '0.1.0'
[[package]]\nname = 'user'\nversion = '0.1.0'\ndependencies = ['numbers']\n";

#[test]
fn build_scripts_macros_lock_files_and_leftovers_are_as_in_a_cold_run() {
    let root_manifest = package("sample", 2021, "[workspace]\nmembers = ['user']");
    let macro_manifest = package("numbers", 2021, "[lib]\nproc-macro = true\ntest = false");
    let user_manifest = package("user", 2021, "[dependencies]\nnumbers.path = '../numbers'");
    let project = folder(&[
        ("Cargo.toml", &root_manifest),
        ("Cargo.lock", LOCK_FILE),
        ("build.rs", SCRIPT),
        ("inputs/a", ""),
        ("inputs/b", ""),
        ("src/lib.rs", "pub fn f() -> u8 { 1 }"),
        ("numbers/Cargo.toml", &macro_manifest),
        ("numbers/src/lib.rs", MACRO),
        ("user/Cargo.toml", &user_manifest),
        ("user/number.txt", "7"),
        ("user/tests/all.rs", TEST),
    ]);
    let root = project.path();
    let expect = |expected: &str| {
        let mut run = command(root);
        run.args(["run", "--json"]).env("EXPECTED", expected);
        let report = finish(&mut run).exits(0).json();
        assert_eq!(report["tests"][0]["failures"], 0);
    };

    expect("2 7 true");
    expect("2 7 true");
    fs::remove_file(root.join("inputs/a")).unwrap();
    fs::remove_file(root.join("Cargo.lock")).unwrap();
    write(root, &[("user/number.txt", "8")]);
    expect("1 8 false");
    assert!(!root.join("Cargo.lock").exists());
}

#[test]
fn a_run_without_changes_compiles_nothing() {
    let library = "pub fn f() -> u8 { 1 }\n#[test] fn t() { f(); }";
    let project = folder(&[
        ("Cargo.toml", &package("sample", 2021, "[workspace]")),
        ("build.rs", "fn main() {}"),
        ("src/lib.rs", library),
    ]);
    let log = project
        .path()
        .join(".firmcov/sandboxes/original/scratch/cargo.log");
    for compiles in [true, false] {
        let report = firmcov(project.path(), &["run", "--json"]).exits(0).json();
        assert_eq!(statements(&report)["src/lib.rs"], [1, 1]);
        let said = fs::read_to_string(&log).unwrap();
        assert_eq!(said.contains("Compiling"), compiles, "{said}");
    }
}

/// The marked lines change. Their sites lie in code that unchanged sites copy, and round such code.
const NESTED_SITES: &str = "pub fn f(a: bool, b: bool, c: bool, d: bool) -> u8 {
    let both = a && b;
    let either = c || d; // new
    if both || either {
        note();
    }
    if a || b {
        note();
    } else {
        if c && d { return 1; } else { note(); } // new
    }
    if a && c {
        note();
    } else {
        if b && d { return 2; } else { note(); } // new
    }
    if c && b { // new
        note();
    } else {
        if a && d { return 3; } else { note(); }
    }
    0
}
fn note() {}
#[test] fn some() {
    for n in [0, 3, 6, 9, 10, 12] { f(n & 1 != 0, n & 2 != 0, n & 4 != 0, n & 8 != 0); }
}
";

fn has_compiled(root: &Path) -> bool {
    let log = root.join(".firmcov/sandboxes/original/scratch/cargo.log");
    fs::read_to_string(log).unwrap().contains("Compiling")
}

#[test]
fn a_diff_run_shares_the_build_of_a_full_run_and_counts_as_its_own_variants_would() {
    let project = folder(&[
        ("Cargo.toml", &package("sample", 2021, "[workspace]")),
        ("src/lib.rs", &NESTED_SITES.replace("// new", "")),
    ]);
    let root = project.path();
    commit(root, "base");
    write(root, &[("src/lib.rs", NESTED_SITES)]);
    let run = |more: &[&str]| {
        let always = ["run", "--json", "--rule=flatten-and", "--rule=inline-flag"];
        firmcov(root, &[&always, more].concat()).exits(0).json()
    };

    let full = run(&[]);
    let derived = run(&["--diff=base"]);
    assert!(!has_compiled(root));
    let built = run(&["--diff=base", "--engine=rerun"]);
    for (index, sites) in [4, 1].into_iter().enumerate() {
        let rule = &derived["rules"][index];
        assert_eq!(rule["engine"], "one-pass");
        assert_eq!(rule["sites"]["rewritten"], sites);
        assert_ne!(rule["sites"], full["rules"][index]["sites"]);
    }
    for part in ["criteria", "files", "findings"] {
        assert_eq!(derived[part], built[part]);
    }
}

/// The compiler refutes that `at_least` compares numbers, and rejects a probe in `step`.
const REJECTED_PROBES: &str = "pub fn other() -> u8 { base::one() }
pub type Size = String;
pub fn size() -> Size { Size::default() }
pub fn at_least() -> u8 {
    let (one, other) = (size(), size());
    if one >= other { 1 } else { 0 }
}
pub fn step(a: bool, b: bool) {
    if a || b { apply(|n| n + 1); }
}
fn apply(function: fn(u8) -> u8) { function(1); }
#[test] fn all() { other(); at_least(); }
";
/// Notes each crate that it is asked to compile.
const NOTING_WRAPPER: &str = "#!/bin/sh\necho \"$CARGO_CRATE_NAME\" >>\"$COMPILED\"\nexec \"$@\"\n";

#[test]
fn an_edit_compiles_its_own_crate_once_and_what_the_compiler_rejected_is_not_tried_again() {
    let manifest = "[dependencies]\nbase.path = 'base'\n[workspace]";
    let project = folder(&[
        ("Cargo.toml", &package("sample", 2021, manifest)),
        ("src/lib.rs", REJECTED_PROBES),
        ("base/Cargo.toml", &package("base", 2021, "")),
        ("base/build.rs", "fn main() {}"),
        ("base/src/lib.rs", "pub fn one() -> u8 { 1 }"),
    ]);
    let root = project.path();
    let tools = folder(&[("wrapper", NOTING_WRAPPER)]);
    let (wrapper, compiled) = (tools.path().join("wrapper"), tools.path().join("compiled"));
    fs::set_permissions(&wrapper, fs::Permissions::from_mode(0o755)).unwrap();
    let run = |library: &str| {
        write(root, &[("src/lib.rs", library)]);
        fs::write(&compiled, "").unwrap();
        let mut run = command(root);
        run.args([
            "run",
            "--json",
            "--rule=extract-boundary",
            "--rule=flatten-or",
        ]);
        run.env("RUSTC_WORKSPACE_WRAPPER", &wrapper);
        let report = finish(run.env("COMPILED", &compiled)).exits(0).json();
        let crates = fs::read_to_string(&compiled).unwrap();
        (report, crates)
    };
    let (cold, _) = run(REJECTED_PROBES);
    assert_eq!(cold["rules"][0]["sites"]["skipped"], 1);
    assert_eq!(cold["rules"][1]["engine"], "rerun");

    let (warm, crates) = run(&REJECTED_PROBES.replace("base::one()", "1 + base::one()"));
    // Once for the original, and once for the variant.
    assert_eq!(crates.split_whitespace().collect::<Vec<_>>(), ["sample"; 2]);
    for part in ["rules", "criteria", "unmeasured"] {
        assert_eq!(warm[part], cold[part]);
    }

    let (retyped, _) = run(&REJECTED_PROBES.replace("= String", "= u32"));
    assert_eq!(retyped["rules"][0]["sites"]["rewritten"], 1);
}
