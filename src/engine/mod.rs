//! Drives the sequence: read, rewrite, probe, build, test, count.

mod assemble;
mod audit;
mod cases;
mod copies;
mod counting;
mod digest;
mod failures;
mod flaky_list;
mod import;
mod library;
mod measure;
pub(crate) mod model_file;
mod nets;
mod one_pass;
mod orders;
mod original;
mod outcomes;
mod project_tests;
mod rerun;
mod run;
mod session;
mod sources;
mod suspects;
mod transform;
mod workers;

pub(crate) use audit::audit;
pub(crate) use copies::{require_room, write_copies};
pub use import::import_coverage;
pub(crate) use import::{ImportedHistory, import_history};
pub use library::Run;
pub(crate) use orders::{
    OrderBudget, OrderReport, ReproducibleFinding, replay_order, search_orders,
};
pub(crate) use project_tests::ProjectTests;
pub(crate) use run::{judge_merged, run};
pub(crate) use transform::{ChangedFile, TransformedVariant, transform};
pub(crate) use workers::with_deep_stack;

/// Told how the work goes. A task is the original or a variant, by name. `()` tells no one.
pub(crate) trait Progress: Sync {
    /// So many of the task's tests have ended; none, of no known number, while it builds.
    fn advance(&self, _task: &str, _done: u64, _total: Option<u64>) {}

    fn finish(&self, _task: &str) {}

    fn note(&self, _text: &str) {}
}

impl Progress for () {}
