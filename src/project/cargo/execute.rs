//! Running each test in a process of its own.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::Command;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use super::doc_binaries::{Example, ExampleState, NUMBER_VARIABLE};
use super::hits::{HitsFile, holds_runtime};
use super::large_suites::note_suite_size;
use super::libtest_output::{failure_message, from_panic_on, last_words, summarised_outcome};
use super::nextest::NextestLimits;
use super::scheduler::{Claim, Scheduler};
use super::sharing::Sharing;
use super::suites::{ALLOWANCE, Harness, ListedTest, Start, Suite, grouped};
use crate::coverage::Hits;
use crate::error::{Error, Result};
use crate::files::remove;
use crate::project::runs::{Execution, Outcome, TestPlan};
use crate::sandbox::{Ended, Process, Sandbox, read_log, stop_if_disk_is_full};
use crate::workers::try_side_by_side;

const MESSAGE_CHARACTERS: usize = 4000;

/// One call of [`crate::project::BuildTool::test`], after the build.
pub(super) struct Executor<'a> {
    pub sandbox: &'a Sandbox,
    pub plan: &'a TestPlan<'a>,
    pub scheduler: &'a Scheduler,
    limits: &'a NextestLimits,
    ended: AtomicU64,
    expected: AtomicU64,
    warnings: Mutex<BTreeSet<String>>,
    /// The suites that are known to use no probed code.
    without_runtime: Mutex<BTreeSet<String>>,
}

/// The files and the limits of one of the processes that run at once.
pub(super) struct WorkerFiles {
    pub hits: HitsFile,
    pub log: PathBuf,
    /// For one test.
    pub timeout: Duration,
    /// In bytes.
    pub most_memory: Option<u64>,
}

impl Drop for WorkerFiles {
    fn drop(&mut self) {
        // A log that stays costs only room.
        let _ = remove(&self.log);
    }
}

impl<'a> Executor<'a> {
    pub fn new(
        sandbox: &'a Sandbox,
        plan: &'a TestPlan,
        scheduler: &'a Scheduler,
        limits: &'a NextestLimits,
    ) -> Self {
        Self {
            sandbox,
            plan,
            scheduler,
            limits,
            ended: AtomicU64::new(0),
            expected: AtomicU64::new(0),
            warnings: Mutex::default(),
            without_runtime: Mutex::default(),
        }
    }

    /// Tells how many executions there will be.
    pub fn expect(&self, executions: usize) {
        let expected = executions as u64;
        self.expected.store(expected, Ordering::Relaxed);
        (self.plan.progress)(0, Some(expected));
    }

    pub fn warn(&self, warning: String) {
        let mut warnings = self.warnings.lock().unwrap_or_else(PoisonError::into_inner);
        warnings.insert(warning);
    }

    pub fn into_warnings(self) -> BTreeSet<String> {
        let warnings = self.warnings.into_inner();
        warnings.unwrap_or_else(PoisonError::into_inner)
    }

    pub fn worker_files(&self, number: usize) -> Result<WorkerFiles> {
        let stem = self.sandbox.scratch.join(format!("test-{number}"));
        Ok(WorkerFiles {
            hits: HitsFile::create(stem.with_extension("hits"), self.plan.slots)?,
            log: stem.with_extension("log"),
            timeout: self.plan.timeout,
            most_memory: None,
        })
    }

    pub fn list<'s>(&self, suites: &'s [Suite]) -> Result<Vec<ListedTest<'s>>> {
        // A runner may start a service or a device, which it can't do twice at once.
        let has_runner = suites.iter().any(|suite| suite.launch.runner.is_some());
        let lists = try_side_by_side(
            suites,
            if has_runner { 1 } else { self.plan.jobs },
            |number| self.worker_files(number),
            |suite, files| {
                let claim = self.claim(suite, "");
                let _turn = has_runner.then(|| self.scheduler.wait_for_turn(claim));
                let tests = suite.list(&files.log)?;
                note_suite_size(&suite.facts.package, tests.len(), self.sandbox)?;
                Ok(tests)
            },
        )?;
        Ok(lists.into_iter().flatten().collect())
    }

    pub fn run_each(&self, tests: &[&ListedTest]) -> Result<Vec<Execution>> {
        self.expect(tests.len());
        // The suites that share nothing are one batch, and each other is its own.
        let batches = grouped(tests, |test| {
            (test.suite.sharing != Sharing::Nothing).then_some(&test.suite.prefix)
        });

        let mut executions = Vec::new();
        for batch in &batches {
            executions.extend(self.run_batch(batch)?);
        }
        Ok(executions)
    }

    fn run_batch(&self, tests: &[&ListedTest]) -> Result<Vec<Execution>> {
        // Where tests run one at a time, a single worker keeps them in the order of their names.
        let first = self.claim(tests[0].suite, &tests[0].name);
        let mut workers = first.demands.most_threads.unwrap_or(usize::MAX);
        if first.sharing == Sharing::UnderALock {
            workers = 1;
        }
        try_side_by_side(
            tests,
            workers.min(self.plan.jobs),
            |number| self.worker_files(number),
            |test, files| {
                let claim = self.claim(test.suite, &test.name);
                let _turn = self.scheduler.wait_for_turn(claim);
                self.run_alone(test, 0, files)
            },
        )
    }

    pub fn claim(&self, suite: &Suite, test_name: &str) -> Claim {
        let mut demands = self.limits.demands_of(&suite.facts, test_name);
        let limits = [demands.most_threads, suite.most_threads()];
        demands.most_threads = limits.into_iter().flatten().min();
        Claim {
            test: format!("{}::{test_name}", suite.prefix),
            suite: suite.prefix.clone(),
            sharing: suite.sharing,
            demands,
        }
    }

    /// The caller holds the test's turn.
    pub fn run_alone(
        &self,
        test: &ListedTest,
        order: u32,
        files: &mut WorkerFiles,
    ) -> Result<Execution> {
        let filter = match &test.start {
            Start::Filtered(filter) => filter,
            Start::Compiled(example) => return self.run_example(test, example, order, files),
        };
        let mut timeout = files.timeout;
        if test.suite.harness == Harness::Rustdoc {
            timeout = timeout.saturating_add(ALLOWANCE);
        }
        let ended = self.run_process(test, test.suite.command_for(filter), timeout, files)?;
        let outcome = self.outcome(test, ended, &read_log(&files.log)?)?;
        let recorded = files.hits.take()?;
        if outcome == Outcome::Passed && !recorded.was_mapped {
            self.require_no_runtime(test.suite)?;
        }
        Ok(self.execution(test, order, outcome, ended.seconds, recorded.hits))
    }

    fn run_example(
        &self,
        test: &ListedTest,
        example: &Example,
        order: u32,
        files: &mut WorkerFiles,
    ) -> Result<Execution> {
        let mut hits = Hits::clone(&example.hits);
        let binary = match &example.state {
            ExampleState::Runnable(binary) => binary,
            ExampleState::Judged(outcome) => {
                let outcome = match outcome {
                    Outcome::Failed(message) => self.failed_with(message),
                    other => other.clone(),
                };
                return Ok(self.execution(test, order, outcome, 0.0, hits));
            }
        };
        let mut command = test.suite.launch.command_for_example(&binary.path);
        command.envs(binary.number.iter().map(|number| (NUMBER_VARIABLE, number)));
        let ended = self.run_process(test, command, files.timeout, files)?;

        let outcome = if ended.killed {
            Outcome::TimedOut
        } else if ended.succeeded() != binary.should_panic {
            Outcome::Passed
        } else if binary.should_panic {
            self.failed_with("it is marked `should_panic`, and didn't panic")
        } else {
            stop_if_disk_is_full(&self.sandbox.scratch, "")?;
            let log = read_log(&files.log)?;
            self.failed_with(&format!("it ended with {ended}\n{}", from_panic_on(&log)))
        };
        hits |= files.hits.take()?.hits;
        Ok(self.execution(test, order, outcome, ended.seconds, hits))
    }

    fn run_process(
        &self,
        test: &ListedTest,
        mut command: Command,
        timeout: Duration,
        files: &WorkerFiles,
    ) -> Result<Ended> {
        command.env("FIRMCOV_HITS", &files.hits.path);
        let process = Process::spawn(&mut command, &files.log)?;
        if let Some(bytes) = files.most_memory {
            process.limit_memory(bytes);
        }
        let ended = process.wait_at_most(timeout)?;
        if ended.leaked {
            self.warn(format!(
                "the test {} left a process running, which firmcov has ended",
                test.id
            ));
        }
        Ok(ended)
    }

    /// For a suite whose process mapped no file. If it has probes, their hits were lost.
    pub fn require_no_runtime(&self, suite: &Suite) -> Result<()> {
        let known = self.without_runtime.lock();
        let mut known = known.unwrap_or_else(PoisonError::into_inner);
        // A doc test's binary is gone by now, and may not even have been run.
        if suite.harness == Harness::Rustdoc || known.contains(&suite.prefix) {
            return Ok(());
        }
        if !holds_runtime(&suite.launch.program)? {
            known.insert(suite.prefix.clone());
            return Ok(());
        }

        let through = match &suite.launch.runner {
            Some(runner) => format!(" through the runner `{}`", runner.program.display()),
            None => String::new(),
        };
        Err(Error::input(self.sandbox.in_users_terms(&format!(
            "firmcov cannot record the tests of `{}`{through}. They must run on a Unix system, \
             with the variable FIRMCOV_HITS, and be able to map the file that it names",
            suite.prefix
        ))))
    }

    /// Also counts the test as ended.
    pub fn execution(
        &self,
        test: &ListedTest,
        order: u32,
        outcome: Outcome,
        seconds: f64,
        hits: Hits,
    ) -> Execution {
        let ended = self.ended.fetch_add(1, Ordering::Relaxed) + 1;
        (self.plan.progress)(ended, Some(self.expected.load(Ordering::Relaxed)));
        Execution {
            test: test.id.clone(),
            invocation: String::new(),
            order,
            scope: test.suite.scope,
            outcome,
            seconds,
            hits,
            initialised: Hits::new(),
        }
    }

    /// The exit code is 0 too for a test that is ignored, or that calls `exit(0)`.
    fn outcome(&self, test: &ListedTest, ended: Ended, log: &str) -> Result<Outcome> {
        let reported = match test.suite.harness {
            Harness::Custom => Some(Outcome::Passed),
            Harness::Libtest => summarised_outcome(log, 1),
            // rustdoc has one summary for the merged tests, and one for the others.
            Harness::Rustdoc => summarised_outcome(log, 2),
        };
        match reported {
            Some(outcome) if ended.succeeded() => Ok(outcome),
            _ => self.failure(test, ended, log),
        }
    }

    /// Why a process ended before its test had passed.
    pub fn failure(&self, test: &ListedTest, ended: Ended, log: &str) -> Result<Outcome> {
        stop_if_disk_is_full(&self.sandbox.scratch, "")?;
        if ended.killed {
            return Ok(Outcome::TimedOut);
        }
        let message = failure_message(&test.name, log).unwrap_or_else(|| {
            let said = last_words(&test.name, log).trim();
            format!("its process ended with {ended} before the test did\n{said}")
        });
        Ok(self.failed_with(&message))
    }

    pub fn failed_with(&self, message: &str) -> Outcome {
        let message = self.sandbox.in_users_terms(message.trim());
        Outcome::Failed(message.chars().take(MESSAGE_CHARACTERS).collect())
    }
}
