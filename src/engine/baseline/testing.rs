//! Runs the original's tests: once, then as many repeats as were asked for, then again what failed.

use super::building::run_original;
use super::original::ProbedOriginal;
use crate::engine::drafts::Draft;
use crate::engine::outcomes::{Outcomes, RETRIES};
use crate::engine::progress::ORIGINAL;
use crate::engine::reusing::Reuser;
use crate::engine::session::Session;
use crate::error::Result;
use crate::project::{Compiled, Selection};
use crate::settings::ShardNumber;

/// What the original showed.
pub(crate) struct Baseline {
    pub original: ProbedOriginal,
    pub compiled: Compiled,
    pub outcomes: Outcomes,
}

pub(crate) fn take_baseline(
    session: &mut Session<'_>,
    drafts: &mut [Draft],
    repeats: u32,
    reuser: &mut Reuser,
) -> Result<Baseline> {
    let selection = match session.settings.shard {
        Some(ShardNumber { index, count }) => Selection::Shard {
            index,
            count,
            times: session.settings.shard_times.clone(),
        },
        None => Selection::All,
    };
    let (original, mut first_run) =
        run_original(session, drafts, &selection, |session, original| {
            reuser.choose(session, original)
        })?;
    while let Some(fewer) = reuser.reconsider(session, &original, &first_run)? {
        session.reused = fewer;
        first_run = session.test_original(selection.clone())?;
    }
    let passed_over = std::mem::take(&mut first_run.passed_over);
    let compiled = std::mem::take(&mut first_run.compiled);
    let mut outcomes = Outcomes::new(session.settings.timeout);
    outcomes.add(first_run);
    for _ in 0..repeats {
        outcomes.add(session.test_original(selection.clone())?);
    }
    for _ in 0..RETRIES {
        let failing = outcomes.to_retry();
        if !failing.is_empty() {
            outcomes.add_retry(session.test_original(Selection::Only(failing))?);
        }
    }
    reuser.fill_in(session, &original, &passed_over, &mut outcomes);
    session.progress.finish(ORIGINAL);
    Ok(Baseline {
        original,
        compiled,
        outcomes,
    })
}
