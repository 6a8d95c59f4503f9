//! The quarantined tests, for a tool that runs them without firmcov.

use super::known::KnownTests;
use super::stored::StoredProject;
use crate::engine::Progress;
use crate::error::Result;
use crate::report::flaky::quarantine::{self as words, QuarantineList, QuarantinedTest, TestTool};

pub(crate) fn quarantine(
    project: &StoredProject,
    tool: TestTool,
    progress: &dyn Progress,
) -> Result<QuarantineList> {
    // CI asks for the list before its first job has made a store.
    let Some(store) = project.store_if_any()? else {
        progress.note(words::NO_STORE);
        return Ok(QuarantineList::of(tool, &[], &[]));
    };
    let known = KnownTests::of(project, &store)?;
    let mut names = known.history.reported_names(&known.ids());

    let mut tests = Vec::new();
    for test in known.list().tests {
        tests.push(QuarantinedTest {
            names: names.remove(&test.id).unwrap_or_default(),
            is_broken: test.harm.broken_for > 0,
            id: test.id,
        });
    }
    let mut others = Vec::from_iter(names.into_values().flatten());
    for test in tests.iter().filter(|test| test.is_broken) {
        others.extend(test.names.iter().cloned());
    }
    let list = QuarantineList::of(tool, &tests, &others);
    for warning in list.warnings() {
        progress.note(&warning);
    }
    Ok(list)
}
