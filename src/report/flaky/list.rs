//! The answers of `flaky list` and `flaky clear`.

use std::fmt::{self, Display, Formatter};

use serde::{Serialize, Serializer};

use super::evidence::day;
use crate::flaky::harm::Harm;
use crate::text::{clip, counted, percent, printable};

pub(crate) const STILL_LISTED: &str =
    "It is also on the list given with --flaky: take it off that list and run again.";

pub(crate) fn unmatched_imports(count: usize, example: &str) -> String {
    format!("Imported tests that met none of ours: {count}, such as {example}.")
}

#[derive(Serialize)]
pub(crate) struct FlakyList {
    /// The most harmful first.
    pub tests: Vec<FlakyTest>,
    /// Likewise. They don't count as flaky.
    pub suspects: Vec<Suspect>,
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
    #[serde(flatten)]
    pub harm: Harm,
}

#[derive(Serialize)]
pub(crate) struct Suspect {
    pub id: String,
    pub why: Suspicion,
    #[serde(flatten)]
    pub harm: Harm,
}

pub(crate) enum Suspicion {
    /// It began to fail on the main branch this many times.
    Flips {
        episodes: usize,
    },
    DiffersBetweenRuns,
}

impl Display for Suspicion {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Flips { episodes } => write!(
                f,
                "It began to fail {episodes} separate times, but never passed on the same code."
            ),
            Self::DiffersBetweenRuns => {
                f.write_str("It failed in one run, and passed in another on the same sources.")
            }
        }
    }
}

impl Serialize for Suspicion {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl Display for Harm {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.broken_for > 0 {
            let jobs = counted(self.broken_for, "job");
            writeln!(
                f,
                "  BROKEN: it hasn't passed in the last {jobs}, so it is not in quarantine."
            )?;
        }
        if self.tries.failures > 0 {
            write!(
                f,
                "  Failed {} of {} tries ({}), and broke {}",
                self.tries.failures,
                self.tries.tries,
                percent(self.rate),
                counted(self.jobs_broken, "job")
            )?;
            if self.seconds_lost > 0.0 {
                write!(f, "; {} lost", duration(self.seconds_lost))?;
            }
            writeln!(f, ".")?;
        }
        if let Some(last) = self
            .last_failure
            .as_ref()
            .filter(|it| !it.message.is_empty())
        {
            let day = day(last.time.unwrap_or_default());
            writeln!(f, "  Last on {day}: {}", clip(&last.message, 200))?;
        }
        Ok(())
    }
}

/// No time at all means that the reports gave none.
pub(super) fn duration(seconds: f64) -> String {
    match seconds {
        ..=0.0 => "-".into(),
        ..1.0 => format!("{:.0} ms", (seconds * 1000.0).ceil()),
        ..120.0 => format!("{seconds:.0} s"),
        ..7200.0 => format!("{:.0} min", seconds / 60.0),
        _ => format!("{:.1} h", seconds / 3600.0),
    }
}

impl Display for FlakyList {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        if self.tests.is_empty() {
            writeln!(
                f,
                "No test is known to be flaky. `firmcov run --reruns N` and \
                 `firmcov history import` find them.",
            )?;
        } else {
            writeln!(f, "Flaky tests: {}", self.tests.len())?;
        }
        for test in &self.tests {
            write!(f, "\n{}", printable(&test.id))?;
            if self.has_run && !test.measured {
                write!(f, " (not in the latest run)")?;
            }
            write!(f, "\n{}", test.harm)?;
            for sentence in &test.evidence {
                writeln!(f, "  {}", printable(sentence))?;
            }
        }

        if !self.suspects.is_empty() {
            writeln!(
                f,
                "\nSuspects, which don't count as flaky: {}",
                self.suspects.len()
            )?;
        }
        for Suspect { id, why, harm } in &self.suspects {
            writeln!(f, "\n{}\n{harm}  {why}", printable(id))?;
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
