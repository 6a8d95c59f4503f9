//! Tests as the learner sees them.

use serde::Serialize;

use super::features::Description;

#[derive(Debug, Default)]
pub(crate) struct DescribedTest {
    pub id: String,
    pub project: String,
    pub description: Description,
    /// `None` where it isn't known.
    pub flaky: Option<bool>,
    /// Why it is labelled flaky, if it is.
    pub known: Option<KnownBy>,
    /// Seconds since 1970.
    pub date: Option<i64>,
}

/// What shows a test to be flaky, apart from its score.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum KnownBy {
    /// What `flaky list` shows.
    Evidence,
    /// An annotation such as `@Flaky` in its source.
    Mark,
    /// Its row in a data file.
    Label,
    /// Nothing does today, but the model learnt from it as a flaky test.
    Model,
}

impl DescribedTest {
    pub(super) fn is_flaky(&self) -> bool {
        self.flaky == Some(true)
    }
}

/// The tests of a project or of a data file.
#[derive(Debug, Default)]
pub(crate) struct DescribedTests {
    pub tests: Vec<DescribedTest>,
    /// Remarks for the user on what is missing.
    pub notes: Vec<String>,
}

/// Something that is missing of a number of tests.
pub(crate) enum TestGap {
    UnreadFile {
        cause: String,
    },
    UnreadFolder {
        cause: String,
    },
    NoSource {
        count: usize,
        example: String,
    },
    /// They have yet to pass in a run, so what they cover is unknown.
    NotMeasured(usize),
    /// Their rows in a data file have no code under test.
    NoCodeGiven(usize),
    NoLabel(usize),
}
