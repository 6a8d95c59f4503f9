//! What each command does, callable without a terminal.

mod audit;
mod copies;
pub(crate) mod flaky;
mod import;
mod library;
mod run;

pub(crate) use audit::audit;
pub(crate) use copies::{require_room, write_copies};
pub use import::import_coverage;
pub(crate) use import::{ImportedHistory, import_history};
pub use library::Run;
pub(crate) use run::{judge_merged, run};
