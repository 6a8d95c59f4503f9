//! Looks at what the chosen Java tests did, for signs that the others would now do something else.

use std::collections::BTreeSet;

use super::choice::{Choice, Disturbance, Present};
use super::results::{Results, keys_of};
use super::translation::Translation;
use crate::coverage::{Cause, Hits, Reason};
use crate::project::{Outcome, TestRun};

/// The error is a reason to run all tests.
pub(crate) fn review(
    earlier: &Results,
    present: &Present<'_>,
    choice: &Choice,
    run: &TestRun,
) -> Result<Disturbance, Reason> {
    require_no_new_failure(earlier, present, run)?;

    let mut given_up = Hits::new();
    let mut kept = Hits::new();
    let mut initialisers_given_up = Hits::new();
    for (id, result) in &earlier.tests {
        if choice.reused.tests.contains(id) {
            kept |= &result.hits;
            kept |= &result.initialised;
        } else {
            given_up |= &result.hits;
            initialisers_given_up |= &result.initialised;
        }
    }
    if choice.is_beyond_bodies {
        initialisers_given_up |= earlier.initialised_by_no_test();
    }

    let mut fresh = Hits::new();
    for execution in &run.executions {
        fresh |= &execution.hits;
    }
    let translation = Translation::new(&earlier.owners, present.owners);
    let keys = |hits: &Hits| -> BTreeSet<String> {
        keys_of(present.owners, hits).map(str::to_owned).collect()
    };
    let covered = translation.of(&kept) | &fresh | &run.outside_tests;
    // No one can tell which other test would now be the first to need it.
    if let Some(key) = keys(&(translation.of(&initialisers_given_up) - &covered)).first() {
        return Err(Reason::new(Cause::RunsOnce, key));
    }
    let given_up = translation.of(&given_up);
    Ok(Disturbance {
        left: keys(&(&given_up - &covered)),
        entered: &keys(&fresh) - &keys(&given_up),
    })
}

fn require_no_new_failure(
    earlier: &Results,
    present: &Present<'_>,
    run: &TestRun,
) -> Result<(), Reason> {
    for execution in &run.executions {
        let test = &execution.test;
        let fails = matches!(execution.outcome, Outcome::Failed(_));
        let has_failed = earlier.tests.get(test).is_some_and(|it| it.has_failed);
        if fails && !has_failed && !present.flaky.contains(test) {
            return Err(Reason::new(Cause::OrderInDoubt, test));
        }
    }
    Ok(())
}
