//! `firmcov run --watch`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, Stdio};
use std::sync::mpsc::channel;
use std::thread;
use std::time::Duration;

use rustix::process::{Pid, Signal, kill_process};
use serde_json::Value;

use crate::support::{MANIFEST, command, firmcov, folder, write};

/// Only a broken watch comes near it.
const PATIENCE: Duration = Duration::from_secs(300);

/// Its test saves `$NEXT` as a source of the user's, once: a save in the middle of a run.
const LIBRARY: &str = r#"pub mod more;
pub fn f(n: u8) -> u8 { if n > 1 { 1 } else { 0 } }
#[test] fn t() {
    f(0);
    let path = |name| std::env::var(name).unwrap();
    let _ = std::fs::rename(path("NEXT"), path("SOURCE"));
}"#;

/// Ends the watch if the test fails.
struct Watching(Child);

impl Drop for Watching {
    fn drop(&mut self) {
        let _ = self.0.kill();
    }
}

#[test]
fn each_save_gives_one_run_whatever_became_of_the_last() {
    let project = folder(&[
        ("Cargo.toml", MANIFEST),
        (".gitignore", "*.log"),
        ("src/lib.rs", LIBRARY),
        ("src/more.rs", ""),
    ]);
    let root = project.path();
    let aside = folder(&[("next", "pub fn g() -> u8 { \"no number\" }")]);
    let log = aside.path().join("log");
    let child = command(root)
        .args(["run", "--watch", "--json", "--min=statement=100"])
        .args(["--out=report", "--store=history"])
        .env("NEXT", aside.path().join("next"))
        .env("SOURCE", root.join("src/more.rs"))
        .stdout(Stdio::piped())
        .stderr(fs::File::create(&log).unwrap())
        .spawn();
    let mut watching = Watching(child.unwrap());
    let (sender, lines) = channel();
    let stdout = BufReader::new(watching.0.stdout.take().unwrap());
    thread::spawn(move || stdout.lines().try_for_each(|it| sender.send(it.unwrap())));
    let next =
        || -> Value { serde_json::from_str(&lines.recv_timeout(PATIENCE).unwrap()).unwrap() };
    let statements = |report: Value| report["criteria"]["statement"]["total"].clone();

    assert_eq!(statements(next()), 3);
    assert_eq!(next()["exit_code"], 3);

    let unwatched = ["target/debug/x", "src/.more.rs.swp", "build.log"];
    write(root, &unwatched.map(|name| (name, "")));
    // One step, as an editor's: no run may see the file empty.
    write(aside.path(), &[("saved", "pub fn g() -> u8 { 2 }")]);
    fs::rename(aside.path().join("saved"), root.join("src/more.rs")).unwrap();
    assert_eq!(statements(next()), 4);

    write(root, &[("data/new/input.txt", "")]);
    assert_eq!(statements(next()), 4);

    kill_process(Pid::from_child(&watching.0), Signal::INT).unwrap();
    assert_eq!(watching.0.wait().unwrap().code(), Some(130));
    let said = fs::read_to_string(log).unwrap();
    let changes = said.lines().filter_map(|it| it.strip_prefix("changed: "));
    let expected = ["src/more.rs", "src/more.rs", "data/new/input.txt"];
    assert_eq!(changes.collect::<Vec<_>>(), expected, "{said}");
}

#[test]
fn a_folder_without_a_project_is_not_watched() {
    firmcov(folder(&[]).path(), &["run", "--watch"]).exits(2);
}
