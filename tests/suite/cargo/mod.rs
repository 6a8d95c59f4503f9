//! Cargo projects, sandboxes and child processes.

mod cargo_projects;
mod faults;
