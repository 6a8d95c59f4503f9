//! What decides, beside the project's own settings, how Java tests are spread over JVMs.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};

/// It stays the same throughout a run, so that each round spreads the tests alike.
#[derive(Debug, Default)]
pub(crate) struct Forking {
    /// `--forks`: this many JVMs, whatever the build allows.
    pub forks: Option<usize>,
    /// `--jobs`, if it was given.
    pub jobs: Option<usize>,
    /// What each test took in an earlier run, by id.
    pub recorded_seconds: BTreeMap<String, f64>,
    /// The build has planted faults.
    pub is_for_faults: bool,
    keeps_to_builds_forks: AtomicBool,
}

impl Forking {
    pub fn new(forks: Option<usize>, jobs: Option<usize>) -> Self {
        Self {
            forks,
            jobs,
            ..Self::default()
        }
    }

    /// From now on, no more JVMs run at once than the build itself would fork.
    pub fn keep_to_builds_forks(&self) {
        self.keeps_to_builds_forks.store(true, Ordering::Relaxed);
    }

    pub fn keeps_to_builds_forks(&self) -> bool {
        self.keeps_to_builds_forks.load(Ordering::Relaxed)
    }
}
