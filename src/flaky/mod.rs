//! Analyses of flaky tests, and of the coverage that rests on them.
//!
//! They are functions of plain data: `commands::flaky` loads what they need, and `report::flaky`
//! words what they find.

pub(crate) mod explain;
pub(crate) mod harm;
pub(crate) mod orders;
pub(crate) mod overview;
pub(crate) mod predict;
pub(crate) mod rank;
pub(crate) mod rate;
pub(crate) mod record;
pub(crate) mod statistics;
pub(crate) mod triage;
