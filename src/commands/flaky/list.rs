//! The list of flaky tests: showing it, and taking a test off it.

use super::stored::StoredProject;
use crate::engine::Progress;
use crate::error::Result;
use crate::report::flaky::list::{self as words, Cleared, FlakyList, FlakyTest};

pub(crate) fn list(project: &StoredProject, progress: &dyn Progress) -> Result<FlakyList> {
    let store = project.store()?;
    let mut measurement = store.latest_as_saved()?.unwrap_or_default();
    let evidence = store.refresh_evidence(&mut measurement)?;

    let has_run = !measurement.tests.is_empty();
    let unmatched = evidence.unmatched.len();
    if has_run && let Some(example) = evidence.unmatched.first() {
        progress.note(&words::unmatched_imports(unmatched, example));
    }

    let mut tests = Vec::new();
    for test in measurement.tests {
        if test.is_flaky() {
            tests.push(FlakyTest {
                id: test.id,
                flaky: true,
                measured: true,
                evidence: test.evidence,
            });
        }
    }
    for (id, evidence) in evidence.others {
        tests.push(FlakyTest {
            id,
            flaky: true,
            measured: false,
            evidence,
        });
    }
    Ok(FlakyList {
        tests,
        unmatched,
        has_run,
    })
}

/// Forgets the evidence against the test `id`.
pub(crate) fn clear(project: &StoredProject, id: &str, progress: &dyn Progress) -> Result<Cleared> {
    let store = project.store()?;
    let tests = store.latest_as_saved()?.unwrap_or_default().tests;
    store.clear(id, tests.iter().map(|test| test.id.as_str()))?;

    if tests.iter().any(|test| test.id == id && test.is_listed) {
        progress.note(words::STILL_LISTED);
    }
    Ok(Cleared {
        cleared: id.to_owned(),
    })
}
