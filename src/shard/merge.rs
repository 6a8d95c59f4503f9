//! Unites the shards of each build, and then the builds.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;
use std::path::PathBuf;

use super::agreement::Agreement;
use super::build_agreement::require_comparable;
use super::file::{Label, Shard, ShardFile, read};
use super::union::{add_build, add_new, add_outcomes};
use crate::coverage::{ChangedLines, MeasuredTest};
use crate::digest::digest_of;
use crate::error::{Error, Result};

/// The shards of one build.
#[derive(Default)]
struct Run {
    name: String,
    folders: Vec<PathBuf>,
}

/// All that the folders hold, as one shard. What comments set aside is still in it.
pub(crate) fn merge(folders: &[PathBuf]) -> Result<Shard> {
    let runs = runs_in(folders)?;
    let mut whole = match runs.as_slice() {
        [run] => merge_shards(&run.folders)?.shard,
        _ => merge_builds(&runs)?,
    };
    for test in &mut whole.measurement.tests {
        let evidence = whole.evidence_of_others.remove(&test.id);
        add_new(&mut test.evidence, evidence.unwrap_or_default());
    }
    require_a_test(&whole)?;
    Ok(whole)
}

/// By name, so that the order of the folders has no bearing on the result.
fn runs_in(folders: &[PathBuf]) -> Result<Vec<Run>> {
    let mut labels: Vec<Label> = Vec::new();
    for folder in folders {
        labels.push(read(folder)?.shard);
    }
    // Shards that fit together are one run, even from machines of different kinds.
    let indices: BTreeSet<u32> = labels.iter().map(|label| label.index).collect();
    let fit_together =
        indices.len() == labels.len() && labels.iter().all(|it| it.count == labels[0].count);
    if fit_together || labels.iter().any(|label| label.build.is_none()) {
        return Ok(vec![Run {
            folders: folders.to_vec(),
            ..Run::default()
        }]);
    }

    let mut runs: BTreeMap<(String, Option<PathBuf>), Run> = BTreeMap::new();
    for (folder, label) in folders.iter().zip(labels) {
        let name = label.build.unwrap_or_default().name;
        // Whole runs need no name to tell them apart, though only their toolchains may differ.
        let whole_run = (label.count == 1).then(|| folder.canonicalize().unwrap_or(folder.clone()));
        let run = runs.entry((name.clone(), whole_run)).or_default();
        run.name = name;
        run.folders.push(folder.clone());
    }
    Ok(runs.into_values().collect())
}

fn merge_builds(runs: &[Run]) -> Result<Shard> {
    let mut builds = Vec::new();
    for run in runs {
        let in_its_build = |error| Error::input(format!("in the build `{}`, {error}", run.name));
        builds.push(merge_shards(&run.folders).map_err(in_its_build)?);
    }
    require_comparable(&builds)?;

    let mut whole = Shard::default();
    let mut setups = BTreeSet::new();
    let mut digests = BTreeSet::new();
    for (index, ShardFile { shard: build, .. }) in builds.into_iter().enumerate() {
        setups.insert(build.setup.clone());
        digests.insert(build.measurement.digest.clone());
        if index == 0 {
            whole = build;
        } else {
            absorb_build(&mut whole, build);
        }
    }
    whole.setup = digest_of(&setups);
    whole.measurement.digest = digest_of(&digests);
    whole.measurement.builds = runs.iter().map(|run| run.name.clone()).collect();
    Ok(whole)
}

fn absorb_build(whole: &mut Shard, build: Shard) {
    add_build(&mut whole.measurement, build.measurement);
    if let (Some(changed), Some(more)) = (&mut whole.changed, build.changed) {
        changed.0.extend(more.0);
    }
    add_evidence(whole, build.evidence_of_others);
    whole.repository.extend(build.repository);
}

/// One whole run, under the folder of its first shard.
fn merge_shards(folders: &[PathBuf]) -> Result<ShardFile> {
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

    let whole = &mut first.shard;
    whole.measurement.tests = unite(mem::take(&mut whole.measurement.tests));
    let lists_no_test = whole.units.as_ref().is_some_and(BTreeSet::is_empty);
    if whole.count > 1 && lists_no_test && !whole.measurement.tests.is_empty() {
        let warning = "the shards don't list the build's tests, so a lost test would go unnoticed";
        whole.measurement.warnings.push(warning.into());
    }
    Ok(first)
}

fn absorb(whole: &mut Shard, part: Shard) {
    whole.measurement.tests.extend(part.measurement.tests);
    whole.measurement.outside_tests |= part.measurement.outside_tests;
    add_new(&mut whole.measurement.warnings, part.measurement.warnings);
    add_evidence(whole, part.evidence_of_others);
    whole.repository.extend(part.repository);
}

fn add_evidence(whole: &mut Shard, by_test: BTreeMap<String, Vec<String>>) {
    for (test, evidence) in by_test {
        add_new(whole.evidence_of_others.entry(test).or_default(), evidence);
    }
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
    for mut test in tests {
        let Some(known) = by_id.get_mut(&test.id) else {
            by_id.insert(test.id.clone(), test);
            continue;
        };
        add_outcomes(known, &test);
        known.passes.append(&mut test.passes);
    }
    by_id.into_values().collect()
}
