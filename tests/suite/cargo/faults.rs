//! Whatever goes wrong, a run ends with the right code and names the cause, leaves no child,
//! and the next one works.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::thread::sleep;
use std::time::{Duration, Instant};

use rustix::process::{Pid, Signal, kill_process};

use super::fixtures::{contents, statements};
use crate::support::{MANIFEST, command, finish, firmcov, folder, write};

const LIBRARY: &str = "pub fn f(a: bool) -> u8 { if a { 1 } else { 2 } }\n";

/// What it does depends on `$FAULT`, so that one build serves every fault. `$PIDS` gets the
/// processes that it starts.
const TESTS: &str = r#"use std::{env, process, thread};
fn start_a_stubborn_child() {
    let child = process::Command::new("sh").args(["-c", "trap '' TERM; sleep 600"]).spawn().unwrap();
    std::fs::write(env::var("PIDS").unwrap(), format!("{} {}\n", process::id(), child.id())).unwrap();
}
#[test]
fn sound() { sample::f(true); }
#[test]
fn troubled() {
    sample::f(false);
    match env::var("FAULT").unwrap_or_default().as_str() {
        "fail" => panic!("on purpose"),
        "abort" => process::abort(),
        "exit" => process::exit(0),
        "leak" => start_a_stubborn_child(),
        "hang" => { start_a_stubborn_child(); loop { thread::park() } }
        _ => {}
    }
}"#;

fn project() -> tempfile::TempDir {
    folder(&[
        ("Cargo.toml", MANIFEST),
        ("src/lib.rs", LIBRARY),
        ("tests/all.rs", TESTS),
    ])
}

fn run_with(fault: &str, project: &Path, pids: &Path) -> Command {
    let _ = fs::remove_file(pids);
    let mut run = command(project);
    run.args(["run", "--json"])
        .env("FAULT", fault)
        .env("PIDS", pids);
    run
}

#[track_caller]
fn wait_until(what: &str, seconds: u64, holds: impl Fn() -> bool) {
    let start = Instant::now();
    while !holds() {
        assert!(
            start.elapsed() < Duration::from_secs(seconds),
            "not within {seconds} s: {what}"
        );
        sleep(Duration::from_millis(20));
    }
}

#[track_caller]
fn assert_none_is_left(pids: &Path) {
    let is_running = |pid: &str| {
        let state = Command::new("ps")
            .args(["-o", "stat=", "-p", pid])
            .output()
            .unwrap()
            .stdout;
        state
            .trim_ascii()
            .first()
            .is_some_and(|state| *state != b'Z')
    };
    let pids = fs::read_to_string(pids).unwrap();
    wait_until("the test's processes end", 10, || {
        !pids.split_whitespace().any(is_running)
    });
}

fn start_hanging(project: &Path, pids: &Path) -> Child {
    let run = run_with("hang", project, pids)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    wait_until("the test hangs", 240, || {
        fs::read_to_string(pids).is_ok_and(|pids| pids.ends_with('\n'))
    });
    run
}

#[test]
fn a_test_that_fails_dies_hangs_or_leaks_is_named() {
    let (project, notes) = (project(), folder(&[]));
    let pids = notes.path().join("pids");
    let run = |fault: &str, more: &[&str]| {
        // Each fault would otherwise count as evidence that the test is flaky.
        let store = notes.path().join(fault);
        finish(
            run_with(fault, project.path(), &pids)
                .args(more)
                .arg("--store")
                .arg(store),
        )
    };
    for (fault, cause) in [
        ("fail", "on purpose"),
        ("abort", "SIGABRT"),
        ("exit", "exit code 0"),
    ] {
        run(fault, &[])
            .exits(3)
            .says("sample::all::troubled")
            .says(cause);
    }
    let allowed = run("fail", &["--allow-failures"]).exits(0).says("troubled");
    assert_eq!(
        statements(&allowed.json())["src/lib.rs"],
        [2, 3],
        "a failing test adds nothing"
    );
    run("hang", &["--timeout=1"])
        .exits(3)
        .says("sample::all::troubled");
    assert_none_is_left(&pids);
    run("leak", &[])
        .exits(0)
        .says("troubled left a process running");
    assert_none_is_left(&pids);
}

#[test]
fn no_signal_leaves_a_child_and_a_second_run_waits_its_turn() {
    let (project, notes) = (project(), folder(&[]));
    let (before, pids) = (contents(project.path()), notes.path().join("pids"));
    for signal in [Signal::INT, Signal::TERM] {
        let mut run = start_hanging(project.path(), &pids);
        kill_process(Pid::from_child(&run), signal).unwrap();
        assert_eq!(run.wait().unwrap().code(), Some(130));
        assert_none_is_left(&pids);
    }

    let mut first = start_hanging(project.path(), &pids);
    let mut second = command(project.path());
    let mut second = second
        .args(["run", "--json"])
        .stdout(Stdio::piped())
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let mut remarks = BufReader::new(second.stderr.take().unwrap()).lines();
    assert!(remarks.any(|line| line.unwrap().to_lowercase().contains("waiting")));
    first.kill().unwrap();
    first.wait().unwrap();
    assert_none_is_left(&pids);
    let second = second.wait_with_output().unwrap();
    assert_eq!(
        statements(&serde_json::from_slice(&second.stdout).unwrap())["src/lib.rs"],
        [3, 3]
    );
    assert!(second.status.success() && contents(project.path()) == before);
}

#[test]
fn a_broken_build_is_the_projects_fault_and_is_shown_without_probes() {
    let project = project();
    write(
        project.path(),
        &[(
            "src/lib.rs",
            "pub fn f(a: bool) -> u8 { if a { missing } else { 2 } }\n",
        )],
    );
    let ran = firmcov(project.path(), &["run"])
        .exits(3)
        .says("src/lib.rs:1:34")
        .says("missing");
    assert!(!ran.stderr.contains("__firmcov"), "{}", ran.stderr);
    write(
        project.path(),
        &[("src/lib.rs", LIBRARY), ("tests/all.rs", "fn broken(")],
    );
    firmcov(project.path(), &["run"])
        .exits(3)
        .says("tests/all.rs");
    write(
        project.path(),
        &[
            ("tests/all.rs", ""),
            ("build.rs", "fn main() { panic!(\"no luck\") }"),
        ],
    );
    firmcov(project.path(), &["run"]).exits(3).says("no luck");
    write(project.path(), &[("Cargo.toml", "[package")]);
    let ran = firmcov(project.path(), &["run"])
        .exits(3)
        .says("Cargo.toml");
    assert!(!ran.stderr.contains(".firmcov"), "{}", ran.stderr);
}

#[test]
fn an_error_is_the_projects_whatever_its_file_is_called_and_whatever_it_says() {
    let words = "compile_error!(\"linker `cc` not found\");
        compile_error!(\"No space left on device, Disk quota exceeded\");";
    let project = folder(&[
        ("Cargo.toml", MANIFEST),
        ("src/lib.rs", "mod ordered;\npub fn f() -> u8 { 1 }"),
        ("src/ordered.rs", words),
    ]);
    for arguments in [&["run"][..], &["flaky", "orders"]] {
        firmcov(project.path(), arguments)
            .exits(3)
            .says("src/ordered.rs:1");
    }
}

#[test]
fn a_build_that_runs_past_its_limit_is_ended() {
    let (project, notes) = (project(), folder(&[]));
    let script = r#"fn main() {
        std::fs::write(std::env::var("PIDS").unwrap(), std::process::id().to_string()).unwrap();
        loop { std::thread::park() }
    }"#;
    write(project.path(), &[("build.rs", script)]);
    let pids = notes.path().join("pids");
    let mut run = run_with("", project.path(), &pids);
    // On a busy machine the script may not even have begun.
    fs::write(&pids, "").unwrap();
    finish(run.arg("--build-timeout=2"))
        .exits(3)
        .says("--build-timeout");
    assert_none_is_left(&pids);
}

#[test]
fn a_missing_tool_is_named() {
    let (project, nothing) = (project(), folder(&[]));
    finish(
        command(project.path())
            .arg("run")
            .env("PATH", nothing.path()),
    )
    .exits(2)
    .says("the program `cargo`");
}

/// The results folder is a small file system in a mount namespace of the test's own, which is
/// then enlarged.
#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_not_blamed_on_the_project() {
    let project = project();
    let in_namespace = |script: &str| {
        let mut shell = Command::new("unshare");
        shell.args([
            "--map-root-user",
            "--mount",
            "sh",
            "-c",
            script,
            env!("CARGO_BIN_EXE_firmcov"),
        ]);
        finish(shell.current_dir(&project))
    };
    if in_namespace("mkdir .firmcov && mount -t tmpfs none .firmcov").code != 0 {
        return eprintln!("skipped: this system allows no mount namespace");
    }
    let script = r#"mount -t tmpfs -o size=4k none .firmcov
        for size in 16k 100k 400k 2m 200m; do mount -o remount,size=$size .firmcov; "$0" run >/dev/null; echo $?; done"#;
    let ran = in_namespace(script);
    assert_eq!(ran.stdout, "2\n2\n2\n2\n0\n", "{}", ran.stderr);
    assert_eq!(
        ran.stderr.matches("free some disk space").count(),
        4,
        "{}",
        ran.stderr
    );
}
