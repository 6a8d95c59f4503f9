//! Cargo: building a copy with the probe runtime, and running each of its tests in a process of its own.

mod arguments;
mod building;
mod execute;
mod hits;
mod launch;
mod orders;
mod replay;
mod seed;
mod sharing;
mod suites;
mod test_roots;
mod toolkit;
mod units;
mod workspace;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock, RwLock};
use std::thread::{self, JoinHandle};

use super::{BuildOptions, BuildTool, Built, Compiled, Selection, SourceEntry, TestPlan, TestRun};
use crate::coverage::Hits;
use crate::error::{IoContext, Result};
use crate::language::Language;
use crate::sandbox::Sandbox;
use arguments::{Arguments, value_of};
use execute::TestRunner;
use suites::{Suite, Test};
pub(super) use test_roots::test_roots;
use toolkit::{Toolchain, Toolkit};
use workspace::Workspace;

pub(super) struct Cargo {
    toolchain: Toolchain,
    arguments: Arguments,
    workspace: Workspace,
    toolkit: Installation,
    /// The workspace's root in the sandbox that gives its dependencies to the others, once that has been built.
    donor: RwLock<Option<PathBuf>>,
}

/// The runtime is compiled in the background, while the sources are read and probed.
struct Installation {
    toolkit: Arc<OnceLock<Result<Toolkit>>>,
    thread: Option<JoinHandle<()>>,
}

impl Installation {
    fn begin(toolchain: Toolchain, shared: PathBuf) -> Self {
        let toolkit = Arc::new(OnceLock::new());
        let slot = Arc::clone(&toolkit);
        let thread = thread::spawn(move || drop(slot.set(Toolkit::install(&toolchain, &shared))));
        Self {
            toolkit,
            thread: Some(thread),
        }
    }
}

impl Drop for Installation {
    /// Nothing may write to the sandboxes once their lock is given up.
    fn drop(&mut self) {
        drop(self.thread.take().map(JoinHandle::join));
    }
}

impl Cargo {
    pub fn open(root: &Path, options: &BuildOptions, sandbox: &Sandbox) -> Result<Self> {
        let arguments = Arguments::sort(options)?;
        let toolchain = Toolchain {
            project: root.canonicalize().on("open", root)?,
            name: arguments.toolchain.clone(),
        };
        let toolkit = Installation::begin(toolchain.clone(), sandbox.shared.clone());
        let workspace = Workspace::read(&toolchain, &arguments, sandbox)?;
        Ok(Self {
            toolchain,
            arguments,
            workspace,
            toolkit,
            donor: RwLock::default(),
        })
    }

    fn toolkit(&self) -> Result<&Toolkit> {
        self.toolkit.toolkit.wait().as_ref().map_err(Clone::clone)
    }

    /// A project that limits its test threads has tests that can't all run side by side.
    fn most_tests_at_once(&self, suites: &[Suite]) -> usize {
        let of_environment = || suites.first()?.launch.variable("RUST_TEST_THREADS");
        let threads = value_of(&self.arguments.for_tests, "--test-threads").or_else(of_environment);
        threads.map_or(usize::MAX, |threads| threads.parse().unwrap_or(1))
    }

    fn has_doc_tests(&self) -> bool {
        self.arguments.doctests
            && self
                .workspace
                .chosen()
                .flat_map(|package| &package.targets)
                .any(|it| it.doctest)
    }

    fn run(&self, sandbox: &Sandbox, plan: &TestPlan, suites: &[Suite]) -> Result<TestRun> {
        let runner = TestRunner::new(
            sandbox,
            plan,
            plan.jobs.min(self.most_tests_at_once(suites)).max(1),
        );
        self.workspace
            .warnings
            .iter()
            .for_each(|warning| runner.warn(warning.clone()));
        let listed = runner.list(suites)?;
        let asked_for: BTreeSet<&String> = match &plan.selection {
            Selection::Only(ids) => ids.iter().collect(),
            Selection::Orders(orders) => orders.iter().flatten().collect(),
            Selection::All | Selection::Shard { .. } => BTreeSet::new(),
        };
        for missing in asked_for.difference(&listed.iter().map(|test| &test.id).collect()) {
            runner.warn(format!("the build has no test {missing}"));
        }
        let executions = match &plan.selection {
            Selection::Orders(orders) => {
                runner.run_orders(&listed.iter().collect::<Vec<_>>(), orders)?
            }
            selection => runner.run_each(
                &listed
                    .iter()
                    .filter(|it| selection.includes(&it.id))
                    .collect::<Vec<&Test>>(),
            )?,
        };
        Ok(TestRun {
            executions,
            warnings: runner.into_warnings(),
            ..TestRun::default()
        })
    }
}

impl BuildTool for Cargo {
    fn language(&self) -> Language {
        Language::Rust
    }

    fn sources(&self) -> &[SourceEntry] {
        &self.workspace.sources
    }

    fn check(&self, sandbox: &Sandbox) -> Result<Built<Compiled>> {
        let built = self.build(sandbox, &mut self.command("check", sandbox, false)?)?;
        built.try_map(|artifacts| self.compiled(sandbox, &self.units(sandbox, artifacts)?))
    }

    fn test(&self, sandbox: &Sandbox, plan: &TestPlan) -> Result<Built<TestRun>> {
        let is_ordered = matches!(plan.selection, Selection::Orders(_));
        let (mut units, launches) = match self.build_tests(sandbox, plan, is_ordered)? {
            Built::Done(built) => built,
            Built::Rejected(rejection) => return Ok(Built::Rejected(rejection)),
        };
        let mut suites = self.suites(sandbox, &units, launches)?;
        if self.has_doc_tests() {
            match self.build_doc_tests(sandbox, plan, is_ordered)? {
                Built::Done((libraries, launches)) => {
                    units.extend(libraries);
                    suites.extend(launches.into_iter().map(|launch| self.doc_suite(launch)));
                }
                Built::Rejected(rejection) => return Ok(Built::Rejected(rejection)),
            }
        }
        let compiled = self.compiled(sandbox, &units)?;
        let mut outside_tests = units
            .iter()
            .fold(Hits::new(), |all, unit| all | unit.hits_of_macros());
        outside_tests.remove_range(plan.slots..);
        Ok(Built::Done(TestRun {
            compiled,
            outside_tests,
            ..self.run(sandbox, plan, &suites)?
        }))
    }

    fn command_for_order(&self, tests: &[String]) -> Option<String> {
        self.replay(tests)
    }
}

#[cfg(test)]
mod tests;
