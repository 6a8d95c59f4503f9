//! firmcov as its users meet it: the real binary, on real projects.

mod audit;
mod browser;
mod gates;
mod reports;

mod predict;

mod repair;

mod support;

mod cargo_projects;
mod faults;
mod gradle_projects;
mod maven_projects;

mod formats;
mod history;
mod orders;
mod triage;
