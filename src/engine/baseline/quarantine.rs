//! A test that is known to be flaky stops a run only once it has turned broken.

use std::collections::BTreeSet;

use crate::coverage::Measurement;
use crate::engine::flaky_list;
use crate::engine::outcomes::{Outcomes, RETRIES};
use crate::engine::progress::ORIGINAL;
use crate::engine::session::Session;
use crate::error::Result;
use crate::flaky::record::MOST_TRIES;
use crate::project::Selection;
use crate::store::Store;

/// Tries the flaky tests that haven't passed yet until they do, or have failed too often in a row
/// to be merely flaky. `listed` is the user's list.
pub(crate) fn retry_quarantined(
    session: &Session<'_>,
    store: &Store,
    listed: &str,
    outcomes: &mut Outcomes,
) -> Result<()> {
    if !session.settings.history.quarantine || outcomes.failing().is_empty() {
        return Ok(());
    }
    let mut known = Measurement {
        tests: outcomes.measured().collect(),
        ..Measurement::default()
    };
    flaky_list::mark(&mut known, listed, false);
    store.refresh_evidence(&mut known)?;
    let flaky = known.tests.into_iter().filter(|test| test.is_flaky());
    let flaky: BTreeSet<String> = flaky.map(|test| test.id).collect();

    // Each try of a test that hangs costs the whole time-out.
    let most_time_outs = RETRIES + 1;
    for _ in 0..MOST_TRIES {
        let waiting = &outcomes.failing_fewer_times(MOST_TRIES as usize, most_time_outs) & &flaky;
        if waiting.is_empty() {
            break;
        }
        outcomes.add_retry(session.test_original(Selection::Only(waiting))?);
    }
    session.progress.finish(ORIGINAL);
    Ok(())
}
