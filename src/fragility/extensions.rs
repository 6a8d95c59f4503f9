//! What a program adds to the figures of a report.

use std::sync::Arc;

use super::indices::FragilityIndex;
use crate::coverage::{AnyCriterion, CoverageCriterion, Criterion};
use crate::error::{Error, Result};

#[derive(Clone, Debug, Default)]
pub(crate) struct Extensions {
    pub criteria: Vec<Arc<dyn CoverageCriterion>>,
    pub indices: Vec<Arc<dyn FragilityIndex>>,
}

impl Extensions {
    /// The `chosen` built-in criteria, and then the program's own.
    pub fn criteria_after(&self, chosen: &[Criterion]) -> Result<Vec<AnyCriterion>> {
        let mut criteria: Vec<AnyCriterion> = chosen.iter().copied().map(Into::into).collect();
        let mut names = Criterion::ALL.map(Criterion::name).to_vec();
        for own in &self.criteria {
            if names.contains(&own.name()) {
                return Err(Error::input(format!(
                    "two criteria are named `{}`; give yours another name",
                    own.name()
                )));
            }
            names.push(own.name());
            criteria.push(AnyCriterion::Own(Arc::clone(own)));
        }
        Ok(criteria)
    }
}
