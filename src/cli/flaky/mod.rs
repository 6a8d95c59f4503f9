//! `firmcov flaky`: a file a subcommand.

mod clear;
mod command;
mod explain;
mod list;
mod orders;
mod quarantine;
mod rank;
mod stored;
mod verify;

pub(super) use command::{Command, run};
pub(super) use stored::stored_project;
