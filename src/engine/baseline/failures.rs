//! Whether a run may go on when tests of the original fail, and whose fault they are.

use std::collections::{BTreeMap, BTreeSet};

use crate::engine::outcomes::Outcomes;
use crate::engine::session::Session;
use crate::error::{Error, Result};
use crate::project::Selection;
use crate::text::some_of;

const MOST_NAMED_FAILURES: usize = 10;
const MOST_MESSAGE_LINES: usize = 8;
/// A test that passes this often without probes doesn't fail by its own fault.
const PASSES_WITHOUT_PROBES: usize = 2;

/// Gives a warning if it lets failures pass that the user hasn't allowed.
pub(crate) fn require_passing(
    session: &Session<'_>,
    outcomes: &Outcomes,
) -> Result<Option<String>> {
    // A shard may have no test, or none that passes.
    let has_result = outcomes.any_passed() || session.settings.shard.is_some();
    let mut failing = outcomes.failing();
    if failing.is_empty() && !has_result {
        let remarks: String = outcomes
            .warnings
            .iter()
            .map(|warning| format!("\n{warning}"))
            .collect();
        return Err(Error::input(format!(
            "no test of {} ran, so there is nothing to measure{remarks}",
            session.root.display()
        )));
    }
    if failing.is_empty() || (session.settings.allow_failures && has_result) {
        return Ok(None);
    }

    let disturbed = passing_without_probes(session, outcomes.to_retry())?;
    if disturbed.len() < failing.len() {
        failing.retain(|test, _| !disturbed.contains(test));
        let advice = if outcomes.any_passed() {
            "mend them, or use --allow-failures to measure without them"
        } else {
            "no test passes"
        };
        return Err(Error::project(format!(
            "tests fail ({}); {advice}{}",
            failing.len(),
            listed(&failing)
        )));
    }
    if !has_result {
        return Err(Error::internal(format!(
            "all tests ({}) pass on the project as it is, and fail under firmcov's probes. That \
             is no fault of the project{}",
            failing.len(),
            listed(&failing)
        )));
    }
    Ok(Some(format!(
        "tests that pass on the project as it is, but fail on probed sources, are left out ({}). \
         They may read the sources, name a column in them, or have a tight deadline: {}",
        failing.len(),
        some_of(failing.into_keys(), MOST_NAMED_FAILURES)
    )))
}

/// Those of `tests` that only the probes make fail.
fn passing_without_probes(
    session: &Session<'_>,
    mut tests: BTreeSet<String>,
) -> Result<BTreeSet<String>> {
    if !tests.is_empty() {
        session.original().fill_without_probes()?;
    }
    for _ in 0..PASSES_WITHOUT_PROBES {
        if tests.is_empty() {
            break;
        }
        let mut outcomes = Outcomes::new(session.settings.timeout);
        outcomes.add(session.test_original(Selection::Only(tests.clone()))?);
        let passing = outcomes.passing();
        let failing = outcomes.failing();
        tests.retain(|test| passing.contains(test) && !failing.contains_key(test));
    }
    Ok(tests)
}

/// Each test on a line of its own, with the start of its message below it.
fn listed(failing: &BTreeMap<String, String>) -> String {
    let mut text = String::new();
    for (test, message) in failing.iter().take(MOST_NAMED_FAILURES) {
        text += &format!("\n  {test}");
        for line in message
            .lines()
            .filter(|line| !line.trim().is_empty())
            .take(MOST_MESSAGE_LINES)
        {
            text += &format!("\n      {}", line.replace(char::is_control, " "));
        }
    }
    text
}
