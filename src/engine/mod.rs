//! Drives a measurement: read, rewrite, probe, build, test, count.
//!
//! `baseline` builds and tests the original, `rerun` each variant that can't be derived from it,
//! and `assemble` puts what they showed together.

mod assemble;
mod baseline;
mod code;
mod drafts;
pub(crate) mod flaky_list;
mod inputs;
mod lessons;
mod measure;
pub(crate) mod model_file;
mod mutate;
mod outcomes;
mod planting;
mod probed_sandbox;
mod probing;
mod progress;
mod project_tests;
mod recording;
mod rerun;
mod reusing;
mod session;
mod source_plan;
mod surveying;
#[cfg(test)]
mod tests;
mod transform;

pub(crate) use measure::{measure, measure_for_merging};
pub(crate) use mutate::mutate;
pub(crate) use progress::{FAULTS, ORIGINAL, Progress};
pub(crate) use project_tests::ProjectTests;
pub(crate) use session::Session;
pub(crate) use transform::{ChangedFile, TransformedVariant, transform};
