//! Analyses of flaky tests, and of the coverage that rests on them.

pub(crate) mod orders;
pub(crate) mod rank;
mod statistics;
pub(crate) mod triage;
