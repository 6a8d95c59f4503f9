//! Timing the real binary with GNU time.

use std::path::Path;
use std::process::Command;
use std::{env, fs};

#[derive(Clone, Copy)]
pub struct Cost {
    pub cpu_seconds: f64,
    pub mib: f64,
}

pub fn time(folder: &Path, command: &str) -> (Cost, serde_json::Value) {
    let firmcov = env::var("FIRMCOV")
        .ok()
        .or(option_env!("CARGO_BIN_EXE_firmcov").map(Into::into))
        .unwrap();
    let mut timed = Command::new("time");
    timed
        .current_dir(folder)
        .args(["--format=%U %S %M", "--output=cost", &firmcov, "--json"])
        .args(command.split(' '));
    let output = timed.output().expect("GNU time is installed");
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    let figures = fs::read_to_string(folder.join("cost")).unwrap();
    let figures: Vec<f64> = figures
        .split_whitespace()
        .map(|figure| figure.parse().unwrap())
        .collect();
    let cost = Cost {
        cpu_seconds: figures[0] + figures[1],
        mib: figures[2] / 1024.0,
    };
    (cost, serde_json::from_slice(&output.stdout).unwrap())
}
