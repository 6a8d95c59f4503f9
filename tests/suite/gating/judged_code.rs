//! `--diff` judges the code that the user changed, from wherever git calls it.

use std::fs;
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;
use std::process::Command;

use crate::support::{MANIFEST, Ran, command, commit, finish, firmcov, folder, write};

const LIBRARY: &str = "pub mod pay;\n#[test]\nfn pays() { assert_eq!(pay::fee(), 1); }\n";
const TESTED: &str = "pub fn fee() -> u8 {\n    1\n}\n\npub fn old() -> u8 {\n    2\n}\n";

fn git(folder: &Path, arguments: &[&str]) -> Ran {
    let author = [
        "-c",
        "user.name=Tester",
        "-c",
        "user.email=tester@example.com",
    ];
    finish(
        Command::new("git")
            .current_dir(folder)
            .args(author)
            .args(arguments),
    )
}

#[test]
fn the_hook_of_a_worktree_judges_a_change_behind_a_link() {
    let scratch = folder(&[
        ("main/sub/Cargo.toml", MANIFEST),
        ("main/sub/src/lib.rs", LIBRARY),
        ("main/common/pay.rs", TESTED),
    ]);
    let main = &scratch.path().join("main");
    symlink("../../common/pay.rs", main.join("sub/src/pay.rs")).unwrap();
    commit(main, "base");
    git(main, &["worktree", "add", "../topic"]).exits(0);

    let hook = main.join(".git/hooks/pre-commit");
    let program = command(main).get_program().to_owned();
    let script =
        format!("#!/bin/sh\n{program:?} run sub --diff base --min statement=100 --out ../out");
    write(main, &[(".git/hooks/pre-commit", &script)]);
    fs::set_permissions(hook, fs::Permissions::from_mode(0o755)).unwrap();

    let topic = &scratch.path().join("topic");
    git(topic, &["commit", "--allow-empty", "-m", "nothing"])
        .exits(0)
        .says("Nothing to measure");

    write(
        topic,
        &[(
            "common/pay.rs",
            &format!("{TESTED}\npub fn new() -> u8 {{\n    3\n}}\n"),
        )],
    );
    git(topic, &["commit", "-am", "untested"])
        .exits(1)
        .says("src/pay.rs:10: call `new`, to run `3`");
    let tracefile = fs::read_to_string(scratch.path().join("out/lcov.info")).unwrap();
    assert!(tracefile.contains("SF:common/pay.rs\n"), "{tracefile}");
}

#[test]
fn what_a_gate_does_not_judge_is_named() {
    let manifest = format!("{MANIFEST}[features]\nextra = []\n");
    let library = format!("{LIBRARY}#[cfg(feature = \"extra\")]\nmod extra;\n");
    let project = folder(&[
        ("Cargo.toml", &manifest),
        ("src/lib.rs", &library),
        ("src/pay.rs", TESTED),
        ("src/extra.rs", TESTED),
    ]);
    let root = project.path();
    commit(root, "base");
    write(root, &[("src/extra.rs", &TESTED.replace('2', "3"))]);

    let gate = [
        "run",
        "--diff=base",
        "--min=statement=100",
        "--exclude=/pay.rs",
    ];
    firmcov(root, &gate)
        .exits(0)
        .says("this build leaves out")
        .says("src/extra.rs:6")
        .says("the exclude glob `/pay.rs` matches no source");
}
