//! How a caller learns how the work goes.

/// The name of the task that builds and tests the original.
pub(crate) const ORIGINAL: &str = "original";
/// The name of the task that tries planted faults. It counts those, and not tests.
pub(crate) const FAULTS: &str = "planted faults";

/// A task is the original or a variant, by name. `()` tells no one.
pub(crate) trait Progress: Sync {
    /// So many of the task's tests have ended; none, of no known number, while it builds.
    fn advance(&self, _task: &str, _done: u64, _total: Option<u64>) {}

    fn finish(&self, _task: &str) {}

    fn note(&self, _text: &str) {}
}

impl Progress for () {}
