//! Running tests in a chosen order, in one process for each test binary.

use std::collections::HashMap;
use std::fs;
use std::path::Path;
use std::time::{Duration, Instant};

use super::execute::{TestRunner, Worker};
use super::suites::{Harness, Test, by_suite};
use crate::error::{Error, IoContext, Result};
use crate::project::{Execution, Outcome};
use crate::sandbox::{Ended, Process, read_log};

/// How often the journal is looked at, to tell a hanging test from a long order.
const GLANCE: Duration = Duration::from_millis(100);

impl TestRunner<'_> {
    /// Orders run one after another, since tests that share files would otherwise disturb each other.
    pub fn run_orders(&self, tests: &[&Test], orders: &[Vec<String>]) -> Result<Vec<Execution>> {
        let by_id: HashMap<&str, &Test> =
            tests.iter().map(|test| (test.id.as_str(), *test)).collect();
        let known = |order: &Vec<String>| {
            order
                .iter()
                .filter_map(|id| by_id.get(id.as_str()).copied())
                .collect()
        };
        let orders: Vec<Vec<&Test>> = orders.iter().map(known).collect();
        self.expect(orders.iter().map(Vec::len).sum());
        let (mut worker, mut executions) = (self.worker(0)?, Vec::new());
        for (order, index) in (0..self.plan.rounds).flat_map(|_| orders.iter().zip(0..)) {
            for share in by_suite(order, |test| &test.suite.prefix) {
                let start = executions.len();
                while let rest @ [next, ..] = &share[executions.len() - start..] {
                    if next.suite.harness == Harness::Libtest {
                        executions.extend(self.run_together(rest, index, &mut worker)?);
                    } else {
                        executions.push(self.run_alone(next, index, &mut worker)?);
                    }
                }
            }
        }
        Ok(executions)
    }

    /// Runs the tests in one process, up to and with the first that hangs or ends it.
    fn run_together(
        &self,
        tests: &[&Test],
        round: u32,
        worker: &mut Worker,
    ) -> Result<Vec<Execution>> {
        let (order, journal) = (
            self.sandbox.scratch.join("order"),
            self.sandbox.scratch.join("journal"),
        );
        fs::write(
            &order,
            tests
                .iter()
                .map(|test| format!("{}\n", test.name))
                .collect::<String>(),
        )
        .on("write", &order)?;
        fs::write(&journal, "").on("write", &journal)?;
        let mut command = tests[0].suite.command_for(&[]);
        command
            .env("FIRMCOV_ORDER", &order)
            .env("FIRMCOV_JOURNAL", &journal)
            .env("FIRMCOV_HITS", &worker.hits.path);
        let ended = self.wait_while_busy(Process::spawn(&mut command, &worker.log)?, &journal)?;
        if ended.leaked {
            self.warn(format!(
                "a test of {} left a process running, which firmcov has ended",
                tests[0].suite.prefix
            ));
        }
        let (log, entries) = (
            read_log(&worker.log)?,
            fs::read_to_string(&journal).on("read", &journal)?,
        );
        let mut executions = Vec::new();
        for (test, entry) in tests.iter().zip(
            entries
                .split_inclusive('\n')
                .filter(|entry| entry.ends_with('\n')),
        ) {
            let fields: Vec<&str> = entry.split('\t').collect();
            let (outcome, seconds, hits) = match fields[..] {
                [name, outcome, seconds, hits] if name == test.name => (outcome, seconds, hits),
                _ => {
                    return Err(Error::internal(format!(
                        "`{}` ran in the turn of {}",
                        fields[0], test.id
                    )));
                }
            };
            let outcome = match outcome {
                "passed" => Outcome::Passed,
                "skipped" => Outcome::Skipped,
                _ => Outcome::Failed(
                    self.reported_failure(test, &log)
                        .unwrap_or_else(|| "it failed".into()),
                ),
            };
            let hits = hits
                .split_whitespace()
                .filter_map(|slot| slot.parse::<u32>().ok())
                .collect();
            executions.push(self.execution(
                test,
                round,
                outcome,
                seconds.parse().unwrap_or(0.0),
                hits,
            ));
        }
        let hits = worker.hits.take()?;
        if let Some(test) = tests.get(executions.len()) {
            let seconds = ended.seconds
                - executions
                    .iter()
                    .map(|execution| execution.seconds)
                    .sum::<f64>();
            executions.push(self.execution(
                test,
                round,
                self.failure(test, ended, &log)?,
                seconds,
                hits,
            ));
            if executions.len() < tests.len() {
                self.warn(format!(
                    "{} hung or ended its process, so the tests after it ran in a new one",
                    test.id
                ));
            }
        }
        Ok(executions)
    }

    fn wait_while_busy(&self, mut process: Process, journal: &Path) -> Result<Ended> {
        let (mut length, mut grew) = (0, Instant::now());
        while grew.elapsed() < self.plan.timeout {
            if let Some(ended) = process.poll(GLANCE)? {
                return Ok(ended);
            }
            let present = fs::metadata(journal).on("read", journal)?.len();
            if present > length {
                (length, grew) = (present, Instant::now());
            }
        }
        process.kill()
    }
}
