//! The original: probed, built and tested, with its repeats and retries.

mod building;
mod failures;
mod fault_withdrawal;
mod macro_withdrawal;
mod memory;
mod original;
mod quarantine;
mod suspects;
mod testing;
mod withdrawal;

pub(super) use building::{check_original, run_original};
pub(super) use failures::require_passing;
pub(super) use original::ProbedOriginal;
pub(super) use quarantine::retry_quarantined;
pub(super) use suspects::repeat_suspects;
pub(super) use testing::{Baseline, take_baseline};
