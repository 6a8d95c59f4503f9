//! Trials of planted faults. As ever, each test has a process of its own.

use std::collections::HashMap;

use super::execute::{Executor, WorkerFiles};
use super::suites::ListedTest;
use crate::coverage::Hits;
use crate::error::Result;
use crate::os::physical_memory;
use crate::project::trials::{Tester, Testers, Trial, TrialResult};

/// The trials that run at once may take one part in so many of the machine's memory.
const PARTS_OF_MEMORY: u64 = 2;

pub(super) struct CargoTesters<'a> {
    executor: &'a Executor<'a>,
    /// By id.
    tests: HashMap<&'a str, &'a ListedTest<'a>>,
}

impl<'a> CargoTesters<'a> {
    pub fn new(executor: &'a Executor<'a>, listed: &'a [ListedTest<'a>]) -> Self {
        let tests = listed.iter().map(|test| (test.id.as_str(), test));
        Self {
            executor,
            tests: tests.collect(),
        }
    }
}

impl Testers for CargoTesters<'_> {
    fn count(&self) -> usize {
        self.executor.plan.jobs.max(1)
    }

    fn share_processes(&self) -> bool {
        false
    }

    fn start(&self, number: usize) -> Result<Box<dyn Tester + '_>> {
        let mut files = self.executor.worker_files(number)?;
        let parts = PARTS_OF_MEMORY * self.count() as u64;
        files.most_memory = physical_memory().map(|bytes| bytes / parts);
        Ok(Box::new(CargoTester {
            testers: self,
            files,
        }))
    }
}

struct CargoTester<'t> {
    testers: &'t CargoTesters<'t>,
    files: WorkerFiles,
}

impl Tester for CargoTester<'_> {
    fn run(&mut self, trial: &Trial<'_>) -> Result<Vec<TrialResult>> {
        let CargoTesters { executor, tests } = self.testers;
        let mut results = Vec::new();
        for test in trial.tests.iter().filter_map(|id| tests.get(id)) {
            let claim = executor.claim(test.suite, &test.name);
            let _turn = executor.scheduler.wait_for_turn(claim);

            self.files.timeout = trial.timeout;
            self.files.hits.switch_on(trial.fault, trial.most_steps)?;
            let execution = executor.run_alone(test, 0, &mut self.files)?;
            results.push(TrialResult {
                test: execution.test,
                outcome: execution.outcome,
                steps: self.files.hits.steps_taken(),
                hits: execution.hits,
                initialised: Hits::new(),
                has_lost_hits: false,
            });
        }
        Ok(results)
    }
}
