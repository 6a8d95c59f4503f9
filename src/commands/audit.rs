//! Measures two commits, each in a copy, for an audit.

use std::fs;
use std::path::Path;

use crate::coverage::Measurement;
use crate::engine::Progress;
use crate::engine::measure;
use crate::error::{Error, IoContext, Result};
use crate::fragility::Policy;
use crate::fragility::audit::{self, Audit, FLAG_RULE};
use crate::git::Git;
use crate::layout::RESULTS_FOLDER;
use crate::settings::Settings;

/// The rules that show cases which the original's own conditions don't.
const RULES: [&str; 2] = [FLAG_RULE, "extract-boundary"];

/// `range` is `BASE..HEAD`, or `BASE...HEAD` to begin at their merge base.
pub(crate) fn audit(
    root: &Path,
    range: &str,
    settings: &Settings,
    progress: &dyn Progress,
) -> Result<Audit> {
    let git = Git::open(root)?;
    let commits = commits_of(&git, range)?;
    let mut own = settings.clone();
    (own.rules, own.policy) = (RULES.map(String::from).into(), Policy::default());
    (own.diff, own.store, own.flaky, own.reruns) = (None, None, None, 0);

    let scratch = tempfile::Builder::new()
        .prefix("firmcov-audit-")
        .tempdir()
        .on("write in", std::env::temp_dir())?;
    let scratch_path = fs::canonicalize(scratch.path()).on("find", scratch.path())?;
    let (copy, sandboxes) = (scratch_path.join("copy"), scratch_path.join("sandboxes"));
    let measure_commit = |side: &str, commit: &str| -> Result<Measurement> {
        progress.note(&format!("Measuring the {side}, {}", &commit[..12]));
        // Both commits take turns at one path and hand on its sandboxes, so that dependencies are built once.
        let project = git.export(commit, &copy)?;
        let own_folder = project.join(RESULTS_FOLDER);
        if sandboxes.exists() && !own_folder.exists() {
            fs::rename(&sandboxes, &own_folder).on("move", &sandboxes)?;
        }
        let measured = measure(&project, &own, progress)
            .map_err(|error| error.within(&format!("commit {commit}")))?;
        let _ = fs::rename(&own_folder, &sandboxes);
        fs::remove_dir_all(&copy).on("remove", &copy)?;
        Ok(measured.measurement)
    };
    let base = measure_commit("base", &commits[0])?;
    let head = if commits[0] == commits[1] {
        base.clone()
    } else {
        measure_commit("head", &commits[1])?
    };
    Ok(audit::audit(
        &base,
        &head,
        &settings.policy.chosen_criteria(),
    ))
}

fn commits_of(git: &Git, range: &str) -> Result<[String; 2]> {
    let Some((base, rest)) = range.split_once("..") else {
        return Err(Error::input(format!(
            "`{range}` is no range; expected BASE..HEAD, such as main..HEAD"
        )));
    };
    let [base, head] = [base, rest.strip_prefix('.').unwrap_or(rest)]
        .map(|it| if it.is_empty() { "HEAD" } else { it });
    let base = if rest.starts_with('.') {
        git.merge_base(base, head)?
    } else {
        git.commit(base)?
    };
    Ok([base, git.commit(head)?])
}
