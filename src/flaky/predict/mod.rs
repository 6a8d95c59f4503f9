//! Suspects a test of being flaky by its vocabulary, before it runs (Pinto and others; Haben and others).
//!
//! A suspicion is never evidence: nothing here writes to the store.

mod data;
mod evaluation;
mod features;
mod forest;
mod model;
mod project_tests;

use std::collections::HashSet;
use std::path::Path;

use crate::error::Result;
use crate::store::Store;
pub(crate) use data::read_data;
pub(crate) use evaluation::{Evaluation, Metrics, Validation, evaluate};
use features::Description;
pub(crate) use model::{Model, Suspicion, Word};
pub(crate) use project_tests::ProjectTests;

/// A test as the learner sees it.
#[derive(Debug)]
pub(crate) struct Test {
    pub id: String,
    project: String,
    description: Description,
    /// `None` where it isn't known.
    pub flaky: Option<bool>,
    /// Seconds since 1970.
    date: Option<i64>,
}

/// The tests of a project or of a data file.
#[derive(Debug, Default)]
pub(crate) struct Tests {
    pub tests: Vec<Test>,
    /// Remarks for the user on what is missing.
    pub notes: Vec<String>,
}

/// Those of `ids` whose source is found in the project at `root`, the most suspect first, and remarks for the user.
pub(crate) fn suspects<'a>(
    root: &Path,
    store: Option<&Store>,
    model: &Model,
    ids: impl IntoIterator<Item = &'a str>,
) -> Result<(Vec<Suspicion>, Vec<String>)> {
    let ids: HashSet<&str> = ids.into_iter().collect();
    let project = ProjectTests::find(root, store, ids.iter().copied())?;
    let Tests { mut tests, notes } = project.describe(model.code_under_test);
    tests.retain(|test| ids.contains(test.id.as_str()));
    Ok((model.scan(&tests), notes))
}
