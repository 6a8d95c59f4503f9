//! firmcov beside the peer's own coverage run: Cargo under `-Cinstrument-coverage`, or Maven under
//! JaCoCo.
//!
//! `cargo bench --bench peers -- JOB [PROJECT...] [--FLAG=VALUE...]`. The flags go to `firmcov run`.
//!
//! - `cold`: both engines, cold and after an edit. Without a project it takes its own samples.
//! - `edits`: `--reuse` after each of 20 seeded edits of one function.
//! - `mutants`: `firmcov mutate`, which then takes the flags, beside PIT or cargo-mutants.
//! - `replay`: `--reuse` against a cold run, at each of the last 30 commits.
//! - `unchanged`: `--reuse` with nothing changed. Without a project it generates 100,000 lines.

mod checkout;
mod cold;
mod edits;
#[path = "../support/generated.rs"]
mod generated;
mod mutants;
mod replay;
mod samples;

use std::path::Path;

use checkout::Checkout;

const GENERATED_LINES: usize = 100_000;

fn main() {
    // Cargo adds `--bench`.
    let arguments = std::env::args().skip(1).filter(|it| it != "--bench");
    let (flags, words): (Vec<String>, Vec<String>) = arguments.partition(|it| it.starts_with('-'));
    let job = words.first().map_or("cold", String::as_str);

    let mut projects = Vec::new();
    for path in words.iter().skip(1) {
        projects.push(Checkout::copy_of(path, Path::new(path), &flags));
    }
    if projects.is_empty() {
        projects = own_projects(job);
    }

    for project in &projects {
        match job {
            "cold" => cold::compare(project),
            "edits" => edits::compare(project),
            "mutants" => mutants::compare(project),
            "replay" => replay::compare(project),
            "unchanged" => time_unchanged(project),
            _ => panic!("the jobs are cold, edits, mutants, replay and unchanged"),
        }
    }
}

fn own_projects(job: &str) -> Vec<Checkout> {
    match job {
        "cold" => vec![
            Checkout::of("hot loop in Rust", &samples::HOT_RUST),
            Checkout::of("hot loop in Java", &samples::HOT_JAVA),
            Checkout::of("waiting tests in Java", &samples::WAITING_JAVA),
        ],
        "unchanged" => {
            let rust = Checkout::of("generated Rust", &[]);
            generated::write_rust(rust.root(), GENERATED_LINES);
            let java = Checkout::of("generated Java", &[]);
            generated::write_java(java.root(), GENERATED_LINES);
            vec![rust, java]
        }
        _ => panic!("name a job, and for edits, mutants or replay a project"),
    }
}

fn time_unchanged(project: &Checkout) {
    project.firmcov(&[]);
    let seconds = (0..5).map(|_| project.firmcov(&["--reuse"]).seconds);
    let seconds = median(seconds.collect());
    println!("{}, nothing changed: {seconds:.2} s", project.name);
}

fn median(mut figures: Vec<f64>) -> f64 {
    figures.sort_by(f64::total_cmp);
    (figures[(figures.len() - 1) / 2] + figures[figures.len() / 2]) / 2.0
}
