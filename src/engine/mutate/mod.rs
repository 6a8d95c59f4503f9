//! `firmcov mutate`, step by step.
//!
//! One build holds every fault behind a switch. One run of the tests with all switches off records
//! in which tests each fault would change a value. Then each fault is tried on those: `warm` in a
//! process that stays, and `fresh` in one of its own where that can't be trusted.

mod fresh;
mod lab;
mod listing;
mod memory;
mod order;
mod recording;
mod standing;
mod suite;
mod task;
mod trials;
mod turns;
mod warm;

use std::collections::BTreeMap;
use std::path::Path;

use self::listing::{Listed, list_faults};
use self::memory::TrialMemory;
use self::recording::{Recording, record};
use self::suite::Suite;
use self::task::{Task, Verdict};
use super::planting::Planting;
use super::progress::Progress;
use super::session::Session;
use crate::coverage::{
    Fault, Hindrance, Killer, Measurement, Mutant, Mutation, Status, UnjudgedFault,
};
use crate::error::Result;
use crate::language::Language;
use crate::settings::Settings;
use crate::text::some_of;

const MOST_NAMED_FILES: usize = 10;

/// Plants faults in the project at `root`, and has its tests judge each.
pub(crate) fn mutate(
    root: &Path,
    settings: &Settings,
    progress: &dyn Progress,
) -> Result<Mutation> {
    // A shard is a share of the faults, each of which any test may kill.
    let mut with_all_tests = settings.clone();
    with_all_tests.shard = None;
    with_all_tests.plants_faults = true;
    let mut session = Session::open(root, &with_all_tests, progress)?;
    session.code.planting = Some(Planting::default());
    session.forking.is_for_faults = true;
    let mut mutation = Mutation {
        language: Some(session.tool.language()),
        ..Mutation::default()
    };
    if session.has_empty_diff() {
        let mut measurement = session.blank_measurement()?;
        measurement.unmeasured = session.code.sources.unmeasured.clone();
        add_omissions(&mut mutation, &session, measurement);
        return Ok(mutation);
    }

    let store = settings.open_store(root)?;
    let recording = record(&mut session, &store)?;
    let listed = list_faults(&session, &recording, settings, &mut mutation.unjudged)?;
    let suite = Suite::of(&recording, &listed);
    let Recording {
        measurement,
        baseline,
        reuser,
        ..
    } = recording;

    // The trials that are kept rest on the tests' results that are kept, so those that no longer
    // hold must go first.
    let mut memory = TrialMemory::recall(&store, &suite)?;
    memory.save(&store)?;
    reuser.save(&store, &baseline.original, &baseline.outcomes)?;

    let tasks = sort_out(listed, &suite, session.tool.language(), &mut mutation);
    let tried = trials::try_faults(&session, &suite, &tasks, &memory)?;
    for (task, verdict) in tasks.into_iter().zip(tried.verdicts) {
        memory.keep(&task.fault.id, &verdict, &suite);
        add_verdict(&mut mutation, task, verdict);
    }
    memory.save(&store)?;

    mutation.tests = suite.tests.into_iter().map(|test| test.id).collect();
    mutation.flaky = tried.flaky;
    mutation.texts = texts_with_faults(&mutation, &measurement);
    add_omissions(&mut mutation, &session, measurement);
    mutation.warnings.extend(tried.warnings);
    mutation.sort();
    Ok(mutation)
}

/// Gives the faults that need a trial. The recording alone tells the fate of the others.
fn sort_out(
    listed: Vec<Listed>,
    suite: &Suite,
    language: Language,
    mutation: &mut Mutation,
) -> Vec<Task> {
    let mut tasks = Vec::new();
    for Listed { fault, switch } in listed {
        let slots = switch.slots;
        let changed_in = suite.tests_hitting(slots.changes_a_value);
        let runs_once = suite.outside.contains(slots.changes_a_value);
        if changed_in.is_empty() && runs_once && language == Language::Rust {
            let hindrance = Hindrance::BuildTime;
            mutation.unjudged.push(UnjudgedFault { fault, hindrance });
        } else if runs_once || !changed_in.is_empty() {
            tasks.push(Task {
                fault,
                slots,
                file: switch.file,
                may_omit_static_write: switch.may_omit_static_write,
                changed_in,
                runs_once,
            });
        } else {
            let tests = suite.tests_hitting(slots.reached);
            let status = if tests.is_empty() && !suite.outside.contains(slots.reached) {
                Status::Uncovered
            } else {
                Status::Untried
            };
            let mutant = mutant_of(fault, status, None);
            mutation.mutants.push(Mutant { tests, ..mutant });
        }
    }
    tasks
}

fn add_verdict(mutation: &mut Mutation, task: Task, verdict: Verdict) {
    let fault = task.fault;
    let Some(status) = verdict.status else {
        let hindrance = Hindrance::NoUsableTest;
        return mutation.unjudged.push(UnjudgedFault { fault, hindrance });
    };
    let mut mutant = mutant_of(fault, status, verdict.killer);
    mutant.is_reused = verdict.is_reused;
    if verdict.killer.is_none() {
        mutant.tests = task.changed_in & verdict.unnoticed_by;
    }
    mutation.mutants.push(mutant);
}

/// A fault that a test notices is never doubtful, and one that changes a value can happen.
fn mutant_of(mut fault: Fault, status: Status, killer: Option<Killer>) -> Mutant {
    fault.doubt.take_if(|doubt| match status {
        Status::Killed | Status::FlakilyKilled => true,
        Status::Survived => doubt.is_of_impossibility(),
        Status::Untried | Status::Uncovered => false,
    });
    Mutant {
        fault,
        status,
        killer,
        tests: Default::default(),
        is_reused: false,
    }
}

fn texts_with_faults(mutation: &Mutation, measurement: &Measurement) -> BTreeMap<String, String> {
    let files = measurement.files.iter();
    let by_path: BTreeMap<&String, &String> = files.map(|it| (&it.path, &it.text)).collect();
    let mut texts = BTreeMap::new();
    for fault in mutation.faults() {
        if !texts.contains_key(&fault.path) {
            texts.insert(fault.path.clone(), by_path[&fault.path].clone());
        }
    }
    texts
}

/// Adds the warnings, and the code that has no faults since it isn't measured or isn't built.
fn add_omissions(mutation: &mut Mutation, session: &Session<'_>, mut measurement: Measurement) {
    measurement.set_ignored_code_aside();
    mutation.warnings = measurement.warnings;
    mutation.unmeasured = measurement.unmeasured;
    let Some(changed) = &session.code.changed else {
        return;
    };
    // Other files may differ between the checkouts of shards, as those that git ignores do.
    let mut in_sources = changed.clone();
    let sources = &session.code.sources;
    in_sources.0.retain(|path, _| sources.id_of(path).is_some());
    mutation.changed = Some(in_sources);
    mutation.unmeasured.retain(|code| {
        let last_line = code.line_numbers().last().unwrap_or(code.line);
        code.unparsed || changed.touches(&code.path, code.line, last_line)
    });

    let mut unbuilt = measurement.unbuilt;
    unbuilt.retain(|code| changed.touches(&code.path, code.line, code.last_line));
    if !unbuilt.is_empty() {
        let places = unbuilt.iter().map(|it| format!("{}:{}", it.path, it.line));
        mutation.warnings.push(format!(
            "changed code that this build leaves out has no faults: {}",
            some_of(places, MOST_NAMED_FILES)
        ));
    }
}
