//! Reports on the last run again, without building or testing.

use super::import::require_figures;
use super::last_run::LastRun;
use super::run::{add_history, paths_of, without_limits};
use crate::coverage::{ChangedLines, Measurement};
use crate::error::{Error, Result};
use crate::fragility::Policy;
use crate::git::{Git, RepositoryPaths};
use crate::report::{Report, ReportSettings};
use crate::source::lies_among_production_code;
use crate::text::some_of;

const UNJUDGED_FILES_SHOWN: usize = 10;

/// `flags` lays the command's flags over a policy. With `diff`, only the lines that changed since
/// that revision are judged.
pub(crate) fn report_again(
    mut last: LastRun,
    flags: impl Fn(&mut Policy),
    diff: Option<&str>,
) -> Result<Report> {
    let mut typed = Policy::default();
    flags(&mut typed);
    if typed.gates != without_limits(typed.gates.clone()) {
        require_fit_for_gates(&last)?;
    }

    let mut judging = judging_of(&last)?;
    flags(&mut judging.policy);
    if last.run.measurement.language.is_none() {
        require_figures(&judging.policy.gates, &last.run.measurement)?;
    }

    let mut warnings = last.facts.warnings();
    if let Some(revision) = diff {
        require_fresh(&last, "--diff can't tell which of its lines changed")?;
        let mut changed = Git::open(&last.root)?.changed_since(revision, &last.root)?;
        warnings.extend(drop_unmeasured(&mut changed, &last.run.measurement));
        judging.changed = Some(changed);
    }
    if last.is_configured_anew() {
        let warning = "firmcov.toml has changed since this run, so its criteria, weights and \
                       gates apply in place of the run's";
        warnings.push(warning.into());
    }
    last.run.measurement.warnings.extend(warnings);
    Report::new(&last.run.measurement, &judging)
}

/// Keeps the changes in files that the run knows, and gives a warning that names the others.
fn drop_unmeasured(changed: &mut ChangedLines, measurement: &Measurement) -> Option<String> {
    let paths = paths_of(measurement);
    let mut unjudged: Vec<String> = changed.0.keys().cloned().collect();
    unjudged.retain(|path| !paths.contains(path.as_str()) && lies_among_production_code(path));
    changed.0.retain(|path, _| paths.contains(path.as_str()));
    (!unjudged.is_empty()).then(|| {
        format!(
            "no gate judges these changed files, which are tests, excluded or not compiled: {}",
            some_of(unjudged, UNJUDGED_FILES_SHOWN)
        )
    })
}

fn judging_of(last: &LastRun) -> Result<ReportSettings> {
    let context = &last.run.context;
    let measurement = &last.run.measurement;
    let mut judging = ReportSettings {
        policy: last.policy(),
        changed: context.changed.clone(),
        shard: context.shard.as_deref().map(str::parse).transpose()?,
        is_outdated: last.facts.stale.is_some(),
        repository: RepositoryPaths::locate(&last.root, paths_of(measurement)),
        ..ReportSettings::default()
    };
    judging.repository.extend(context.repository.clone());
    if judging.shard.is_some() {
        judging.policy.gates = without_limits(judging.policy.gates);
    }

    add_history(&mut judging, &last.store, &context.setup)?;
    if context.is_whole() {
        // The trend ends with this very run.
        judging.trend.pop();
    }
    Ok(judging)
}

/// A gate that is asked for now must not pass on figures that are partial or old.
fn require_fit_for_gates(last: &LastRun) -> Result<()> {
    if let Some(shard) = &last.facts.shard {
        return Err(Error::input(format!(
            "the last run was only shard {shard}, which judges no gate; give the gate to \
             `firmcov merge`"
        )));
    }
    require_fresh(last, "no gate can be judged on it")
}

fn require_fresh(last: &LastRun, consequence: &str) -> Result<()> {
    match &last.facts.stale {
        Some(staleness) => Err(Error::input(format!(
            "{staleness}, so {consequence}; use `firmcov run` again"
        ))),
        None => Ok(()),
    }
}
