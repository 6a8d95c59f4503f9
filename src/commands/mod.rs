//! What each command does, callable without a terminal.

mod audit;
mod copies;
mod demo;
pub(crate) mod flaky;
mod import;
mod library;
mod out_folder;
mod rules;
mod run;

pub(crate) use audit::audit;
pub(crate) use copies::{require_room, write_copies};
pub(crate) use demo::{GAMED_SOURCE, demo, gamed_demo};
pub use import::import_coverage;
pub(crate) use import::{ImportedHistory, import_history};
pub use library::Run;
pub(crate) use out_folder::{clear_out_folder, write_out_folder};
pub(crate) use rules::summarise_rules;
pub(crate) use run::{judge_merged, run};
