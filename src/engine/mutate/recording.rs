//! The one run of all tests, on the build with planted faults, with every switch off.

use crate::coverage::Measurement;
use crate::engine::assemble::{CompiledSource, add_ignore_comments, add_original};
use crate::engine::baseline::{Baseline, take_baseline};
use crate::engine::flaky_list;
use crate::engine::inputs::read_inputs;
use crate::engine::measure::Measured;
use crate::engine::reusing::Reuser;
use crate::engine::session::Session;
use crate::error::Result;
use crate::rewrite::RuleBook;
use crate::store::Store;
use crate::text::some_of;

const MOST_NAMED_TESTS: usize = 10;

pub(super) struct Recording {
    /// Its only elements are the statements.
    pub measurement: Measurement,
    /// By source.
    pub compiled: Vec<Option<CompiledSource>>,
    pub baseline: Baseline,
    pub reuser: Reuser,
}

pub(super) fn record(session: &mut Session<'_>, store: &Store) -> Result<Recording> {
    let settings = session.settings;
    // An ignore comment that names a rule sets no fault aside.
    let book = RuleBook::load(&settings.rule_folders, &settings.own_preconditions)?;
    let listed_as_flaky = flaky_list::read(settings)?;
    let mut measured = Measured {
        measurement: session.blank_measurement()?,
        ..Measured::default()
    };

    let read = read_inputs(&session.root, &session.workshop, settings)?;
    let mut reuser = Reuser::new(session, read, store, &listed_as_flaky, settings.repeats + 1)?;
    let mut baseline = take_baseline(session, &mut [], settings.repeats, &mut reuser)?;
    measured.add_outcomes(session, store, &mut baseline)?;
    measured.add_evidence(store, &listed_as_flaky, settings)?;

    let mut measurement = measured.measurement;
    let failing = baseline.outcomes.failing().into_keys();
    if settings.allow_failures && failing.len() > 0 {
        measurement.warnings.push(format!(
            "tests that fail without any fault judge none ({}): {}",
            failing.len(),
            some_of(failing, MOST_NAMED_TESTS)
        ));
    }
    let code = &session.code;
    let compiled = add_original(
        &mut measurement,
        code,
        &baseline.original,
        &baseline.compiled,
    )?;
    session.require_sources(&measurement)?;
    add_ignore_comments(&mut measurement, code, &compiled, &book, &[])?;
    Ok(Recording {
        measurement,
        compiled,
        baseline,
        reuser,
    })
}
