//! Where a test's result comes from, under `--reuse`.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Provenance {
    Reused,
    Ran(Reason),
}

/// Why a test had to run.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct Reason {
    pub cause: Cause,
    /// The function, declaration, file or setting that it concerns; may be empty.
    pub subject: String,
}

impl Reason {
    pub fn new(cause: Cause, subject: impl Into<String>) -> Self {
        Self {
            cause,
            subject: subject.into(),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Cause {
    /// The store has no result of the test.
    NoResult,
    Flaky,
    Unstable,
    Failed,
    /// The stored result has fewer rounds than `--reruns` asks for, or took longer than `--timeout`.
    WeakerResult,
    /// It ran a function that has changed.
    ChangedFunction,
    /// It, or code that it ran, uses a declaration that has changed.
    ChangedDeclaration,
    /// It may read what changed code has left for other tests, as in a cache.
    SharedState,
    /// What it runs isn't known, since it hit no probe.
    NoHits,
    /// Code has changed that runs once for all tests.
    RunsOnce,
    /// A file has changed that isn't code which firmcov can follow.
    ChangedFile,
    /// A tool, a dependency, a variable or an argument has changed.
    ChangedSetup,
    /// A test failed when only some ran, and may need another to run before it.
    OrderInDoubt,
}
