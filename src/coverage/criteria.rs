//! The criteria, built in or a program's own, and their names.

use std::cmp::Ordering;
use std::fmt::{self, Display};
use std::str::FromStr;
use std::sync::Arc;

use serde::{Deserialize, Serialize, Serializer};

use super::own_criteria::CoverageCriterion;
use crate::error::Error;

/// A way to count coverage.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Criterion {
    /// Each statement begins.
    Statement,
    /// Each guard is true and false, and each arm is taken.
    Decision,
    /// Each condition of a guard is true and false.
    Condition,
    /// Each condition is shown to decide its guard.
    Mcdc,
}

impl Criterion {
    pub(crate) const ALL: [Self; 4] =
        [Self::Statement, Self::Decision, Self::Condition, Self::Mcdc];

    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Statement => "statement",
            Self::Decision => "decision",
            Self::Condition => "condition",
            Self::Mcdc => "mcdc",
        }
    }
}

impl Display for Criterion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Criterion {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let found = Self::ALL
            .into_iter()
            .find(|criterion| criterion.name() == name);
        found.ok_or_else(|| Error::unknown("criterion", name, Self::ALL.map(Self::name)))
    }
}

/// A criterion that a report has figures for. The built-in ones sort first.
#[derive(Clone, Debug)]
pub(crate) enum AnyCriterion {
    BuiltIn(Criterion),
    Own(Arc<dyn CoverageCriterion>),
}

impl AnyCriterion {
    pub fn name(&self) -> &str {
        match self {
            Self::BuiltIn(criterion) => criterion.name(),
            Self::Own(criterion) => criterion.name(),
        }
    }
}

impl From<Criterion> for AnyCriterion {
    fn from(criterion: Criterion) -> Self {
        Self::BuiltIn(criterion)
    }
}

impl Ord for AnyCriterion {
    fn cmp(&self, other: &Self) -> Ordering {
        match (self, other) {
            (Self::BuiltIn(one), Self::BuiltIn(other)) => one.cmp(other),
            (Self::BuiltIn(_), Self::Own(_)) => Ordering::Less,
            (Self::Own(_), Self::BuiltIn(_)) => Ordering::Greater,
            (Self::Own(one), Self::Own(other)) => one.name().cmp(other.name()),
        }
    }
}

impl PartialOrd for AnyCriterion {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl PartialEq for AnyCriterion {
    fn eq(&self, other: &Self) -> bool {
        self.cmp(other).is_eq()
    }
}

impl Eq for AnyCriterion {}

impl Display for AnyCriterion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl Serialize for AnyCriterion {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}
