//! Analyses of flaky tests, and of the coverage that rests on them.

pub(crate) mod explain;
pub(crate) mod orders;
pub(crate) mod predict;
pub(crate) mod rank;
pub(crate) mod statistics;
pub(crate) mod triage;
