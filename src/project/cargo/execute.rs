//! Running each test in a process of its own.

use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex, PoisonError};
use std::thread;

use regex::Regex;

use super::hits::HitsFile;
use super::sharing::Sharing;
use super::suites::{ALLOWANCE, Harness, Suite, Test, by_suite};
use crate::coverage::Hits;
use crate::error::Result;
use crate::project::{Execution, Outcome, TestPlan};
use crate::sandbox::{Ended, Process, Sandbox, last_lines, read_log, stop_if_disk_is_full};

const MESSAGE_LINES: usize = 20;
const MESSAGE_CHARACTERS: usize = 4000;

static SUMMARY: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"test result: ok\. ([0-9]+) passed; 0 failed; ([0-9]+) ignored")
        .expect("a valid pattern")
});

/// One call of [`crate::project::BuildTool::test`], after the build.
pub(super) struct TestRunner<'a> {
    pub sandbox: &'a Sandbox,
    pub plan: &'a TestPlan<'a>,
    jobs: usize,
    ended: AtomicU64,
    expected: AtomicU64,
    warnings: Mutex<Vec<String>>,
}

/// The files of one of the processes that run at once.
pub(super) struct Worker {
    pub hits: HitsFile,
    pub log: PathBuf,
}

impl<'a> TestRunner<'a> {
    pub fn new(sandbox: &'a Sandbox, plan: &'a TestPlan, jobs: usize) -> Self {
        Self {
            sandbox,
            plan,
            jobs,
            ended: 0.into(),
            expected: 0.into(),
            warnings: Mutex::default(),
        }
    }

    pub fn expect(&self, executions: usize) {
        let expected = executions as u64 * u64::from(self.plan.rounds);
        self.expected.store(expected, Ordering::Relaxed);
        (self.plan.progress)(0, Some(expected));
    }

    pub fn warn(&self, warning: String) {
        let mut warnings = self.warnings.lock().unwrap_or_else(PoisonError::into_inner);
        if !warnings.contains(&warning) {
            warnings.push(warning);
        }
    }

    pub fn into_warnings(self) -> Vec<String> {
        self.warnings
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner)
    }

    pub fn list<'s>(&self, suites: &'s [Suite]) -> Result<Vec<Test<'s>>> {
        Ok(self
            .in_parallel(suites, self.jobs, |suite, worker| suite.list(&worker.log))?
            .into_iter()
            .flatten()
            .collect())
    }

    /// A round ends before the next begins, so that no test runs beside itself.
    pub fn run_each(&self, tests: &[&Test]) -> Result<Vec<Execution>> {
        self.expect(tests.len());
        let batches = by_suite(tests, |test| {
            if test.suite.sharing == Sharing::Nothing {
                ""
            } else {
                &test.suite.prefix
            }
        });
        let mut executions = Vec::new();
        for round in 0..self.plan.rounds {
            for batch in &batches {
                let jobs = if batch[0].suite.sharing == Sharing::UnderALock {
                    1
                } else {
                    self.jobs
                };
                executions.extend(self.in_parallel(batch, jobs, |test, worker| {
                    self.run_alone(test, round, worker)
                })?);
            }
        }
        Ok(executions)
    }

    pub fn run_alone(&self, test: &Test, round: u32, worker: &mut Worker) -> Result<Execution> {
        let allowance = if test.suite.harness == Harness::Rustdoc {
            ALLOWANCE
        } else {
            Default::default()
        };
        let process = Process::spawn(
            test.command().env("FIRMCOV_HITS", &worker.hits.path),
            &worker.log,
        )?;
        let ended = process.wait_at_most(self.plan.timeout.saturating_add(allowance))?;
        if ended.leaked {
            self.warn(format!(
                "the test {} left a process running, which firmcov has ended",
                test.id
            ));
        }
        let outcome = self.outcome(test, ended, &read_log(&worker.log)?)?;
        Ok(self.execution(test, round, outcome, ended.seconds, worker.hits.take()?))
    }

    pub fn execution(
        &self,
        test: &Test,
        round: u32,
        outcome: Outcome,
        seconds: f64,
        hits: Hits,
    ) -> Execution {
        let ended = self.ended.fetch_add(1, Ordering::Relaxed) + 1;
        (self.plan.progress)(ended, Some(self.expected.load(Ordering::Relaxed)));
        let scope = test.suite.scope;
        Execution {
            test: test.id.clone(),
            invocation: String::new(),
            round,
            scope,
            outcome,
            seconds,
            hits,
        }
    }

    /// The exit code doesn't tell all: it is 0 too for a test that is ignored, or that calls `exit(0)`.
    fn outcome(&self, test: &Test, ended: Ended, log: &str) -> Result<Outcome> {
        if ended.succeeded() {
            // A test may start its own binary, whose summary then comes first. rustdoc prints up to two.
            let own = if test.suite.harness == Harness::Rustdoc {
                2
            } else {
                1
            };
            let summaries: Vec<_> = SUMMARY.captures_iter(log).collect();
            let counts = |group: usize| {
                summaries
                    .iter()
                    .rev()
                    .take(own)
                    .any(|summary| &summary[group] != "0")
            };
            if test.suite.harness == Harness::Custom || counts(1) {
                return Ok(Outcome::Passed);
            } else if counts(2) {
                return Ok(Outcome::Skipped);
            }
        }
        self.failure(test, ended, log)
    }

    /// Why a process ended before its test had passed.
    pub fn failure(&self, test: &Test, ended: Ended, log: &str) -> Result<Outcome> {
        stop_if_disk_is_full(&self.sandbox.scratch, "")?;
        Ok(match self.reported_failure(test, log) {
            _ if ended.killed => Outcome::TimedOut,
            Some(message) => Outcome::Failed(message),
            None => {
                let said = log
                    .rsplit_once(&format!("test {} ", test.name))
                    .map_or(log, |(_, said)| said);
                let said = self.shortened(last_lines(
                    said.trim_start_matches(['.', ' ']),
                    MESSAGE_LINES,
                ));
                Outcome::Failed(
                    format!("its process ended with {ended} before the test did\n{said}")
                        .trim()
                        .to_owned(),
                )
            }
        })
    }

    /// The message that libtest printed for the test's last failure, from the panic on and without the backtrace.
    pub fn reported_failure(&self, test: &Test, log: &str) -> Option<String> {
        let (_, report) = log.rsplit_once(&format!("---- {} ", test.name))?;
        let report = report.split_once('\n')?.1.split("\nfailures:\n").next()?;
        let panic = report.find("panicked at ").map(|at| &report[at..]);
        let message = panic
            .unwrap_or_else(|| last_lines(report, MESSAGE_LINES))
            .lines();
        let message = message
            .take_while(|line| *line != "stack backtrace:" && !line.starts_with("note: run with"));
        Some(self.shortened(&message.take(MESSAGE_LINES).collect::<Vec<_>>().join("\n")))
    }

    fn shortened(&self, message: &str) -> String {
        self.sandbox
            .in_users_terms(message.trim())
            .chars()
            .take(MESSAGE_CHARACTERS)
            .collect()
    }

    pub fn worker(&self, number: usize) -> Result<Worker> {
        let file = |kind: &str| self.sandbox.scratch.join(format!("test-{number}.{kind}"));
        Ok(Worker {
            hits: HitsFile::create(file("hits"), self.plan.slots)?,
            log: file("log"),
        })
    }

    /// The answers in the order of `items`, which is the order in which they are begun. An error stops all workers.
    fn in_parallel<'i, I: Sync, O: Send>(
        &self,
        items: &'i [I],
        jobs: usize,
        work: impl Fn(&'i I, &mut Worker) -> Result<O> + Sync,
    ) -> Result<Vec<O>> {
        let next = AtomicUsize::new(0);
        let take_turns = |number: usize| -> Result<Vec<(usize, O)>> {
            let mut worker = self.worker(number)?;
            let turns = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
            let answers = turns.map_while(|index| {
                Some(work(items.get(index)?, &mut worker).map(|it| (index, it)))
            });
            answers
                .collect::<Result<_>>()
                .inspect_err(|_| next.store(items.len(), Ordering::Relaxed))
        };
        let shares = thread::scope(|scope| {
            let take_turns = &take_turns;
            let workers: Vec<_> = (0..jobs.min(items.len()))
                .map(|it| scope.spawn(move || take_turns(it)))
                .collect();
            let joined = workers.into_iter().map(|it| {
                it.join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic))
            });
            joined.collect::<Result<Vec<_>>>()
        })?;
        let mut answers: Vec<(usize, O)> = shares.into_iter().flatten().collect();
        answers.sort_by_key(|(index, _)| *index);
        Ok(answers.into_iter().map(|(_, answer)| answer).collect())
    }
}
