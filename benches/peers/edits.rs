//! `--reuse` beside the peer's warm run, after each of a series of edits of one function.

use std::fs;

use serde_json::Value;

use crate::checkout::Checkout;
use crate::median;

const EDITS: usize = 20;
const SEED: u64 = 1;

/// The line on which the body of a function begins.
struct Place {
    file: String,
    /// From 0.
    line: usize,
}

/// Of the runs after one edit.
struct Costs {
    firmcov: f64,
    peer: f64,
    /// In Rust: Cargo's own rebuild, and the tests that ran, spread over all processors.
    floor: Option<f64>,
    share_of_tests: f64,
}

pub fn compare(project: &Checkout) {
    let peer = project.copy();
    peer.peer();
    let mut places = places_of_functions(project);
    fastrand::Rng::with_seed(SEED).shuffle(&mut places);
    places.truncate(EDITS);

    let mut all = Vec::new();
    for place in &places {
        add_statement(project, place);
        add_statement(&peer, place);
        let costs = costs_of_edit(project, &peer);
        println!(
            "{}:{}: {:.2} s, peer {:.2} s, {:.1}% of the tests",
            place.file,
            place.line + 1,
            costs.firmcov,
            costs.peer,
            100.0 * costs.share_of_tests
        );
        all.push(costs);
    }

    let median_of = |figure: fn(&Costs) -> f64| median(all.iter().map(figure).collect());
    println!(
        "{}, medians: {:.2} s, peer {:.2} s, {:.2}x, {:.1}% of the tests",
        project.name,
        median_of(|it| it.firmcov),
        median_of(|it| it.peer),
        median_of(|it| it.firmcov / it.peer),
        median_of(|it| 100.0 * it.share_of_tests)
    );
    let excesses = all.iter().filter_map(|it| Some(it.firmcov - it.floor?));
    if project.is_rust() {
        let excess = median(excesses.collect());
        println!("beyond Cargo's rebuild and the tests that ran: {excess:+.2} s");
    }
}

fn costs_of_edit(project: &Checkout, peer: &Checkout) -> Costs {
    let firmcov = project.firmcov(&["--reuse"]).seconds;
    let report = project.last_report();
    let tests = report["tests"].as_array().unwrap();
    let ran: Vec<&Value> = tests.iter().filter(|it| it["reused"] != true).collect();

    let rebuild = peer
        .is_rust()
        .then(|| peer.cargo_test(&["--no-run"]).seconds);
    let processors = std::thread::available_parallelism().unwrap().get();
    let test_seconds: f64 = ran.iter().filter_map(|it| it["seconds"].as_f64()).sum();
    Costs {
        firmcov,
        peer: rebuild.unwrap_or(0.0) + peer.peer().seconds,
        floor: rebuild.map(|rebuild| rebuild + test_seconds / processors as f64),
        share_of_tests: ran.len() as f64 / tests.len() as f64,
    }
}

/// Of all measured functions whose head is on one line. It makes the first, cold run.
fn places_of_functions(project: &Checkout) -> Vec<Place> {
    let out = tempfile::tempdir().unwrap();
    project.firmcov(&["--out", out.path().to_str().unwrap()]);
    let lcov = fs::read_to_string(out.path().join("lcov.info")).unwrap();

    let mut places = Vec::new();
    for section in lcov.split("SF:").skip(1) {
        let file = section.lines().next().unwrap();
        let text = fs::read_to_string(project.root().join(file)).unwrap();
        let lines: Vec<&str> = text.lines().collect();
        for function in section.lines().filter_map(|it| it.strip_prefix("FN:")) {
            let number: usize = function.split(',').next().unwrap().parse().unwrap();
            if takes_a_first_statement(&lines[number - 1..]) {
                places.push(Place {
                    file: file.into(),
                    line: number - 1,
                });
            }
        }
    }
    places
}

/// Nothing may stand before a Java constructor's call of another.
fn takes_a_first_statement(lines: &[&str]) -> bool {
    let calls_constructor = |line: &&str| line.contains("super(") || line.contains("this(");
    lines[0].contains('(')
        && lines[0].trim_end().ends_with('{')
        && !lines.iter().take(3).any(calls_constructor)
}

/// On a line of its own, so all code below it moves, as it does after a real edit.
fn add_statement(project: &Checkout, place: &Place) {
    let statement = if project.is_rust() {
        "let _edited = 1;\n"
    } else {
        "int edited = 1;\n"
    };
    let path = project.root().join(&place.file);
    let text = fs::read_to_string(&path).unwrap();

    let mut lines: Vec<&str> = text.split_inclusive('\n').collect();
    let mut unedited = (0..lines.len()).filter(|&index| lines[index] != statement);
    let head = unedited.nth(place.line).unwrap();
    lines.insert(head + 1, statement);
    fs::write(path, lines.concat()).unwrap();
}
