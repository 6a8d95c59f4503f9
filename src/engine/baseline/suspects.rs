//! Spends the repeats on the tests that a model suspects of being flaky.

use std::collections::BTreeSet;

use crate::engine::outcomes::Outcomes;
use crate::engine::progress::ORIGINAL;
use crate::engine::project_tests::ProjectTests;
use crate::engine::session::Session;
use crate::error::Result;
use crate::flaky::predict::{DescribedTests, Model};
use crate::project::Selection;
use crate::store::Store;

/// A model often suspects no test at all, so at least one in this many is repeated, from the top of
/// its ranking.
const AT_LEAST_ONE_IN: usize = 10;

/// `outcomes` are those of the first run of all tests.
pub(crate) fn repeat_suspects(
    session: &Session<'_>,
    model: &Model,
    store: &Store,
    outcomes: &mut Outcomes,
) -> Result<()> {
    let repeats = session.settings.repeats;
    if repeats == 0 {
        outcomes
            .warnings
            .insert("--suspects does nothing without --reruns N".into());
        return Ok(());
    }
    let passed = outcomes.passing();
    let project = ProjectTests::find(
        &session.root,
        Some(store),
        passed.iter().map(String::as_str),
    )?;
    let DescribedTests { mut tests, notes } = project.describe(model.code_under_test);
    tests.retain(|test| passed.contains(&test.id));

    // Tests that are known to be flaky score high, and would leave no room for a new suspect.
    let mut wanted = tests.len().div_ceil(AT_LEAST_ONE_IN);
    let mut chosen = BTreeSet::new();
    for test in model.scan(&tests) {
        let fills_quota = wanted > 0 && test.known.is_none();
        if fills_quota {
            wanted -= 1;
        }
        if fills_quota || test.flaky {
            chosen.insert(test.id);
        }
    }
    let count = chosen.len();
    outcomes.warnings.extend(notes);
    outcomes.warnings.insert(format!(
        "only the most suspect tests were rerun: {count} of {}",
        passed.len()
    ));
    if chosen.is_empty() {
        return Ok(());
    }
    for _ in 0..repeats {
        outcomes.add(session.test_original(Selection::Only(chosen.clone()))?);
    }
    session.progress.finish(ORIGINAL);
    Ok(())
}
