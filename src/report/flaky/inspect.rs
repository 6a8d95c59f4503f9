//! The answer of `inspect`.

use std::fmt::{self, Display, Formatter};

use serde::{Serialize, Serializer};

use crate::formats::{Covered, Format};

#[derive(Serialize)]
#[serde(untagged)]
pub(crate) enum Inspection {
    Tests(TestSummary),
    Coverage(CoverageSummary),
}

#[derive(Serialize)]
pub(crate) struct TestSummary {
    pub format: Format,
    pub tests: usize,
    pub failed: usize,
    pub skipped: usize,
    /// Those that passed on a retry.
    pub flaky: usize,
}

#[derive(Serialize)]
pub(crate) struct CoverageSummary {
    pub format: Format,
    pub lines: Covered,
    /// `None` if the file has none.
    pub branches: Option<Covered>,
    pub files: usize,
    pub named_tests: usize,
}

impl Serialize for Covered {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        [self.covered, self.total].serialize(serializer)
    }
}

impl Display for Covered {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.total == 0 {
            return f.write_str("none");
        }
        write!(f, "{} of {} covered", self.covered, self.total)
    }
}

impl Display for Inspection {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Tests(summary) => {
                writeln!(f, "{}", summary.format.title())?;
                writeln!(f, "  tests     {}", summary.tests)?;
                writeln!(f, "  failed    {}", summary.failed)?;
                writeln!(f, "  skipped   {}", summary.skipped)?;
                writeln!(f, "  flaky     {} (passed on a retry)", summary.flaky)
            }
            Self::Coverage(summary) => {
                writeln!(f, "{}", summary.format.title())?;
                writeln!(f, "  files     {}", summary.files)?;
                writeln!(f, "  lines     {}", summary.lines)?;
                writeln!(f, "  branches  {}", summary.branches.unwrap_or_default())?;
                writeln!(f, "  tests     {} told apart", summary.named_tests)
            }
        }
    }
}
