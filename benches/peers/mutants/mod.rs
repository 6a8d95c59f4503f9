//! `firmcov mutate` beside PIT or cargo-mutants, each on a cold copy: their CPU times, and their
//! verdicts on the faults that both plant.

mod cargo_mutants;
mod pit;

use std::fs;

use serde_json::Value;

use crate::checkout::Checkout;

const OUT: &str = "target/mutants";

/// What both tools say of one fault, or of all that are of one kind in one place.
struct Pair {
    place: String,
    /// How many faults it stands for.
    count: usize,
    killed_by_us: usize,
    killed_by_peer: usize,
}

struct PeerRun {
    cpu_seconds: f64,
    mutants: usize,
    pairs: Vec<Pair>,
}

pub fn compare(project: &Checkout) {
    let ours = project.copy();
    let cpu_seconds = ours.mutate(&["--out", OUT]).cpu_seconds;
    let read = |name: &str| -> Value {
        serde_json::from_slice(&fs::read(ours.root().join(OUT).join(name)).unwrap()).unwrap()
    };
    let report = read("report.json");
    let faults = items(&report["mutants"]);
    println!(
        "{}: {} faults in {cpu_seconds:.1} s",
        project.name,
        faults.len()
    );

    let peer = if project.is_rust() {
        cargo_mutants::run(&project.copy(), faults, &read("mutation-report.json"))
    } else {
        pit::run(&project.copy(), faults)
    };
    let (mut paired, mut differing) = (0, 0);
    for pair in &peer.pairs {
        let difference = pair.killed_by_us.abs_diff(pair.killed_by_peer);
        paired += pair.count;
        differing += difference;
        if difference > 0 {
            let (us, them) = (pair.killed_by_us, pair.killed_by_peer);
            println!("  {}: we kill {us}, and the peer {them}", pair.place);
        }
    }
    println!(
        "the peer: {} faults in {:.1} s, {:.1} times ours; {} of {paired} paired verdicts agree",
        peer.mutants,
        peer.cpu_seconds,
        peer.cpu_seconds / cpu_seconds,
        paired - differing
    );
}

fn items(list: &Value) -> &[Value] {
    list.as_array().unwrap()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}

fn is_killed(fault: &Value) -> bool {
    fault["status"] == "killed"
}
