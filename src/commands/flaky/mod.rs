//! The commands about flaky tests. Each gives its answer as a value, and tells a `Progress` of what
//! it remarks on the way.

mod excuses;
mod explain;
mod history;
mod inspect;
mod known;
mod list;
mod order_commands;
mod orders;
mod output_file;
mod overview;
mod predict;
mod quarantine;
mod rank;
mod stored;
mod stored_baseline;
mod triage;
mod unreached;
mod verify;

pub(crate) use explain::explain;
pub(crate) use history::{ImportInputs, ImportLabels};
pub(crate) use inspect::inspect;
pub(crate) use list::{clear, list};
pub(crate) use orders::{OrderBudget, replay_order, search_orders};
pub(crate) use overview::report_history;
pub(crate) use predict::{Learning, TestSupply, evaluate, scan, train};
pub(crate) use quarantine::quarantine;
pub(crate) use rank::{CostSource, rank};
pub(crate) use stored::StoredProject;
pub(crate) use triage::{TriageRequest, triage};
pub(crate) use verify::{ProofRequest, verify};
