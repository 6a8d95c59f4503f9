//! Carries out a test plan, in as many JVMs as it takes.
//!
//! They run one after another, since the tests of one copy share its files.

use std::collections::{BTreeSet, HashMap, HashSet};

use super::launch::Launch;
use super::records::{Record, record};
use super::test_jvm;
use crate::coverage::Scope;
use crate::error::Result;
use crate::project::{Built, Execution, Outcome, Rejection, Selection, TestPlan, TestRun};
use crate::sandbox::Sandbox;

/// Adds the executions to `run`. A JVM that ends outside any test is a rejection.
pub(super) fn carry_out(
    sandbox: &Sandbox,
    launches: &[Launch],
    plan: &TestPlan,
    run: TestRun,
) -> Result<Built<TestRun>> {
    let mut rounds = Rounds {
        sandbox,
        plan,
        run,
        round: 0,
        invocations: HashMap::new(),
        rejection: None,
    };
    for pass in 0..plan.rounds {
        if let Selection::Orders(orders) = &plan.selection {
            for (index, order) in (0..).zip(orders) {
                rounds.begin(index);
                launches
                    .iter()
                    .try_for_each(|launch| rounds.in_order(launch, order))?;
            }
        } else {
            rounds.begin(pass);
            launches
                .iter()
                .try_for_each(|launch| rounds.in_own_order(launch))?;
        }
    }
    Ok(rounds
        .rejection
        .map_or(Built::Done(rounds.run), Built::Rejected))
}

struct Rounds<'a> {
    sandbox: &'a Sandbox,
    plan: &'a TestPlan<'a>,
    run: TestRun,
    round: u32,
    /// How often each test has run in this round.
    invocations: HashMap<String, u32>,
    rejection: Option<Rejection>,
}

impl Rounds<'_> {
    fn begin(&mut self, round: u32) {
        self.round = round;
        self.invocations.clear();
    }

    fn in_own_order(&mut self, launch: &Launch) -> Result<()> {
        let mut classes: Vec<&String> = launch.classes.iter().collect();
        let choice = match &self.plan.selection {
            Selection::Shard { index, count } => {
                vec![record("shard", [index.to_string(), count.to_string()])]
            }
            Selection::Only(tests) => {
                let ids = ids_in(launch, tests.iter());
                if ids.is_empty() {
                    return Ok(());
                }
                let homes: BTreeSet<&str> = ids.iter().map(|id| class_of(id)).collect();
                if launch.isolated
                    && homes
                        .iter()
                        .all(|home| classes.iter().any(|class| class == home))
                {
                    classes.retain(|class| homes.contains(class.as_str()));
                }
                vec![record("only", ids)]
            }
            Selection::All | Selection::Orders(_) => Vec::new(),
        };
        let has_suites = launch.settings.iter().any(|setting| setting[0] == "suite");
        let shares = match launch.isolated && !has_suites {
            true => classes.chunks(1).collect(),
            false => vec![&classes[..]],
        };
        shares
            .into_iter()
            .try_for_each(|classes| self.run_through(launch, classes, choice.clone()))
    }

    fn in_order(&mut self, launch: &Launch, order: &[String]) -> Result<()> {
        // A test that two executions of one module share runs in the first.
        let ids = ids_in(
            launch,
            order
                .iter()
                .filter(|test| !self.invocations.contains_key(*test)),
        );
        let outermost = |id| class_of(id).split('$').next();
        let classes: Vec<&String> = launch.classes.iter().collect();
        let before = self.run.executions.len();
        for share in ids.chunk_by(|a, b| !launch.isolated || outermost(a) == outermost(b)) {
            self.run_through(
                launch,
                &classes,
                vec![record("only", share), vec!["ordered".into()]],
            )?;
        }
        let mut seen = HashSet::new();
        let mut ran = ids_in(
            launch,
            self.run.executions[before..]
                .iter()
                .map(|execution| &execution.test),
        );
        ran.retain(|id| seen.insert(*id));
        let asked = ids
            .iter()
            .filter(|id| seen.contains(*id))
            .map(Some)
            .chain([None]);
        if let Some((id, _)) = ran
            .iter()
            .zip(asked)
            .find(|(id, asked)| Some(*id) != *asked)
        {
            self.warn(format!(
                "the tests of {} did not run in the order asked for",
                class_of(id)
            ));
        }
        Ok(())
    }

    /// After a test that hangs or ends its JVM, another JVM takes over the tests that haven't run.
    fn run_through(
        &mut self,
        launch: &Launch,
        classes: &[&String],
        mut choice: Vec<Record>,
    ) -> Result<()> {
        choice.push(record("class", classes));
        let mut fatal = BTreeSet::new();
        while self.rejection.is_none() {
            let before = self.run.executions.len();
            let progress = |ended: usize| (self.plan.progress)((before + ended) as u64, None);
            let mut finished = test_jvm::run(self.sandbox, launch, self.plan, &choice, &progress)?;
            if finished.leaked {
                self.warn(format!(
                    "a test of {} left a process running, which was ended",
                    launch.module
                ));
            }
            let blamed = finished.cut_short.map(|(outcome, seconds)| {
                let blamed = finished.journal.blame(&outcome, seconds);
                if blamed.iter().all(|id| fatal.contains(id)) {
                    self.rejection =
                        Some(rejection(launch, finished.journal.open_fixture(), &outcome));
                }
                blamed
            });
            let (ran, outside) = finished.journal.finish();
            self.run.outside_tests |= outside;
            choice.push(record("skip", ran.iter().map(|ran| &ran.case.key)));
            for ran in ran {
                let test = format!("{}:{}", launch.module, ran.case.id);
                let count = self
                    .invocations
                    .entry(test.clone())
                    .and_modify(|count| *count += 1)
                    .or_insert(1);
                // The first has no mark, so that it matches the one execution of a test whose fixture has failed.
                let invocation = if *count == 1 {
                    String::new()
                } else {
                    format!("[{count}]")
                };
                let (round, scope) = (self.round, scope_of(&ran.case.id));
                let (outcome, seconds, hits) = (ran.outcome, ran.seconds, ran.hits);
                self.run.executions.push(Execution {
                    test,
                    invocation,
                    round,
                    scope,
                    outcome,
                    seconds,
                    hits,
                });
            }
            let Some(blamed) = blamed else { break };
            choice.extend([record("skip", &blamed), record("fatal", &blamed)]);
            fatal.extend(blamed);
        }
        Ok(())
    }

    fn warn(&mut self, warning: String) {
        if !self.run.warnings.contains(&warning) {
            self.run.warnings.push(warning);
        }
    }
}

fn rejection(launch: &Launch, fixture: Option<&str>, outcome: &Outcome) -> Rejection {
    let place = fixture.map_or("outside any test".into(), |name| format!("in {name}"));
    let how = if let Outcome::Failed(how) = outcome {
        how
    } else {
        "the JVM timed out"
    };
    Rejection {
        errors: Vec::new(),
        log: format!("the tests of {} stopped {place}: {how}", launch.module),
        is_of_tests: true,
    }
}

/// The tests of this module, without its name.
fn ids_in<'a>(launch: &Launch, tests: impl Iterator<Item = &'a String>) -> Vec<&'a str> {
    tests
        .filter_map(|test| test.strip_prefix(&launch.module)?.strip_prefix(':'))
        .collect()
}

pub(crate) fn class_of(id: &str) -> &str {
    id.split_once('#').map_or(id, |(class, _)| class)
}

/// By the names that Failsafe looks for.
fn scope_of(id: &str) -> Scope {
    let name = class_of(id)
        .rsplit('.')
        .next()
        .and_then(|name| name.split('$').next())
        .unwrap_or_default();
    if name.ends_with("IT") || name.ends_with("ITCase") {
        Scope::Integration
    } else {
        Scope::Unit
    }
}
