//! Copies of a project to build in, and the child processes that run there.
//!
//! A run first freezes the user's files: `survey` lists them, and `mirror` brings the `snapshot` in
//! line with that list. Each sandbox is then mirrored from the snapshot, with its own changes.

mod copy;
mod export;
mod file_states;
mod ignored;
mod interrupts;
mod listing;
mod logs;
mod mirror;
mod output;
mod process;
mod pruning;
mod repository;
mod snapshot;
mod survey;
mod workshop;

pub(crate) use copy::Sandbox;
pub(crate) use export::copy_project;
pub(crate) use file_states::{FileStates, stamp_of};
pub(crate) use interrupts::{stop_if_interrupted, watch_for_interrupts};
pub(crate) use logs::{last_lines, read_log, stop_if_disk_is_full};
pub(crate) use process::{Ended, Process};
pub(crate) use pruning::{note_use, prune};
pub(crate) use workshop::Workshop;

#[cfg(test)]
mod tests;
