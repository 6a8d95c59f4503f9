//! What Cargo, Maven and Gradle have in common.

use std::time::Duration;

use super::runs::{Built, Compiled, DoubtfulFile, Survey, TestPlan, TestRun};
use super::surroundings::Library;
use super::trials::TrialWork;
use crate::error::{Error, Result};
use crate::language::Language;
use crate::sandbox::Sandbox;

/// What the user tells the build tool.
#[derive(Clone, Debug, Default)]
pub(crate) struct BuildOptions {
    /// The arguments after `--`.
    pub arguments: Vec<String>,
    /// Cargo packages, Maven modules or Gradle subprojects; all if empty.
    pub packages: Vec<String>,
    /// Cargo features.
    pub features: Vec<String>,
    pub doctests: bool,
    /// How long one call of the build tool may take; `None` for no limit.
    pub build_timeout: Option<Duration>,
    /// Whether the sources will hold the switches of planted faults.
    pub plants_faults: bool,
}

/// A production source: any Java file, or the root file of a Rust crate, from which its modules are
/// found.
#[derive(Clone, Debug)]
pub(crate) struct SourceEntry {
    /// Relative to the project, with `/`.
    pub path: String,
    /// The Rust edition; 0 for Java.
    pub edition: u16,
    /// The encoding that the build declares.
    pub encoding: Option<String>,
}

/// What decides whether the compiler accepts some code, beside the project's files.
pub(crate) struct Compilation {
    /// Stands for the compiler, its options and its environment.
    pub setup: String,
    /// Whether the build may run or read the project's functions, and make code of that.
    pub may_read_bodies: bool,
}

/// Cargo, Maven or Gradle, opened on one project. Sources in a sandbox may call the probe runtime.
pub(crate) trait BuildTool: Send + Sync {
    fn language(&self) -> Language;

    fn sources(&self) -> &[SourceEntry];

    /// What the compiler said, if the runtime's probes can't be called in a `const fn`.
    fn refusal_of_const_probes(&self) -> Option<String> {
        None
    }

    /// `None` if the tool can't tell.
    fn compilation(&self, _: &Sandbox) -> Result<Option<Compilation>> {
        Ok(None)
    }

    /// Compiles the production code in the cheapest way, and runs no test.
    fn check(&self, sandbox: &Sandbox) -> Result<Built<Compiled>>;

    /// Has the compiler tell which of `files` are production code of the sandbox's last build.
    fn survey(&self, _: &Sandbox, _: &Compiled, _files: &[DoubtfulFile]) -> Result<Survey> {
        Ok(Survey::default())
    }

    /// Builds what has changed and runs tests. A failing, hanging or aborting test is an
    /// [`super::Execution`], not an error, and the tests after it still run. Several sandboxes may
    /// be at work at once.
    fn test(&self, sandbox: &Sandbox, plan: &TestPlan) -> Result<Built<TestRun>>;

    /// Builds what has changed, and lends `work` testers for the tests that `plan` selects.
    fn with_testers(
        &self,
        sandbox: &Sandbox,
        plan: &TestPlan,
        work: TrialWork<'_>,
    ) -> Result<Built<()>>;

    /// What the sandbox's last build took from outside the project, beyond what a lock file pins.
    fn libraries(&self, sandbox: &Sandbox) -> Result<Vec<Library>>;

    /// The folders, relative to the project, whose code the build itself may run.
    fn code_of_build(&self, _: &Sandbox) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    /// A shell command that runs these tests of the user's own project in this order, if the tool
    /// has one.
    fn command_for_order(&self, tests: &[String]) -> Option<String>;
}

/// The error for a build that was ended at [`BuildOptions::build_timeout`].
pub(super) fn build_timed_out(limit: Duration, end_of_log: &str) -> Error {
    Error::project(format!(
        "the build ran past the limit of {} s; --build-timeout sets that. \
         It last said:\n{end_of_log}",
        limit.as_secs()
    ))
}
