//! Flaky tests: history, orders, prediction, repair and triage.

mod gates;
mod history;
mod orders;
mod predict;
mod repair;
mod triage;
