//! The main job from end to end: measure, judge and store.

use std::collections::BTreeSet;
use std::path::Path;

use crate::coverage::Measurement;
use crate::engine::{Measured, Progress, measure};
use crate::error::Result;
use crate::files::require_no_detour;
use crate::flaky::triage::discovery_curve;
use crate::fragility::Gates;
use crate::git::{Git, RepositoryPaths};
use crate::report::{Report, ReportSettings, with_known_cases};
use crate::settings::{Settings, ShardNumber};
use crate::shard::{self, Shard};
use crate::store::{DEFAULT_LAPSE_DAYS, Store};

pub(crate) fn run(root: &Path, settings: &Settings, progress: &dyn Progress) -> Result<Report> {
    // Read first, so that a faulty earlier report doesn't cost a whole run.
    let policy = with_known_cases(&settings.policy)?;
    let commit = Git::open(root).ok().and_then(|git| git.clean_head());
    let mut measured = measure(root, settings, progress)?;
    measured
        .measurement
        .warnings
        .extend_from_slice(&settings.warnings);

    let paths = paths_of(&measured.measurement);
    // Other files may differ between the checkouts of shards, as those that git ignores do.
    if let Some(changed) = &mut measured.changed {
        changed.0.retain(|path, _| paths.contains(path.as_str()));
    }
    let mut judging = report_settings(root, &measured.measurement, settings);
    judging.changed = measured.changed.clone();
    judging.policy = policy.clone();

    let Some(ShardNumber { index, count }) = settings.shard else {
        let store = settings.open_store(root)?;
        let Measured {
            measurement, setup, ..
        } = measured;
        return judge_and_keep(&measurement, judging, &store, &setup, commit.as_deref());
    };
    let shard = Shard {
        index,
        count,
        setup: measured.setup,
        commit,
        policy,
        changed: measured.changed,
        evidence_of_others: measured.evidence_of_others,
        units: Some(measured.shard_units),
        repository: judging.repository.clone(),
        measurement: measured.measurement,
    };
    let report = report_on_shard(&shard, judging)?;
    match &settings.out {
        Some(out) => shard::write(out, &shard)?,
        None => {
            progress.note("warning: without --out this shard leaves nothing for `firmcov merge`")
        }
    }
    Ok(report)
}

/// A shard judges no gate.
fn report_on_shard(shard: &Shard, mut judging: ReportSettings) -> Result<Report> {
    judging.policy.gates = Gates {
        index: judging.policy.gates.index,
        ..Gates::default()
    };
    judging.shard = Some(ShardNumber {
        index: shard.index,
        count: shard.count,
    });
    Report::new(&shard.measurement, &judging)
}

/// Each file that a report may speak of.
fn paths_of(measurement: &Measurement) -> BTreeSet<&str> {
    let mut paths = BTreeSet::new();
    paths.extend(measurement.files.iter().map(|file| file.path.as_str()));
    paths.extend(measurement.unmeasured.iter().map(|code| code.path.as_str()));
    paths.extend(measurement.unbuilt.iter().map(|code| code.path.as_str()));
    paths
}

/// Judges the union of a run's shards. The store in `store_folder`, if any, keeps the run and adds
/// what it knows of flaky tests.
pub(crate) fn judge_merged(whole: Shard, store_folder: Option<&Path>) -> Result<Report> {
    let mut measurement = whole.measurement;
    let judging = ReportSettings {
        policy: whole.policy,
        changed: whole.changed,
        repository: whole.repository,
        ..ReportSettings::default()
    };
    let Some(store_folder) = store_folder else {
        return Report::new(&measurement, &judging);
    };

    require_no_detour(store_folder)?;
    let store = Store::open(store_folder, DEFAULT_LAPSE_DAYS)?;
    if !measurement.tests.is_empty() {
        store.adopt_evidence(&measurement)?;
        store.refresh_evidence(&mut measurement)?;
    }
    judge_and_keep(
        &measurement,
        judging,
        &store,
        &whole.setup,
        whole.commit.as_deref(),
    )
}

pub(super) fn report_settings(
    root: &Path,
    measurement: &Measurement,
    settings: &Settings,
) -> ReportSettings {
    ReportSettings {
        policy: settings.policy.clone(),
        extensions: settings.extensions.clone(),
        repository: RepositoryPaths::locate(root, paths_of(measurement)),
        ..Default::default()
    }
}

/// Reports on `measurement` beside the store's history, and adds it to that.
pub(super) fn judge_and_keep(
    measurement: &Measurement,
    mut judging: ReportSettings,
    store: &Store,
    setup: &str,
    commit: Option<&str>,
) -> Result<Report> {
    judging.trend = store.trend(setup)?;
    judging.discovery = discovery_curve(&store.imported_history(&[])?.jobs);
    let report = Report::new(measurement, &judging)?;
    // A few changed lines would pass for the whole in the trend and in `flaky rank`.
    if judging.changed.is_none() {
        store.save_run(measurement, commit, setup, &report.summary())?;
    }
    Ok(report)
}
