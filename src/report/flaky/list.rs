//! The answers of `flaky list` and `flaky clear`.

use std::fmt::{self, Display, Formatter};

use serde::Serialize;

use crate::text::printable;

pub(crate) const STILL_LISTED: &str =
    "It is also on the list given with --flaky: take it off that list and run again.";

pub(crate) fn unmatched_imports(count: usize, example: &str) -> String {
    format!("Imported tests that met none of ours: {count}, such as {example}.")
}

#[derive(Serialize)]
pub(crate) struct FlakyList {
    pub tests: Vec<FlakyTest>,
    /// How many imported tests match none of the latest run's.
    pub unmatched: usize,
    /// Whether any run is stored.
    #[serde(skip)]
    pub has_run: bool,
}

#[derive(Serialize)]
pub(crate) struct FlakyTest {
    pub id: String,
    /// Always true. It gives the entry the shape of a test in `report.json`.
    pub flaky: bool,
    /// Whether the latest run had this test.
    pub measured: bool,
    pub evidence: Vec<String>,
}

impl Display for FlakyList {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.tests.is_empty() {
            return f.write_str(
                "No test is known to be flaky. `firmcov run --reruns N` and \
                 `firmcov history import` find them.",
            );
        }

        writeln!(f, "Flaky tests: {}", self.tests.len())?;
        for test in &self.tests {
            write!(f, "\n{}", printable(&test.id))?;
            if self.has_run && !test.measured {
                write!(f, " (not in the latest run)")?;
            }
            writeln!(f)?;
            for sentence in &test.evidence {
                writeln!(f, "  {}", printable(sentence))?;
            }
        }
        Ok(())
    }
}

#[derive(Serialize)]
pub(crate) struct Cleared {
    /// The test's id.
    pub cleared: String,
}

impl Display for Cleared {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "Forgot the evidence against {}.", self.cleared)
    }
}
