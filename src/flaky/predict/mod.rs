//! Suspects a test of being flaky by its vocabulary, before it runs (Pinto and others; Haben and others).
//!
//! A suspicion is never evidence.

mod data;
mod evaluation;
mod features;
mod forest;
mod model;

pub(crate) use data::parse_data;
pub(crate) use evaluation::{Evaluation, Metrics, Validation, evaluate};
use features::Description;
pub(crate) use features::describe;
pub(crate) use model::{Model, Suspicion, Word};

/// A test as the learner sees it.
#[derive(Debug)]
pub(crate) struct Test {
    pub id: String,
    pub project: String,
    pub description: Description,
    /// `None` where it isn't known.
    pub flaky: Option<bool>,
    /// Seconds since 1970.
    pub date: Option<i64>,
}

/// The tests of a project or of a data file.
#[derive(Debug, Default)]
pub(crate) struct Tests {
    pub tests: Vec<Test>,
    /// Remarks for the user on what is missing.
    pub notes: Vec<String>,
}
