//! The main job from end to end: measure, judge and store.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Progress, measure};
use crate::coverage::Engine;
use crate::digest::short_digest;
use crate::error::{IoContext, Result};
use crate::flaky::triage::discovery_curve;
use crate::fragility::{FragilityIndex, Gates, Policy};
use crate::git::Git;
use crate::report::{Report, ReportSettings};
use crate::rewrite::{Precondition, RuleBook};
use crate::settings::Settings;
use crate::shard::write_shard;
use crate::store::Store;

/// What `firmcov run` does, for a program. It starts from the project's `firmcov.toml`.
///
/// ```no_run
/// use firmcov::{Criterion, Run};
///
/// let report = Run::new("path/to/project")?.rule("flatten-and").reruns(2).report()?;
/// println!("{:?}", report.firm_coverage(Criterion::Decision));
/// # Ok::<(), firmcov::Error>(())
/// ```
#[must_use]
pub struct Run {
    root: PathBuf,
    settings: Settings,
    /// They replace those of `firmcov.toml`.
    rules: Vec<String>,
}

impl Run {
    /// A run of the Cargo, Maven or Gradle project in this folder.
    ///
    /// # Errors
    ///
    /// If the project's `firmcov.toml` is faulty.
    pub fn new(project: impl AsRef<Path>) -> Result<Self> {
        Ok(Self { root: project.as_ref().into(), settings: Settings::of(project.as_ref())?, rules: Vec::new() })
    }

    /// Measures this variant, written as for `--rule`. Without any, the rules of `firmcov.toml` or the default ones.
    pub fn rule(mut self, rule: impl Into<String>) -> Self {
        self.rules.push(rule.into());
        self
    }

    /// Loads the rule files in this folder.
    pub fn rule_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.settings.rule_folders.push(folder.into());
        self
    }

    /// Lets rule files name this precondition.
    pub fn precondition(mut self, precondition: impl Precondition + 'static) -> Self {
        self.settings.own_preconditions.push(Arc::new(precondition));
        self
    }

    /// Reports this fragility index beside the three built-in ones.
    pub fn fragility_index(mut self, index: impl FragilityIndex + 'static) -> Self {
        self.settings.own_indices.push(Arc::new(index));
        self
    }

    /// Chooses how the variants' coverage is obtained.
    pub fn engine(mut self, engine: Engine) -> Self {
        self.settings.engine = engine;
        self
    }

    /// Runs the original this many more times, to find flaky tests.
    pub fn reruns(mut self, reruns: u32) -> Self {
        self.settings.reruns = reruns;
        self
    }

    /// Measures the project in sandboxes, and keeps the result in its `.firmcov` folder.
    ///
    /// # Errors
    ///
    /// If the project or a rule is faulty, or a test never passes: [`Error::kind`](crate::Error::kind) tells which.
    pub fn report(mut self) -> Result<Report> {
        if !self.rules.is_empty() {
            self.settings.rules = self.rules;
        }
        run(&self.root, &self.settings, &())
    }
}

pub(crate) fn run(root: &Path, settings: &Settings, progress: &dyn Progress) -> Result<Report> {
    let measurement = measure(root, settings, progress)?;
    let store = Store::open(&Store::folder(root, settings.store.as_deref()), settings.lapse_days)?;
    let changed = settings.diff.as_ref().map(|revision| Git::open(root)?.changed_since(revision)).transpose()?;
    let mut judging = ReportSettings { changed, ..report_settings(settings, &store)? };
    if let Some((index, count)) = settings.shard {
        match &settings.out {
            Some(out) => {
                std::fs::create_dir_all(out).on("create", out)?;
                write_shard(out, &measurement, (index as usize, count as usize), &setup_digest(settings)?, &judging)?;
            }
            None => progress.note("warning: without --out this shard leaves nothing for `firmcov merge`"),
        }
        let gates = Gates { index: judging.policy.gates.index.take(), ..Gates::default() };
        judging.policy = Policy { gates, ..judging.policy };
    }
    let report = Report::new(&measurement, &judging)?;
    // A part of the tests, or of the lines, would pass for the whole in the trend and in `flaky rank`.
    if settings.shard.is_none() && settings.diff.is_none() {
        let commit = Git::open(root).and_then(|git| git.commit("HEAD")).ok();
        store.save_run(&measurement, commit.as_deref(), &report.summary())?;
    }
    Ok(report)
}

pub(super) fn report_settings(settings: &Settings, store: &Store) -> Result<ReportSettings> {
    Ok(ReportSettings {
        policy: settings.policy.clone(),
        own_indices: settings.own_indices.clone(),
        changed: None,
        trend: store.summaries()?,
        discovery: discovery_curve(&store.imported_history(&[])?.jobs),
    })
}

/// Stands for the rules and the settings on which shards must agree.
fn setup_digest(settings: &Settings) -> Result<String> {
    let book = RuleBook::load(&settings.rule_folders, &settings.own_preconditions)?;
    let own_rules: Vec<&str> = book.users().iter().map(|rule| rule.text.as_str()).collect();
    let Settings { rules, engine, include, exclude, packages, features, doctests, arguments, .. } = settings;
    Ok(short_digest(
        format!("{:?}", (own_rules, rules, engine, include, exclude, packages, features, doctests, arguments))
            .as_bytes(),
    ))
}
