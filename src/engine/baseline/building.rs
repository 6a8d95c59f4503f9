//! Builds the probed original, and tries again until the compiler is content.

use std::collections::BTreeSet;

use super::fault_withdrawal::{narrow_search, search_for_faults, withdraw_faults};
use super::memory::{keep_lessons, recall_lessons};
use super::original::ProbedOriginal;
use super::withdrawal::{refute_proofs, withdraw_probes};
use crate::engine::drafts::Draft;
use crate::engine::planting::Planting;
use crate::engine::progress::ORIGINAL;
use crate::engine::session::Session;
use crate::error::{Error, Result};
use crate::project::{Built, Compiled, Rejection, Reused, Selection, TestRun};

/// Drafts the variants, probes and builds the original, and runs these of its tests once, but for
/// those that `choose_reused` gives.
pub(crate) fn run_original(
    session: &mut Session<'_>,
    drafts: &mut [Draft],
    selection: &Selection,
    mut choose_reused: impl FnMut(&Session<'_>, &ProbedOriginal) -> Reused,
) -> Result<(ProbedOriginal, TestRun)> {
    session.progress.advance(ORIGINAL, 0, None);
    let mut builds_without_probes = false;
    let mut lessons_hold_for_any_run = true;
    let no_tests = Selection::Only(BTreeSet::new());
    recall_lessons(session, drafts)?;
    loop {
        let original = ProbedOriginal::fill(session, drafts, true)?;
        session.reused = choose_reused(session, &original);
        let planting = session.code.planting.as_ref();
        let is_searching = planting.is_some_and(Planting::is_searching);
        let tests = if is_searching { &no_tests } else { selection };
        let rejection = match session.try_original(tests.clone())? {
            Built::Done(_) if is_searching => {
                narrow_search(&mut session.code);
                continue;
            }
            Built::Done(run) if session.confirm_sources(&run.compiled)? => {
                if lessons_hold_for_any_run {
                    keep_lessons(session, drafts)?;
                }
                return Ok((original, run));
            }
            Built::Done(_) => continue,
            Built::Rejected(rejection) => rejection,
        };
        // Tests that end their process, or a diff's own probes, say nothing of the next run.
        lessons_hold_for_any_run &= !rejection.is_of_tests && !original.depends_on_diff;
        if refute_proofs(&mut session.code, &original, &rejection)
            || withdraw_faults(&mut session.code, &original, &rejection)
        {
            continue;
        }
        if rejection.is_of_tests || !builds_without_probes {
            // Where the tests' process ended outside any test, only running them shows whose fault
            // it is.
            let tests = if rejection.is_of_tests {
                selection.clone()
            } else {
                no_tests.clone()
            };
            session.original().fill_without_probes()?;
            require_accepted(session.try_original(tests)?.rejection())?;
            builds_without_probes = true;
        }
        if !search_for_faults(&mut session.code, &original, &rejection) {
            withdraw_probes(&mut session.code, &original, &rejection)?;
        }
    }
}

/// Has the compiler confirm what the drafts' preconditions take on trust. No test runs.
pub(crate) fn check_original(session: &mut Session<'_>, drafts: &mut [Draft]) -> Result<Compiled> {
    loop {
        let original = ProbedOriginal::fill(session, drafts, false)?;
        let built = session.original().check(&*session.tool)?;
        let rejection = match built {
            Built::Done(compiled) if session.confirm_sources(&compiled)? => return Ok(compiled),
            Built::Done(_) => continue,
            Built::Rejected(rejection) => rejection,
        };
        if refute_proofs(&mut session.code, &original, &rejection) {
            continue;
        }
        session.original().fill_without_probes()?;
        require_accepted(session.original().check(&*session.tool)?.rejection())?;
        withdraw_probes(&mut session.code, &original, &rejection)?;
    }
}

/// `rejection` is of the project as the user wrote it.
fn require_accepted(rejection: Option<Rejection>) -> Result<()> {
    match rejection {
        None => Ok(()),
        Some(rejection) if rejection.is_of_tests => Err(Error::project(format!(
            "even without probes, {}",
            rejection.log
        ))),
        Some(rejection) => Err(Error::project(format!(
            "the project doesn't build, even without probes; mend it and run again\n{}",
            rejection.log.trim_end()
        ))),
    }
}
