//! firmcov as its users meet it: the real binary, on real projects.

mod audit;
mod browser;
mod cargo_projects;
mod counting;
mod faults;
mod formats;
mod gates;
mod generated;
mod gradle_projects;
mod history;
mod manual;
mod maven_projects;
mod orders;
mod predict;
mod programs;
mod repair;
mod reports;
mod rules;
mod support;
mod traps;
mod triage;
