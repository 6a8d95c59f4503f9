//! One opened project: its build tool, its sources, and the sandbox of its original.

use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::Duration;

use super::Progress;
use crate::coverage::ChangedLines;
use crate::error::{Error, IoContext, Result};
use crate::git::Git;
use crate::layout::holds_manifest;
use crate::project::{
    self, BuildOptions, BuildTool, Built, Rejection, Selection, TestPlan, TestRun,
};
use crate::rewrite::{Recipe, Rewritten, Rulings, Subject, rewrite};
use crate::sandbox::{Sandbox, Workshop};
use crate::settings::Settings;
use crate::source::Sources;
use crate::workers::in_parallel;

pub(crate) const ORIGINAL: &str = "original";

pub(crate) struct Session<'s> {
    pub(crate) root: PathBuf,
    /// The project as it was when the run began.
    pub(crate) snapshot: PathBuf,
    pub(crate) settings: &'s Settings,
    pub(crate) progress: &'s dyn Progress,
    pub(crate) tool: Box<dyn BuildTool>,
    pub(crate) code: Code,
    /// Only one thread at a time may use it.
    pub(crate) original: Mutex<Sandbox>,
    /// How many slots the probes in the original's sandbox use.
    pub(crate) slots: u32,
    pub(crate) workshop: Workshop,
}

/// The sources, and all that decides where their sites are.
pub(crate) struct Code {
    pub sources: Sources,
    /// By file.
    pub rulings: Vec<Rulings>,
    pub changed: Option<ChangedLines>,
    pub has_compiler: bool,
}

impl Code {
    pub fn new(sources: Sources, changed: Option<ChangedLines>, has_compiler: bool) -> Self {
        Self {
            rulings: vec![Rulings::default(); sources.files.len()],
            sources,
            changed,
            has_compiler,
        }
    }

    /// Does `work` for each file, by index.
    pub fn each_file<R: Send>(&self, work: impl Fn(usize) -> Result<R> + Sync) -> Result<Vec<R>> {
        in_parallel(
            &(0..self.sources.files.len()).collect::<Vec<_>>(),
            |&file| work(file),
        )
        .into_iter()
        .collect()
    }

    pub fn with_subject<R>(
        &self,
        file: usize,
        rulings: &Rulings,
        work: impl FnOnce(&Subject<'_>) -> R,
    ) -> R {
        let source = &self.sources.files[file];
        let wants = |first: u32, last: u32| {
            self.changed
                .as_ref()
                .is_none_or(|changed| changed.touches(&source.path, first, last))
        };
        let (path, tree, facts, left_out) = (
            &source.path,
            &source.tree,
            &self.sources.facts,
            &source.left_out,
        );
        work(&Subject {
            path,
            tree,
            facts,
            left_out,
            rulings,
            has_compiler: self.has_compiler,
            wants: &wants,
        })
    }

    /// Each file as `recipe` rewrites it.
    pub fn rewrite(&self, recipe: &Recipe, rulings: &[Rulings]) -> Result<Vec<Rewritten>> {
        self.each_file(|file| {
            self.with_subject(file, &rulings[file], |subject| rewrite(subject, recipe))
        })
    }
}

/// The error for a build that fails without any change of ours.
pub(crate) fn unbuildable(rejection: &Rejection) -> Error {
    Error::project(format!(
        "the project doesn't build, even without probes; mend it and run again\n{}",
        rejection.log.trim_end()
    ))
}

impl<'s> Session<'s> {
    pub fn open(root: &Path, settings: &'s Settings, progress: &'s dyn Progress) -> Result<Self> {
        if !holds_manifest(root) {
            return Err(project::no_project(root));
        }
        let root = root.canonicalize().on("open", root)?;
        let workshop = Workshop::open(&root, &|| {
            progress.note("another firmcov is at work on this project; waiting for it to end")
        })?;
        let snapshot = workshop.snapshot().to_owned();
        let changed = settings
            .diff
            .as_ref()
            .map(|revision| Git::open(&root)?.changed_since(revision, &snapshot))
            .transpose()?;
        let original = workshop.original()?;
        original.fill_around_probes()?;
        let Settings {
            arguments,
            packages,
            features,
            doctests,
            ..
        } = settings.clone();
        let tool = project::open(
            &root,
            &BuildOptions {
                arguments,
                packages,
                features,
                doctests,
                build_timeout: Some(Duration::from_secs(settings.build_timeout)),
            },
            &original,
        )?;
        let code = Code::new(
            Sources::read(&snapshot, tool.sources(), true, settings)?,
            changed,
            true,
        );
        if code.sources.files.is_empty() && code.sources.unmeasured.is_empty() {
            let chosen = if settings.include.is_empty() && settings.exclude.is_empty() {
                ""
            } else {
                " that the include and exclude globs choose"
            };
            return Err(Error::input(format!(
                "{} has no {} production source{chosen}",
                root.display(),
                tool.language().name()
            )));
        }
        Ok(Self {
            root,
            snapshot,
            settings,
            progress,
            tool,
            code,
            original: Mutex::new(original),
            slots: 0,
            workshop,
        })
    }

    pub(crate) fn in_original<R>(&self, work: impl FnOnce(&Sandbox) -> R) -> R {
        work(
            &self
                .original
                .lock()
                .unwrap_or_else(std::sync::PoisonError::into_inner),
        )
    }

    /// Builds the original's sandbox as it stands, and runs tests there.
    pub(crate) fn try_original(&self, selection: Selection, rounds: u32) -> Result<Built<TestRun>> {
        let (timeout, jobs) = (
            Duration::from_secs(self.settings.timeout),
            self.settings.jobs,
        );
        let progress = &|done, total| self.progress.advance(ORIGINAL, done, total);
        self.in_original(|sandbox| {
            self.tool.test(
                sandbox,
                &TestPlan {
                    selection,
                    rounds,
                    slots: self.slots,
                    timeout,
                    jobs,
                    progress,
                },
            )
        })
    }

    /// Runs tests of the original, as it was last built.
    pub fn test_original(&self, selection: Selection) -> Result<TestRun> {
        self.repeat_original(selection, 1)
    }

    pub(crate) fn repeat_original(&self, selection: Selection, rounds: u32) -> Result<TestRun> {
        match self.try_original(selection, rounds)? {
            Built::Done(run) => Ok(run),
            Built::Rejected(rejection) => Err(Error::project(format!(
                "the project no longer builds\n{}",
                rejection.log
            ))),
        }
    }
}
