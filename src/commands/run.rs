//! The main job from end to end: measure, judge and store.

use std::path::Path;

use crate::coverage::Measurement;
use crate::engine::Progress;
use crate::engine::{Measured, measure};
use crate::error::Result;
use crate::flaky::triage::discovery_curve;
use crate::fragility::{Gates, Policy};
use crate::git::Git;
use crate::report::{Report, ReportSettings};
use crate::settings::Settings;
use crate::shard::{self, Shard};
use crate::store::Store;

pub(crate) fn run(root: &Path, settings: &Settings, progress: &dyn Progress) -> Result<Report> {
    let commit = Git::open(root).ok().and_then(|git| git.clean_head());
    let Measured {
        measurement,
        changed,
        setup,
        evidence_of_others,
        ..
    } = measure(root, settings, progress)?;
    let judging = ReportSettings {
        changed,
        ..report_settings(settings)
    };
    let Some((index, count)) = settings.shard else {
        return judge_and_keep(
            &measurement,
            judging,
            &settings.open_store(root)?,
            &setup,
            commit.as_deref(),
        );
    };
    let (policy, changed) = (judging.policy.clone(), judging.changed.clone());
    let shard = Shard {
        index,
        count,
        setup,
        commit,
        policy,
        changed,
        evidence_of_others,
        measurement,
    };
    match &settings.out {
        Some(out) => shard::write(out, &shard)?,
        None => {
            progress.note("warning: without --out this shard leaves nothing for `firmcov merge`")
        }
    }
    let gates = Gates {
        index: judging.policy.gates.index.clone(),
        ..Gates::default()
    };
    Report::new(
        &shard.measurement,
        &ReportSettings {
            policy: Policy {
                gates,
                ..judging.policy
            },
            shard: settings.shard,
            ..judging
        },
    )
}

/// Judges the union of a run's shards. With a `store`, that keeps the run and adds what it knows of flaky tests.
pub(crate) fn judge_merged(whole: Shard, store: Option<&Store>) -> Result<Report> {
    let Shard {
        mut measurement,
        policy,
        changed,
        setup,
        commit,
        ..
    } = whole;
    let judging = ReportSettings {
        policy,
        changed,
        ..ReportSettings::default()
    };
    let Some(store) = store else {
        return Report::new(&measurement, &judging);
    };
    if !measurement.tests.is_empty() {
        store.adopt_evidence(&measurement)?;
        store.refresh_evidence(&mut measurement)?;
    }
    judge_and_keep(&measurement, judging, store, &setup, commit.as_deref())
}

pub(super) fn report_settings(settings: &Settings) -> ReportSettings {
    ReportSettings {
        policy: settings.policy.clone(),
        own_indices: settings.own_indices.clone(),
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
