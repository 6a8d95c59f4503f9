//! Timing the real binary with GNU time.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

#[derive(Clone, Copy)]
pub struct Cost {
    pub cpu_seconds: f64,
    pub mib: f64,
}

/// Runs `firmcov --json COMMAND` in `folder`, and gives its cost and its answer.
pub fn time(folder: &Path, command: &str) -> (Cost, serde_json::Value) {
    let firmcov = env::var("FIRMCOV").unwrap_or(env!("CARGO_BIN_EXE_firmcov").into());
    let output = Command::new("time")
        .current_dir(folder)
        .args(["--format=%U %S %M", "--output=cost", &firmcov, "--json"])
        .args(command.split(' '))
        .output()
        .expect("GNU time is installed");
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );

    let text = fs::read_to_string(folder.join("cost")).unwrap();
    let figures: Vec<f64> = text
        .split_whitespace()
        .map(|figure| figure.parse().unwrap())
        .collect();
    let [user_seconds, system_seconds, kib] = figures[..] else {
        panic!("GNU time wrote {text:?}");
    };

    let cost = Cost {
        cpu_seconds: user_seconds + system_seconds,
        mib: kib / 1024.0,
    };
    (cost, serde_json::from_slice(&output.stdout).unwrap())
}
