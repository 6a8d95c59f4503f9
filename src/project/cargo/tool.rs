//! Cargo as a [`BuildTool`].

use std::collections::BTreeSet;
use std::path::Path;

use super::builder::CargoBuilder;
use super::compilation::compilation;
use super::compiled::compiled;
use super::doc_binaries::DocCompiler;
use super::doc_tests;
use super::execute::Executor;
use super::lock_file::GeneratedLockFile;
use super::nextest::NextestLimits;
use super::orders::run_orders;
use super::recording::{build_doc_tests, build_tests};
use super::replay;
use super::scheduler::Scheduler;
use super::suites::{ListedTest, Suite, binary_suites};
use super::surroundings::code_of_build_scripts;
use super::survey::survey;
use super::toolkit::TestOrder;
use super::trials::CargoTesters;
use super::units::{Unit, read_units};
use crate::error::Result;
use crate::language::Language;
use crate::project::runs::{
    Built, Compiled, DoubtfulFile, Selection, Survey, TestPlan, TestRun, shard_unit,
};
use crate::project::surroundings::Library;
use crate::project::tool::{BuildOptions, BuildTool, Compilation, SourceEntry};
use crate::project::trials::TrialWork;
use crate::sandbox::Sandbox;

pub(in crate::project) struct Cargo {
    pub(super) builder: CargoBuilder,
    limits: NextestLimits,
    /// One for all sandboxes, whose tests may use the same files and ports.
    scheduler: Scheduler,
}

/// All the tests of one build.
struct Suites<'w> {
    units: Vec<Unit<'w>>,
    binaries: Vec<Suite>,
    /// Those of the doc tests.
    libraries: Vec<Suite>,
}

impl Cargo {
    pub fn open(root: &Path, options: &BuildOptions, sandbox: &Sandbox) -> Result<Self> {
        let builder = CargoBuilder::open(root, options, sandbox)?;
        Ok(Self {
            limits: NextestLimits::read(&builder.workspace.root_in(sandbox))?,
            builder,
            scheduler: Scheduler::new(),
        })
    }

    fn has_doc_tests(&self) -> bool {
        let mut targets = self.builder.workspace.chosen_targets();
        self.builder.arguments.doctests && targets.any(|target| target.doctest)
    }

    fn build_suites(&self, sandbox: &Sandbox, plan: &TestPlan) -> Result<Built<Suites<'_>>> {
        let builder = &self.builder;
        build_tests(builder, sandbox, plan)?.and_then(|build| {
            let mut suites = Suites {
                binaries: binary_suites(builder, sandbox, &build.units, build.launches)?,
                libraries: Vec::new(),
                units: build.units,
            };
            if !self.has_doc_tests() {
                return Ok(Built::Done(suites));
            }
            build_doc_tests(builder, sandbox, plan)?.try_map(|libraries| {
                suites.units.extend(libraries.units);
                for launch in libraries.launches {
                    suites.libraries.push(Suite::of_doc_tests(launch, builder));
                }
                Ok(suites)
            })
        })
    }

    /// The compiler holds the binaries of the doc tests, so it must outlast their runs.
    fn list<'s>(
        executor: &Executor,
        doc_compiler: &DocCompiler,
        suites: &'s Suites,
    ) -> Result<Vec<ListedTest<'s>>> {
        let Executor { sandbox, plan, .. } = executor;
        let mut listed = executor.list(&suites.binaries)?;
        for library in &suites.libraries {
            let log = sandbox.scratch.join("rustdoc.log");
            listed.extend(doc_tests::list(
                library,
                doc_compiler,
                &plan.selection,
                &log,
            )?);
        }
        Ok(listed)
    }

    fn run(&self, sandbox: &Sandbox, plan: &TestPlan, suites: &Suites) -> Result<TestRun> {
        let executor = Executor::new(sandbox, plan, &self.scheduler, &self.limits);
        let doc_compiler = DocCompiler::new(&self.builder, sandbox, plan);
        let listed = Self::list(&executor, &doc_compiler, suites)?;

        let mut run = TestRun::default();
        if let Selection::Shard { .. } = plan.selection {
            let units = listed.iter().map(|test| shard_unit(&test.id).to_owned());
            run.shard_units = units.collect();
        }
        if let Selection::Orders(orders) = &plan.selection {
            run.executions = run_orders(&executor, &listed, orders)?;
        } else {
            let mut chosen: Vec<&ListedTest> = listed.iter().collect();
            chosen.retain(|test| plan.selection.includes(&test.id));
            if plan.selection.is_open() {
                let reused = chosen.extract_if(.., |test| plan.reused.tests.contains(&test.id));
                run.passed_over = reused.map(|test| test.id.clone()).collect();
            }
            run.executions = executor.run_each(&chosen)?;
        }

        let warnings = &mut run.warnings;
        warnings.extend_from_slice(&self.builder.workspace.warnings);
        warnings.extend_from_slice(&self.limits.warnings);
        for id in missing_tests(&plan.selection, &listed) {
            warnings.push(format!("the build has no test {id}"));
        }
        warnings.extend(executor.into_warnings());
        Ok(run)
    }
}

impl BuildTool for Cargo {
    fn language(&self) -> Language {
        Language::Rust
    }

    fn sources(&self) -> &[SourceEntry] {
        &self.builder.workspace.sources
    }

    fn refusal_of_const_probes(&self) -> Option<String> {
        self.builder.toolkit.refusal_of_const_probes()
    }

    fn compilation(&self, sandbox: &Sandbox) -> Result<Option<Compilation>> {
        compilation(&self.builder, sandbox)
    }

    fn check(&self, sandbox: &Sandbox) -> Result<Built<Compiled>> {
        let builder = &self.builder;
        let mut command = builder.command("check", sandbox, TestOrder::ByName)?;
        builder.build(sandbox, &mut command)?.try_map(|artifacts| {
            let units = read_units(&builder.workspace, sandbox, artifacts)?;
            compiled(builder, sandbox, &units)
        })
    }

    fn survey(
        &self,
        sandbox: &Sandbox,
        build: &Compiled,
        files: &[DoubtfulFile],
    ) -> Result<Survey> {
        survey(&self.builder, sandbox, build, files)
    }

    fn test(&self, sandbox: &Sandbox, plan: &TestPlan) -> Result<Built<TestRun>> {
        self.build_suites(sandbox, plan)?.try_map(|suites| {
            let compiled = compiled(&self.builder, sandbox, &suites.units)?;
            let mut run = self.run(sandbox, plan, &suites)?;
            run.compiled = compiled;
            for unit in &suites.units {
                run.outside_tests |= unit.hits_of_macros()?;
            }
            run.outside_tests.remove_range(plan.slots..);
            Ok(run)
        })
    }

    fn with_testers(
        &self,
        sandbox: &Sandbox,
        plan: &TestPlan,
        work: TrialWork<'_>,
    ) -> Result<Built<()>> {
        self.build_suites(sandbox, plan)?.try_map(|suites| {
            let executor = Executor::new(sandbox, plan, &self.scheduler, &self.limits);
            let doc_compiler = DocCompiler::new(&self.builder, sandbox, plan);
            let listed = Self::list(&executor, &doc_compiler, &suites)?;
            work(&CargoTesters::new(&executor, &listed))
        })
    }

    fn libraries(&self, sandbox: &Sandbox) -> Result<Vec<Library>> {
        match GeneratedLockFile::of(&self.builder.workspace, sandbox) {
            Some(lock_file) => Ok(lock_file.as_library()?.into_iter().collect()),
            None => Ok(Vec::new()),
        }
    }

    fn code_of_build(&self, sandbox: &Sandbox) -> Result<Vec<String>> {
        code_of_build_scripts(&self.builder.workspace, sandbox)
    }

    fn command_for_order(&self, tests: &[String]) -> Option<String> {
        replay::command_for_order(&self.builder, tests)
    }
}

/// The tests that are asked for by name, and that the build lacks.
fn missing_tests<'a>(selection: &'a Selection, listed: &[ListedTest]) -> BTreeSet<&'a String> {
    let mut missing: BTreeSet<&String> = match selection {
        Selection::Only(ids) => ids.iter().collect(),
        Selection::Orders(orders) => orders.iter().flatten().collect(),
        Selection::All | Selection::Shard { .. } => BTreeSet::new(),
    };
    for test in listed {
        missing.remove(&test.id);
    }
    missing
}
