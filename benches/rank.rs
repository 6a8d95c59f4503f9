//! Times the real binary as it categorises and ranks 100,000 statements with 20,000 tests, and a
//! tenth of that.
//!
//! Run it with `cargo bench --bench rank`. It takes GNU time, and times `FIRMCOV` if that is set.

mod support;

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::ExitCode;

use support::{Cost, time};

const STATEMENTS_A_FILE: usize = 200;
const MOST_SECONDS: f64 = 10.0;
const MOST_MIB: f64 = 1024.0;
/// Of the time, for ten times the size.
const MOST_GROWTH: f64 = 20.0;

fn main() -> ExitCode {
    let small = measure(10_000, 2_000);
    let large = measure(100_000, 20_000);
    let growth = large.cpu_seconds / small.cpu_seconds;
    println!("ten times the size takes {growth:.1} times as long");
    if large.cpu_seconds < MOST_SECONDS && large.mib < MOST_MIB && growth < MOST_GROWTH {
        return ExitCode::SUCCESS;
    }
    eprintln!(
        "the goal is under {MOST_SECONDS} s and {MOST_MIB} MiB, and under {MOST_GROWTH} times as long"
    );
    ExitCode::FAILURE
}

/// Of the categories and the ranking together. The import that comes first is shown, but is no part
/// of the goal.
fn measure(statements: usize, tests: usize) -> Cost {
    let folder = tempfile::tempdir().unwrap();
    write_reports(folder.path(), statements, tests);

    let size = format!("{statements} statements, {tests} tests");
    time_and_print(folder.path(), &size, "history import lcov.info junit.xml");
    let (explain, _) = time_and_print(folder.path(), &size, "flaky explain");
    let (rank, ranking) = time_and_print(folder.path(), &size, "flaky rank");

    let repairs = ranking["order"].as_array().unwrap();
    let gains: Vec<u64> = repairs
        .iter()
        .map(|repair| repair["gain"].as_u64().unwrap())
        .collect();
    assert_eq!(gains.len(), tests / 10);
    assert!(gains[0] > 0 && gains.iter().rev().is_sorted());
    println!(
        "  {} flaky tests, {} flakily covered statements",
        gains.len(),
        ranking["flakily_covered"]
    );

    Cost {
        cpu_seconds: explain.cpu_seconds + rank.cpu_seconds,
        mib: explain.mib.max(rank.mib),
    }
}

fn time_and_print(folder: &Path, size: &str, command: &str) -> (Cost, serde_json::Value) {
    let (cost, answer) = time(folder, command);
    println!(
        "{size}: {command}: {:.2} s of CPU, {:.0} MiB",
        cost.cpu_seconds, cost.mib
    );
    (cost, answer)
}

/// Each test covers half of five files. Every tenth is flaky, and only those reach the last tenth
/// of the files.
fn write_reports(folder: &Path, statements: usize, tests: usize) {
    let mut random = fastrand::Rng::with_seed(0);
    let files = statements / STATEMENTS_A_FILE;
    let mut lcov = String::new();
    let mut junit = String::from("<testsuite>");
    for test in 0..tests {
        let flaky = test % 10 == 0;
        let reachable = if flaky { files } else { files * 9 / 10 };
        for file in random.choose_multiple(0..reachable, 5) {
            writeln!(
                lcov,
                "TN:test_{test}\nSF:module_{}/file_{file}.c",
                file / 10
            )
            .unwrap();
            for line in (1..=STATEMENTS_A_FILE).filter(|_| random.bool()) {
                writeln!(lcov, "DA:{line},1").unwrap();
            }
            lcov += "end_of_record\n";
        }
        let failure = if flaky { "<flakyFailure/>" } else { "" };
        writeln!(junit, "<testcase name=\"test_{test}\">{failure}</testcase>").unwrap();
    }
    fs::write(folder.join("lcov.info"), lcov).unwrap();
    fs::write(folder.join("junit.xml"), junit + "</testsuite>").unwrap();
}
