//! The commands about flaky tests. Each gives its answer as a value, and tells a `Progress` of what
//! it remarks on the way.

mod explain;
mod history;
mod inspect;
mod list;
mod order_commands;
mod orders;
mod predict;
mod rank;
mod stored;
mod triage;

pub(crate) use explain::explain;
pub(crate) use history::ImportInputs;
pub(crate) use inspect::inspect;
pub(crate) use list::{clear, list};
pub(crate) use orders::{OrderBudget, replay_order, search_orders};
pub(crate) use predict::{Learning, TestSupply, evaluate, scan, train};
pub(crate) use rank::{CostSource, rank};
pub(crate) use stored::StoredProject;
pub(crate) use triage::{BaselineSource, TriageRequest, triage};
