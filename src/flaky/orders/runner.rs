//! What the search needs of a project.

use crate::error::Result;

#[derive(Clone, Debug)]
pub(crate) struct RanTest {
    pub id: String,
    pub passed: bool,
}

pub(crate) trait OrderRunner {
    /// Runs each order in fresh processes. For each, it gives the tests that ran, in the order in
    /// which they began.
    fn run(&self, orders: &[Vec<String>]) -> Result<Vec<Vec<RanTest>>>;
}
