//! Measures triage with the real binary, or with `FIRMCOV` if that is set.
//!
//! `cargo bench --bench triage` times a day of a large CI. `cargo bench --bench triage -- FOLDER`
//! replays the real history in that folder.

mod day;
mod replay;
#[path = "../support/mod.rs"]
mod support;

use std::path::Path;
use std::process::ExitCode;

fn main() -> ExitCode {
    match std::env::args().skip(1).find(|it| it != "--bench") {
        Some(folder) => replay::replay(Path::new(&folder)),
        None => return day::time_a_day(),
    }
    ExitCode::SUCCESS
}
