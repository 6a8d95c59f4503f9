//! Holds `--reuse` against a cold run, at each of a project's last commits.

use serde_json::Value;

use crate::checkout::Checkout;
use crate::median;

const COMMITS: usize = 30;
const COMPARED: [&str; 3] = ["criteria", "cases", "files"];

pub fn compare(project: &Checkout) {
    let count = format!("--max-count={}", COMMITS + 1);
    let log = project.git(&[
        "rev-list",
        "--first-parent",
        "--reverse",
        "--abbrev-commit",
        &count,
        "HEAD",
    ]);
    let mut commits = log.lines();
    project.git(&["checkout", "--force", commits.next().unwrap()]);
    project.firmcov(&[]);

    let mut shares = Vec::new();
    let mut equal = 0;
    for commit in commits {
        project.git(&["checkout", "--force", commit]);
        let cold = project.copy();
        let Ok(cold_seconds) = cold.try_firmcov(&[]).map(|it| it.seconds) else {
            assert!(project.try_firmcov(&["--reuse"]).is_err());
            println!("{commit}: refused, both cold and with --reuse");
            continue;
        };
        let seconds = project.firmcov(&["--reuse"]).seconds;
        let reused = project.last_report();

        let differences = differences(&reused, &cold.last_report());
        equal += usize::from(differences.is_empty());
        let ran = reused["reuse"]["ran"].as_f64().unwrap();
        shares.push(100.0 * ran / test_ids(&reused).len() as f64);
        println!(
            "{commit}: {ran} tests, {seconds:.1} s, cold {cold_seconds:.1} s; most for {}; \
             different: {differences:?}",
            reused["reuse"]["reasons"][0]["message"]
        );
    }

    println!(
        "{}: {equal} of {} commits equal; tests run: {:.1}% in the mean, {:.1}% in the median",
        project.name,
        shares.len(),
        shares.iter().sum::<f64>() / shares.len() as f64,
        median(shares.clone())
    );
}

/// The parts of the reports that differ, and the files in which they do.
fn differences(reused: &Value, cold: &Value) -> Vec<String> {
    let mut parts = Vec::new();
    for key in COMPARED {
        assert!(!cold[key].is_null(), "the report has no {key}");
        if reused[key] != cold[key] {
            parts.push(key.to_owned());
        }
    }
    if findings(reused) != findings(cold) {
        parts.push("findings".into());
    } else if reused["findings"] != cold["findings"] {
        parts.push("only the findings' order or nearest tests".into());
    }
    if test_ids(reused) != test_ids(cold) {
        parts.push("tests".into());
    }

    let files = reused["files"].as_array().unwrap();
    for file in cold["files"].as_array().unwrap() {
        if !files.contains(file) {
            parts.push(file["path"].as_str().unwrap().into());
        }
    }
    parts
}

/// Without what follows from single tests' hits, which in Java may depend on what the JVM has
/// done before, as the order of `Class.getMethods` does.
fn findings(report: &Value) -> Vec<Value> {
    let mut findings = report["findings"].as_array().unwrap().clone();
    for finding in &mut findings {
        finding["nearest_test"].take();
    }
    findings.sort_by_key(|finding| finding["id"].to_string());
    findings
}

fn test_ids(report: &Value) -> Vec<&str> {
    let tests = report["tests"].as_array().unwrap().iter();
    let mut ids: Vec<&str> = tests.map(|test| test["id"].as_str().unwrap()).collect();
    ids.sort_unstable();
    ids
}
