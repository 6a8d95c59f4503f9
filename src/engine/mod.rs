//! Drives the sequence: read, rewrite, probe, build, test, count.

mod assemble;
mod cases;
mod counting;
mod digest;
mod failures;
pub(crate) mod flaky_list;
mod measure;
pub(crate) mod model_file;
mod nets;
mod one_pass;
mod original;
mod outcomes;
mod project_tests;
mod rerun;
mod session;
mod suspects;
mod transform;

pub(crate) use measure::{Measured, measure};
pub(crate) use project_tests::ProjectTests;
pub(crate) use session::{ORIGINAL, Session};
pub(crate) use transform::{ChangedFile, TransformedVariant, transform};

/// Told how the work goes. A task is the original or a variant, by name. `()` tells no one.
pub(crate) trait Progress: Sync {
    /// So many of the task's tests have ended; none, of no known number, while it builds.
    fn advance(&self, _task: &str, _done: u64, _total: Option<u64>) {}

    fn finish(&self, _task: &str) {}

    fn note(&self, _text: &str) {}
}

impl Progress for () {}
