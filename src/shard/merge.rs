//! Unites the shards of a run.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::path::PathBuf;

use super::agreement::Agreement;
use super::file::{Shard, read};
use crate::coverage::{ChangedLines, MeasuredTest};
use crate::error::{Error, Result};

/// The whole run, as one shard.
pub(crate) fn merge(folders: &[PathBuf]) -> Result<Shard> {
    let [first_folder, other_folders @ ..] = folders else {
        return Err(Error::input("name the shards' folders"));
    };
    let mut first = read(first_folder)?;
    let mut agreement = Agreement::default();
    agreement.admit(&first, &first)?;
    for folder in other_folders {
        let next = read(folder)?;
        agreement.admit(&first, &next)?;
        absorb(&mut first.shard, next.shard);
    }
    agreement.require_whole_run(&first.shard)?;

    let mut whole = first.shard;
    whole.measurement.tests = unite(mem::take(&mut whole.measurement.tests));
    for test in &mut whole.measurement.tests {
        let evidence = whole.evidence_of_others.remove(&test.id);
        add_new(&mut test.evidence, evidence.unwrap_or_default());
    }
    require_a_test(&whole)?;

    let lists_no_test = whole.units.as_ref().is_some_and(BTreeSet::is_empty);
    if lists_no_test && !whole.measurement.tests.is_empty() {
        let warning = "the shards don't list the build's tests, so a lost test would go unnoticed";
        whole.measurement.warnings.push(warning.into());
    }
    Ok(whole)
}

fn absorb(whole: &mut Shard, part: Shard) {
    whole.measurement.tests.extend(part.measurement.tests);
    whole.measurement.outside_tests |= part.measurement.outside_tests;
    add_new(&mut whole.measurement.warnings, part.measurement.warnings);
    for (test, evidence) in part.evidence_of_others {
        add_new(whole.evidence_of_others.entry(test).or_default(), evidence);
    }
    whole.repository.extend(part.repository);
}

fn require_a_test(whole: &Shard) -> Result<()> {
    let tests = &whole.measurement.tests;
    let ran_a_test = tests
        .iter()
        .any(|test| !test.passes.is_empty() || test.failures > 0);
    let is_empty_diff = whole.changed.as_ref().is_some_and(ChangedLines::is_empty)
        || whole.changed.is_some() && whole.measurement.files.is_empty();
    if ran_a_test || is_empty_diff {
        return Ok(());
    }
    Err(Error::input(
        "no shard ran a test, so there is nothing to judge",
    ))
}

/// One entry a test: in the first release, each shard reported the tests of a failed fixture.
fn unite(tests: Vec<MeasuredTest>) -> Vec<MeasuredTest> {
    let mut by_id: BTreeMap<String, MeasuredTest> = BTreeMap::new();
    for test in tests {
        let Some(known) = by_id.get_mut(&test.id) else {
            by_id.insert(test.id.clone(), test);
            continue;
        };
        if known.passes.is_empty() && !test.passes.is_empty() {
            known.scope = test.scope;
        }
        known.passes.extend(test.passes);
        known.failures += test.failures;
        known.failing_invocations += test.failing_invocations;
        known.is_listed |= test.is_listed;
        known.failure = known.failure.take().or(test.failure);
        known.seconds = known.seconds.or(test.seconds);
        add_new(&mut known.evidence, test.evidence);
    }
    by_id.into_values().collect()
}

fn add_new(known: &mut Vec<String>, more: Vec<String>) {
    for sentence in more {
        if !known.contains(&sentence) {
            known.push(sentence);
        }
    }
}
