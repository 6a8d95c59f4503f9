//! A sandbox that remembers what it was filled with, so that each run of tests starts from that.

use std::fs;
use std::time::Duration;

use crate::error::{Error, Result};
use crate::files::write_if_different;
use crate::probe::{AddressBook, AddressMap, Request};
use crate::project::{BuildTool, Built, Compiled, Forking, Reused, Selection, TestPlan, TestRun};
use crate::sandbox::Sandbox;
use crate::text::some_of;

const MOST_NAMED_TESTS: usize = 10;

pub(crate) struct ProbedSandbox {
    sandbox: Sandbox,
    /// The files that differ from the user's: each path, and its content.
    changed: Vec<(String, Vec<u8>)>,
    addresses: AddressMap,
    /// Tests have run since it was filled, and may have written to it.
    is_used: bool,
}

/// How tests are to run.
pub(crate) struct TestOptions<'o> {
    /// For one test.
    pub timeout: Duration,
    pub jobs: usize,
    pub reused: &'o Reused,
    pub forking: &'o Forking,
    pub progress: &'o (dyn Fn(u64, Option<u64>) + Sync),
}

impl ProbedSandbox {
    pub fn new(sandbox: Sandbox) -> Self {
        Self {
            sandbox,
            changed: Vec::new(),
            addresses: AddressMap::default(),
            is_used: false,
        }
    }

    pub fn sandbox(&self) -> &Sandbox {
        &self.sandbox
    }

    pub fn addresses(&self) -> &AddressMap {
        &self.addresses
    }

    /// The address for each request, as far as possible that of the last run.
    pub fn assign_addresses(&self, requests: &[Request]) -> Result<Vec<u32>> {
        // Without its book a sandbox only compiles more.
        let path = self.sandbox.scratch.join("addresses.json");
        let saved = fs::read(&path)
            .ok()
            .and_then(|bytes| serde_json::from_slice(&bytes).ok());
        let mut book: AddressBook = saved.unwrap_or_default();
        let addresses = book.assign(requests);
        let bytes =
            serde_json::to_vec(&book).map_err(|cause| Error::internal(cause.to_string()))?;
        write_if_different(&path, &bytes)?;
        Ok(addresses)
    }

    pub fn fill(&mut self, changed: Vec<(String, Vec<u8>)>, addresses: AddressMap) -> Result<()> {
        self.changed = changed;
        self.addresses = addresses;
        self.restore()?;
        Ok(())
    }

    pub fn fill_without_probes(&mut self) -> Result<()> {
        self.fill(Vec::new(), AddressMap::default())
    }

    /// Undoes what tests have done to the sources and to other files of the user's. Tells whether
    /// they had left or changed any file but a source.
    pub fn restore(&mut self) -> Result<bool> {
        self.is_used = false;
        self.sandbox.refill(&self.changed)
    }

    /// Compiles the production code.
    pub fn check(&self, tool: &dyn BuildTool) -> Result<Built<Compiled>> {
        tool.check(&self.sandbox)
    }

    /// Builds, and runs the tests once.
    ///
    /// JVMs may meet at a port or a file that threads would have shared. That must not make a test
    /// flaky, so after any failure among them the tests run again, in the build's own forks.
    pub fn test(
        &mut self,
        tool: &dyn BuildTool,
        selection: Selection,
        options: &TestOptions<'_>,
    ) -> Result<Built<TestRun>> {
        let mut clashes = match self.try_test(tool, selection.clone(), options)? {
            Built::Done(run) if !run.possible_clashes.is_empty() => run.possible_clashes,
            built => return Ok(built),
        };
        options.forking.keep_to_builds_forks();
        self.try_test(tool, selection, options)?.try_map(|mut run| {
            for execution in run.executions.iter().filter(|it| it.outcome.is_failure()) {
                clashes.remove(&execution.test);
            }
            if !clashes.is_empty() {
                run.warnings.push(format!(
                    "the tests ran again in no more JVMs than the build has, since these failed \
                     among more: {}; they are flaky or share a port or a file, and --forks 1 \
                     saves the first try",
                    some_of(clashes, MOST_NAMED_TESTS)
                ));
            }
            Ok(run)
        })
    }

    /// What an earlier test wrote is gone when the tests begin: it could make a failing test pass,
    /// as when that test regenerates a source.
    fn try_test(
        &mut self,
        tool: &dyn BuildTool,
        selection: Selection,
        options: &TestOptions<'_>,
    ) -> Result<Built<TestRun>> {
        if self.is_used {
            self.restore()?;
        }
        self.is_used = true;
        let plan = TestPlan {
            selection,
            reused: options.reused,
            slots: self.addresses.size(),
            timeout: options.timeout,
            jobs: options.jobs,
            forking: options.forking,
            progress: options.progress,
        };
        tool.test(&self.sandbox, &plan)?.try_map(|mut run| {
            self.addresses.translate(&mut run.outside_tests);
            for execution in &mut run.executions {
                self.addresses.translate(&mut execution.hits);
                self.addresses.translate(&mut execution.initialised);
            }
            Ok(run)
        })
    }
}
