//! firmcov's own time and memory on generated sources of 10,000 and 100,000 lines, with a test for
//! each 20 lines.

use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};

#[path = "support/generated.rs"]
mod generated;

/// `None` once the process has ended.
fn peak_kib(process: u32) -> Option<u64> {
    let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
    let peak = status
        .lines()
        .find_map(|line| line.strip_prefix("VmHWM:"))?;
    peak.split_whitespace().next()?.parse().ok()
}

/// Prints the wall time, and the peak memory of firmcov without its children.
fn measure(root: &Path, lines: usize, arguments: &str) {
    let firmcov = std::env::var("FIRMCOV").unwrap_or(env!("CARGO_BIN_EXE_firmcov").into());
    let start = Instant::now();
    let mut child = Command::new(firmcov)
        .args(arguments.split(' '))
        .current_dir(root)
        .stdout(Stdio::null())
        .stderr(Stdio::null())
        .spawn()
        .unwrap();
    let mut kib = 0;
    while child.try_wait().unwrap().is_none() {
        kib = peak_kib(child.id()).unwrap_or(kib);
        std::thread::sleep(Duration::from_millis(5));
    }
    assert!(
        child.wait().unwrap().success(),
        "firmcov {arguments} failed"
    );
    assert!(kib > 0, "the memory of a process could not be read");
    println!(
        "{lines} lines, firmcov {arguments}: {:.2} s, {} MiB",
        start.elapsed().as_secs_f64(),
        kib / 1024
    );
}

fn main() {
    for lines in [10_000, 100_000] {
        let root = tempfile::tempdir().unwrap();
        generated::write_rust(&root.path().join("rust"), lines);
        generated::write_java(&root.path().join("java"), lines);

        for arguments in [
            "transform rust/src --json",
            "transform java/src/main --json",
            "run rust",
        ] {
            measure(root.path(), lines, arguments);
        }
    }
}
