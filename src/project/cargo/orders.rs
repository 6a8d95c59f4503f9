//! Running tests in a chosen order, in one process for each test binary.

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use super::execute::{Executor, WorkerFiles};
use super::libtest_output::failure_message;
use super::scheduler::ALL_THREADS;
use super::suites::{Harness, ListedTest, grouped};
use crate::error::{Error, IoContext, Result};
use crate::project::runs::{Execution, Outcome};
use crate::sandbox::{Ended, Process, read_log};

/// How often the journal is looked at, to tell a hanging test from a long order.
const GLANCE: Duration = Duration::from_millis(100);

/// Orders run one after another, since tests that share files would otherwise disturb each other.
pub(super) fn run_orders(
    executor: &Executor,
    tests: &[ListedTest],
    orders: &[Vec<String>],
) -> Result<Vec<Execution>> {
    let by_id: HashMap<&String, &ListedTest> = tests.iter().map(|it| (&it.id, it)).collect();
    let mut known_orders: Vec<Vec<&ListedTest>> = Vec::new();
    for order in orders {
        known_orders.push(
            order
                .iter()
                .filter_map(|id| by_id.get(id).copied())
                .collect(),
        );
    }
    executor.expect(known_orders.iter().map(Vec::len).sum());

    let mut run = OrderedRun {
        executor,
        files: executor.worker_files(0)?,
        index: 0,
        executions: Vec::new(),
    };
    for (index, order) in known_orders.iter().enumerate() {
        run.index = index as u32;
        for of_one_suite in grouped(order, |test| &test.suite.prefix) {
            run.run_suite(&of_one_suite)?;
        }
    }
    Ok(run.executions)
}

struct OrderedRun<'a> {
    executor: &'a Executor<'a>,
    files: WorkerFiles,
    /// Of the order that is running.
    index: u32,
    executions: Vec<Execution>,
}

impl OrderedRun<'_> {
    fn run_suite(&mut self, tests: &[&ListedTest]) -> Result<()> {
        let executor = self.executor;
        let mut claim = executor.claim(tests[0].suite, &tests[0].name);
        claim.demands.threads = ALL_THREADS;
        let _turn = executor.scheduler.wait_for_turn(claim);

        let mut rest = tests;
        while let Some(next) = rest.first() {
            let executions = if next.suite.harness == Harness::Libtest {
                self.run_together(rest)?
            } else {
                vec![executor.run_alone(next, self.index, &mut self.files)?]
            };
            rest = &rest[executions.len()..];
            self.executions.extend(executions);
        }
        Ok(())
    }

    /// Runs the tests in one process, up to and with the first that hangs or ends it.
    fn run_together(&mut self, tests: &[&ListedTest]) -> Result<Vec<Execution>> {
        let executor = self.executor;
        let journal = executor.sandbox.scratch.join("journal");
        let ended = self.run_process(tests, &journal)?;
        let log = read_log(&self.files.log)?;

        let mut executions = Vec::new();
        let entries = fs::read_to_string(&journal).on("read", &journal)?;
        let whole_entries = entries
            .split_inclusive('\n')
            .filter(|it| it.ends_with('\n'));
        for (test, entry) in tests.iter().zip(whole_entries) {
            executions.push(self.read_entry(entry, test, &log)?);
        }

        let recorded = self.files.hits.take()?;
        if !recorded.was_mapped && ended.succeeded() {
            executor.require_no_runtime(tests[0].suite)?;
        }
        let Some(unfinished) = tests.get(executions.len()) else {
            return Ok(executions);
        };

        let before: f64 = executions.iter().map(|it| it.seconds).sum();
        let seconds = ended.seconds - before;
        let outcome = executor.failure(unfinished, ended, &log)?;
        let last = executor.execution(unfinished, self.index, outcome, seconds, recorded.hits);
        executions.push(last);
        if executions.len() < tests.len() {
            executor.warn(format!(
                "{} hung or ended its process, so the tests after it ran in a new one",
                unfinished.id
            ));
        }
        Ok(executions)
    }

    fn run_process(&self, tests: &[&ListedTest], journal: &Path) -> Result<Ended> {
        let order = journal.with_file_name("order");
        let names: Vec<&str> = tests.iter().map(|test| test.name.as_str()).collect();
        fs::write(&order, names.join("\n")).on("write", &order)?;
        fs::write(journal, "").on("write", journal)?;

        let suite = tests[0].suite;
        let mut command = suite.command_for(&[]);
        command
            .env("FIRMCOV_ORDER", &order)
            .env("FIRMCOV_JOURNAL", journal)
            .env("FIRMCOV_HITS", &self.files.hits.path);
        let process = Process::spawn(&mut command, &self.files.log)?;
        let ended = wait_while_busy(process, journal, self.executor.plan.timeout)?;
        if ended.leaked {
            self.executor.warn(format!(
                "a test of {} left a process running, which firmcov has ended",
                suite.prefix
            ));
        }
        Ok(ended)
    }

    /// A line of the journal has the test's name, its outcome, its seconds and its hits.
    fn read_entry(&self, entry: &str, test: &ListedTest, log: &str) -> Result<Execution> {
        let fields: Vec<&str> = entry.split('\t').collect();
        let [name, outcome, seconds, slots] = fields[..] else {
            return Err(Error::internal(format!("cannot read the line {entry:?}")));
        };
        if name != test.name {
            let flaw = format!("`{name}` ran in the turn of {}", test.id);
            return Err(Error::internal(flaw));
        }

        let executor = self.executor;
        let outcome = match outcome {
            "passed" => Outcome::Passed,
            "skipped" => Outcome::Skipped,
            _ => executor.failed_with(failure_message(name, log).as_deref().unwrap_or("it failed")),
        };
        let seconds = seconds.parse().unwrap_or(0.0);
        let hits = slots.split_whitespace().flat_map(str::parse::<u32>);
        Ok(executor.execution(test, self.index, outcome, seconds, hits.collect()))
    }
}

/// Kills the process once the journal hasn't grown for `timeout`.
fn wait_while_busy(mut process: Process, journal: &Path, timeout: Duration) -> Result<Ended> {
    let mut length = 0;
    let mut grew = Instant::now();
    while grew.elapsed() < timeout {
        if let Some(ended) = process.poll(GLANCE)? {
            return Ok(ended);
        }
        let present = fs::metadata(journal).on("read", journal)?.len();
        if present > length {
            length = present;
            grew = Instant::now();
        }
    }
    process.kill()
}
