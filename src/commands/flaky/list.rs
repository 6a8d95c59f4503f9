//! The list of flaky tests: showing it, and taking a test off it.

use super::known::KnownTests;
use super::stored::StoredProject;
use crate::engine::Progress;
use crate::error::Result;
use crate::report::flaky::list::{self as words, Cleared, FlakyList};

pub(crate) fn list(project: &StoredProject, progress: &dyn Progress) -> Result<FlakyList> {
    let known = KnownTests::of(project, &project.store()?)?;
    let list = known.list();
    if list.has_run
        && let Some(example) = known.unmatched.first()
    {
        progress.note(&words::unmatched_imports(list.unmatched, example));
    }
    Ok(list)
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
