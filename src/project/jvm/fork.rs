//! One of the JVMs that run side by side, and those that take its place.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::sync::atomic::{AtomicU64, Ordering};

use super::journal::{Attempt, Journal};
use super::launch::JvmLaunch;
use super::listing::TestGroup;
use super::records::Record;
use super::test_jvm::{self, FinishedJvm};
use crate::coverage::Hits;
use crate::error::Result;
use crate::project::runs::{Outcome, Rejection, TestPlan};
use crate::sandbox::Sandbox;

/// A JVM that only lists tests ends before its optimising compiler pays.
const QUICK_START: &str = "-XX:TieredStopAtLevel=1";

pub(super) struct Fork<'a> {
    pub sandbox: &'a Sandbox,
    pub launch: &'a JvmLaunch,
    pub plan: &'a TestPlan<'a>,
    /// From 1. No other JVM that runs at the time has it.
    pub number: usize,
    /// How many attempts have ended, in all forks.
    pub ended: &'a AtomicU64,
}

/// What the JVMs of one fork have said.
#[derive(Default)]
pub(super) struct ForkResult {
    pub attempts_by_jvm: Vec<Vec<Attempt>>,
    pub outside: Hits,
    /// A JVM has listed the tests, and run none.
    pub listing: Option<Vec<TestGroup>>,
    /// Classes that look like test classes.
    pub expected_classes: Vec<String>,
    pub warnings: Vec<String>,
    /// A JVM ended outside any test.
    pub rejection: Option<Rejection>,
}

impl Fork<'_> {
    /// In a JVM for each class, if the build wants that.
    pub fn run_classes(&self, classes: &[String], choice: &[Record]) -> Result<ForkResult> {
        let mut result = ForkResult::default();
        for classes in self.launch.classes_by_jvm(classes) {
            self.run_to_end(classes, choice, &mut result)?;
        }
        Ok(result)
    }

    pub fn run_together(&self, classes: &[String], choice: &[Record]) -> Result<ForkResult> {
        let mut result = ForkResult::default();
        self.run_to_end(classes, choice, &mut result)?;
        Ok(result)
    }

    /// After a test that hangs or ends its JVM, another JVM takes over the tests that haven't run.
    fn run_to_end(
        &self,
        classes: &[String],
        choice: &[Record],
        result: &mut ForkResult,
    ) -> Result<()> {
        let mut choice = choice.to_vec();
        choice.push(Record::new("class", classes));
        let mut fatal_ids = BTreeSet::new();

        while result.rejection.is_none() && result.listing.is_none() {
            let mut jvm = self.start_jvm(&choice, result)?;
            if let Some(groups) = jvm.journal.listing.take() {
                result.listing = Some(groups);
                result.rejection = jvm
                    .early_end
                    .map(|end| self.rejection(&jvm.journal, &end.outcome));
                break;
            }

            let mut blamed = Vec::new();
            if let Some(end) = &jvm.early_end {
                blamed = jvm.journal.blame(&end.outcome, end.seconds);
                if blamed.iter().all(|id| fatal_ids.contains(id)) {
                    result.rejection = Some(self.rejection(&jvm.journal, &end.outcome));
                }
            }

            let attempts = jvm.journal.take_attempts();
            let keys = attempts.iter().map(|attempt| &attempt.test.key);
            choice.push(Record::new("skip", keys.chain(&blamed)));
            choice.push(Record::new("fatal", &blamed));
            fatal_ids.extend(blamed);

            result.attempts_by_jvm.push(attempts);
            result.outside |= jvm.journal.outside;
            if jvm.early_end.is_none() {
                break;
            }
        }
        Ok(())
    }

    /// Runs one JVM, and takes note of its remarks.
    fn start_jvm(&self, choice: &[Record], result: &mut ForkResult) -> Result<FinishedJvm> {
        let counted = Cell::new(0);
        let progress = |ended: usize| {
            let new = ended.saturating_sub(counted.get());
            counted.set(counted.get() + new);
            self.ended.fetch_add(new as u64, Ordering::Relaxed);
            (self.plan.progress)(self.ended.load(Ordering::Relaxed), None);
        };
        let mut launch = self.launch.for_fork(self.number);
        if choice.contains(&Record::flag("list")) {
            launch.arguments.insert(0, QUICK_START.into());
        }
        if self.plan.forking.is_for_faults {
            launch.tune_for_short_life();
        }
        let folder = self.sandbox.scratch.join(format!("fork-{}", self.number));
        let mut jvm = test_jvm::run(self.sandbox, &launch, &folder, self.plan, choice, &progress)?;

        if jvm.has_leaked {
            result.warnings.push(format!(
                "a test of {} left a process running, which was ended",
                launch.module
            ));
        }
        result.warnings.append(&mut jvm.journal.warnings);
        let expected = &mut jvm.journal.expected_classes;
        result.expected_classes.append(expected);
        Ok(jvm)
    }

    fn rejection(&self, journal: &Journal, outcome: &Outcome) -> Rejection {
        let place = match journal.open_fixture() {
            Some(name) => format!("in {name}"),
            None => "outside any test".into(),
        };
        let how = match outcome {
            Outcome::Failed(how) => how,
            _ => "the JVM timed out",
        };
        Rejection {
            errors: Vec::new(),
            log: format!("the tests of {} stopped {place}: {how}", self.launch.module),
            is_of_tests: true,
        }
    }
}
