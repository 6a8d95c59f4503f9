//! The main job as a program calls it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::run::run;
use crate::coverage::{CoverageCriterion, Engine};
use crate::error::Result;
use crate::fragility::FragilityIndex;
use crate::report::Report;
use crate::rewrite::Precondition;
use crate::settings::Settings;
use crate::workers::with_deep_stack;

/// What `firmcov run` does, for a program. It starts from the project's `firmcov.toml`, but prints
/// nothing and leaves the key `out` to [`Report::write_to`].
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
    /// Not yet checked to be a percentage.
    min_cases: Option<f64>,
}

impl Run {
    /// A run of the Cargo, Maven or Gradle project in this folder.
    ///
    /// # Errors
    ///
    /// If the project's `firmcov.toml` is faulty.
    pub fn new(project: impl AsRef<Path>) -> Result<Self> {
        Ok(Self {
            root: project.as_ref().into(),
            settings: Settings::of(project.as_ref())?,
            rules: Vec::new(),
            min_cases: None,
        })
    }

    /// Measures this variant, written as for `--rule`. Without any, the rules of `firmcov.toml` or
    /// the default ones.
    pub fn rule(mut self, rule: impl Into<String>) -> Self {
        self.rules.push(rule.into());
        self
    }

    /// Loads the rule files in this folder, beside any that `firmcov.toml` names.
    pub fn rule_folder(mut self, folder: impl Into<PathBuf>) -> Self {
        self.settings.rule_folders.push(folder.into());
        self
    }

    /// Lets rule files name this precondition.
    pub fn precondition(mut self, precondition: impl Precondition + 'static) -> Self {
        self.settings.own_preconditions.push(Arc::new(precondition));
        self
    }

    /// Reports coverage, fragility and firm coverage under this criterion too.
    pub fn criterion(mut self, criterion: impl CoverageCriterion + 'static) -> Self {
        self.settings.extensions.criteria.push(Arc::new(criterion));
        self
    }

    /// Reports this fragility index beside the three built-in ones.
    pub fn fragility_index(mut self, index: impl FragilityIndex + 'static) -> Self {
        self.settings.extensions.indices.push(Arc::new(index));
        self
    }

    /// Chooses how the variants' coverage is obtained.
    pub fn engine(mut self, engine: Engine) -> Self {
        self.settings.engine = engine;
        self
    }

    /// Runs the original this many more times, to find flaky tests.
    pub fn reruns(mut self, reruns: u32) -> Self {
        self.settings.repeats = reruns;
        self
    }

    /// Takes from the store the results of the tests that no change can reach, as `--reuse` does.
    pub fn reuse(mut self, reuse: bool) -> Self {
        self.settings.reuse = reuse;
        self
    }

    /// Lets [`Report::gates_hold`] only if case coverage reaches `percent`, from 0 to 100.
    pub fn min_cases(mut self, percent: f64) -> Self {
        self.min_cases = Some(percent);
        self
    }

    /// Lets [`Report::gates_hold`] only if the `earlier` report has every finding and untried case
    /// of this one. It is a `report.json`, or the folder that [`Report::write_to`] wrote.
    pub fn no_new_findings(mut self, earlier: impl Into<PathBuf>) -> Self {
        self.settings.policy.gates.no_new_findings = Some(earlier.into());
        self
    }

    /// Measures the project in sandboxes, and keeps the result in its `.firmcov` folder.
    ///
    /// # Errors
    ///
    /// If the project, a rule or a gate is faulty, or a test never passes:
    /// [`Error::kind`](crate::Error::kind) tells which.
    pub fn report(mut self) -> Result<Report> {
        if !self.rules.is_empty() {
            self.settings.rules = self.rules;
        }
        if let Some(percent) = self.min_cases {
            self.settings.policy.gates.min_cases = Some(percent.try_into()?);
        }
        with_deep_stack(|| run(&self.root, &self.settings, &()))
    }
}
