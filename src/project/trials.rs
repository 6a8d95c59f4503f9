//! Running a few tests at a time, many times over, on a build with planted faults.

use std::time::Duration;

use super::runs::Outcome;
use crate::coverage::Hits;
use crate::error::Result;

/// Some tests, with one fault on or with none.
pub(crate) struct Trial<'t> {
    /// The address of the fault's first slot.
    pub fault: Option<u32>,
    pub tests: &'t [&'t str],
    /// For each test and each fixture.
    pub most_steps: u64,
    /// Likewise.
    pub timeout: Duration,
}

/// What one test did in a trial, over all its invocations.
pub(crate) struct TrialResult {
    pub test: String,
    pub outcome: Outcome,
    /// The most that an invocation or a fixture took.
    pub steps: u64,
    /// By address, with `initialised`.
    pub hits: Hits,
    /// What ran outside any test during the trial, such as static initialisers.
    pub initialised: Hits,
    /// Its process ended before it could tell all of its hits.
    pub has_lost_hits: bool,
}

/// Runs trials, one after another.
pub(crate) trait Tester: Send {
    /// A test that is no longer found, or that an earlier one kept from running, has no result.
    fn run(&mut self, trial: &Trial<'_>) -> Result<Vec<TrialResult>>;

    /// Whether a process that has run this test is still there to run it again.
    fn has_run(&self, _test: &str) -> bool {
        false
    }

    /// Ends its processes. Those that follow have `fault` on from their start, and so do their
    /// children.
    fn renew(&mut self, _fault: Option<u32>) {}
}

/// The testers of one build.
pub(crate) trait Testers: Sync {
    /// How many may work at once.
    fn count(&self) -> usize;

    /// Whether one process runs many tests, so that what one leaves in memory can reach the next.
    fn share_processes(&self) -> bool;

    /// `number` is below [`Self::count`].
    fn start(&self, number: usize) -> Result<Box<dyn Tester + '_>>;

    /// Puts back any build output that tests have changed. No trial is running.
    fn restore_output(&self) -> Result<()> {
        Ok(())
    }
}

/// What is done with the testers of a build.
pub(crate) type TrialWork<'w> = &'w mut dyn FnMut(&dyn Testers) -> Result<()>;
