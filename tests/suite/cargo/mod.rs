//! Cargo projects, sandboxes and child processes.

mod cargo_projects;
mod faults;
mod fixtures;
mod real_builds;
mod side_by_side;
mod warm_runs;
