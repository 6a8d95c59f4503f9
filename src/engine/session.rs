//! One opened project: its build tool, its sources, and the sandbox of its original.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::code::Code;
use super::probed_sandbox::{ProbedSandbox, TestOptions};
use super::progress::{ORIGINAL, Progress};
use super::surveying::{last_survey, read_sources};
use crate::coverage::ChangedLines;
use crate::error::{Error, IoContext, Result};
use crate::git::Git;
use crate::layout::holds_manifest;
use crate::project::{
    self, BuildOptions, BuildTool, Built, Forking, Reused, Selection, Survey, TestRun,
};
use crate::sandbox::Workshop;
use crate::settings::Settings;

pub(crate) struct Session<'s> {
    pub root: PathBuf,
    pub settings: &'s Settings,
    pub progress: &'s dyn Progress,
    pub tool: Box<dyn BuildTool>,
    pub code: Code,
    pub(super) forking: Forking,
    /// What the compiler had answered when the sources were read.
    pub(super) survey: Survey,
    /// The tests that runs of the original leave out.
    pub(super) reused: Reused,
    original: Mutex<ProbedSandbox>,
    /// It is dropped last, since it holds the lock on all sandboxes.
    pub workshop: Workshop,
}

/// The user's files as they were when the run began. No build tool has been asked about them.
pub(super) struct Frozen {
    pub root: PathBuf,
    pub workshop: Workshop,
    /// Under `--diff`.
    pub changed: Option<ChangedLines>,
}

impl Frozen {
    pub fn take(root: &Path, settings: &Settings, progress: &dyn Progress) -> Result<Self> {
        if !holds_manifest(root) {
            return Err(project::no_project(root));
        }
        let root = root.canonicalize().on("open", root)?;
        let on_wait =
            || progress.note("another firmcov is at work on this project; waiting for it to end");
        let workshop = Workshop::open(&root, &on_wait)?;
        let changed = match &settings.diff {
            Some(revision) => Some(Git::open(&root)?.changed_since(revision, workshop.snapshot())?),
            None => None,
        };
        Ok(Self {
            root,
            workshop,
            changed,
        })
    }
}

impl<'s> Session<'s> {
    pub fn open(root: &Path, settings: &'s Settings, progress: &'s dyn Progress) -> Result<Self> {
        Self::on(Frozen::take(root, settings, progress)?, settings, progress)
    }

    pub(super) fn on(
        frozen: Frozen,
        settings: &'s Settings,
        progress: &'s dyn Progress,
    ) -> Result<Self> {
        let Frozen {
            root,
            workshop,
            changed,
        } = frozen;
        let original = workshop.original()?;
        original.fill_around_probes()?;
        let tool = project::open(&root, &build_options(settings), &original)?;
        let survey = last_survey(&original);
        let sources = read_sources(&workshop, &*tool, &survey, settings)?;
        if sources.files.is_empty() && sources.unmeasured.is_empty() {
            let has_globs = !settings.include.is_empty() || !settings.exclude.is_empty();
            return Err(Error::input(format!(
                "{} has no {} production source{}",
                root.display(),
                tool.language().name(),
                if has_globs {
                    " that the include and exclude globs choose"
                } else {
                    ""
                }
            )));
        }
        Ok(Self {
            root,
            settings,
            progress,
            tool,
            code: Code::new(sources, changed, true),
            forking: Forking::new(settings.forks, settings.given_jobs),
            survey,
            reused: Reused::default(),
            original: Mutex::new(ProbedSandbox::new(original)),
            workshop,
        })
    }

    /// The original's sandbox, which one thread at a time may use.
    pub(super) fn original(&self) -> MutexGuard<'_, ProbedSandbox> {
        self.original.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Builds the original's sandbox as it stands, and runs tests there.
    pub(super) fn try_original(&self, selection: Selection) -> Result<Built<TestRun>> {
        let options = TestOptions {
            timeout: Duration::from_secs(self.settings.timeout),
            jobs: self.settings.jobs,
            reused: &self.reused,
            forking: &self.forking,
            progress: &|done, total| self.progress.advance(ORIGINAL, done, total),
        };
        self.original().test(&*self.tool, selection, &options)
    }

    /// Runs tests of the original, which has been built.
    pub fn test_original(&self, selection: Selection) -> Result<TestRun> {
        match self.try_original(selection)? {
            Built::Done(run) => Ok(run),
            Built::Rejected(rejection) => Err(rejection.of_later_build()),
        }
    }
}

pub(super) fn build_options(settings: &Settings) -> BuildOptions {
    BuildOptions {
        arguments: settings.arguments.clone(),
        packages: settings.packages.clone(),
        features: settings.features.clone(),
        doctests: settings.doctests,
        build_timeout: Some(Duration::from_secs(settings.build_timeout)),
        plants_faults: settings.plants_faults,
    }
}
