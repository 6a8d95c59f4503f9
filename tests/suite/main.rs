//! firmcov as its users meet it: the real binary, on real projects.

mod audit;
mod browser;
mod gates;
mod reports;

mod predict;

mod repair;

mod support;

mod cargo_projects;
mod counting;
mod faults;
mod gradle_projects;
mod maven_projects;

mod formats;
mod generated;
mod history;
mod manual;
mod orders;
mod programs;
mod rules;
mod traps;
mod triage;
