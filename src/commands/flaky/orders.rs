//! Drives the search for order-dependent tests over a real project.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::time::{Duration, Instant};

use serde::Serialize;

use crate::coverage::{Hits, Measurement};
use crate::engine::Progress;
use crate::engine::{ORIGINAL, Session};
use crate::error::{Error, Result};
use crate::flaky::orders::{Finding, Memory, Pairs, Ran, Runner, Search, Strategy, Suite};
use crate::project::{Execution, Outcome, Selection, TestRun};
use crate::settings::Settings;
use crate::store::TestOutcome;

const ROUNDS: &str = "all rounds";

/// What one call may spend, and how.
pub(crate) struct OrderBudget {
    pub rounds: u32,
    /// No round begins after this, counted from the start of the call.
    pub time: Option<Duration>,
    pub strategy: Strategy,
    pub seed: u64,
}

#[derive(Serialize)]
pub(crate) struct OrderReport {
    pub tests: usize,
    /// Those of this call, as they ran.
    pub orders: Vec<Vec<String>>,
    /// Of all calls.
    pub rounds_so_far: usize,
    /// No order is left to try.
    pub exhausted: bool,
    pub pairs: Pairs,
    pub findings: Vec<ReproducibleFinding>,
    /// Earlier findings that no longer hold.
    pub fixed: Vec<Finding>,
    /// The tests that fail at random.
    pub flaky: Vec<String>,
    /// The tests that failed alone and in every order.
    pub failing: Vec<String>,
    /// The new tests that have yet to run first or last.
    pub waiting: Vec<String>,
    pub warnings: Vec<String>,
}

#[derive(Serialize)]
pub(crate) struct ReproducibleFinding {
    #[serde(flatten)]
    pub finding: Finding,
    /// A shell command in which the test fails; `None` if the build tool can't be told that order.
    pub command: Option<String>,
}

pub(crate) fn search_orders(
    root: &Path,
    settings: &Settings,
    budget: &OrderBudget,
    progress: &dyn Progress,
) -> Result<OrderReport> {
    let began = Instant::now();
    let mut session = Session::open(root, settings, progress)?;
    let store = settings.open_store(root)?;
    let mut memory: Memory = store.order_search()?.unwrap_or_default();
    let (measurement, usual) = session.run_once()?;
    let suite = suite_of(&session, &measurement, &usual)?;

    let live = store.order_dependent_tests()?;
    let is_stale = memory.digest != measurement.digest
        || memory
            .findings
            .iter()
            .any(|finding| !live.contains(&finding.test));
    memory.digest.clone_from(&measurement.digest);
    let mut search = Search::new(&suite, &session, memory);
    // After each step, so that an interruption costs only the round under way.
    let save = |search: &Search| {
        let evidence: Vec<_> = search
            .memory()
            .findings
            .iter()
            .map(|finding| (finding.test.as_str(), finding.sentence()))
            .collect();
        store.save_order_search(search.memory(), &evidence, is_stale)?;
        let erratic = search.erratic();
        let outcomes = erratic.iter().flat_map(|test| {
            [true, false].map(|passed| TestOutcome {
                test,
                invocation: "",
                passed,
            })
        });
        store.record_outcomes(&measurement.digest, outcomes)
    };
    let fixed = if is_stale {
        search.recheck()?
    } else {
        Vec::new()
    };
    search.observe(&outcomes(usual.executions.iter()))?;
    save(&search)?;

    let (mut orders, mut exhausted) = (Vec::new(), false);
    let has_time = || budget.time.is_none_or(|time| began.elapsed() < time);
    // The first round runs however long the build took, or a short budget would never get anywhere.
    while !exhausted && orders.len() < budget.rounds as usize && (orders.is_empty() || has_time()) {
        progress.advance(ROUNDS, orders.len() as u64 * suite.len() as u64, None);
        match search.round(budget.strategy, budget.seed)? {
            Some(order) => orders.push(order),
            None => exhausted = true,
        }
        save(&search)?;
    }
    [ORIGINAL, ROUNDS]
        .into_iter()
        .for_each(|task| progress.finish(task));

    let mut warnings = usual.warnings;
    if search.deviations() > 0 {
        let count = search.deviations();
        warnings.push(format!(
            "orders that the test framework didn't run as asked: {count}; they count as they ran"
        ));
    }
    let reproducible = |finding: &Finding| ReproducibleFinding {
        command: session.tool.command_for_order(&finding.failing_order()),
        finding: finding.clone(),
    };
    Ok(OrderReport {
        tests: suite.len(),
        orders,
        rounds_so_far: search.memory().rounds(),
        exhausted,
        pairs: search.pairs(),
        findings: search.memory().findings.iter().map(reproducible).collect(),
        fixed,
        flaky: search.erratic(),
        failing: search.failing(),
        waiting: search.waiting(),
        warnings,
    })
}

/// Runs just these tests in this order, and remembers nothing.
pub(crate) fn replay_order(
    root: &Path,
    settings: &Settings,
    order: &[String],
    progress: &dyn Progress,
) -> Result<Vec<Execution>> {
    let mut session = Session::open(root, settings, progress)?;
    let selection = Selection::Orders(vec![order.to_vec()]);
    progress.advance(ORIGINAL, 0, None);
    let (_, run) = session.build_original(&mut [], true, |session| {
        session.try_original(selection.clone(), 1)
    })?;
    progress.finish(ORIGINAL);
    match order.iter().find(|id| {
        run.executions
            .iter()
            .all(|execution| execution.test != **id)
    }) {
        Some(unknown) => Err(Error::input(format!(
            "there is no test `{unknown}`; give its whole id, as `firmcov flaky list` does"
        ))),
        None => Ok(run.executions),
    }
}

/// The hits of a failing test count too: it may be a victim in the usual order, or brittle.
fn suite_of(session: &Session, measurement: &Measurement, run: &TestRun) -> Result<Suite> {
    let mut hits: BTreeMap<String, Hits> = BTreeMap::new();
    for execution in run
        .executions
        .iter()
        .filter(|execution| execution.outcome != Outcome::Skipped)
    {
        *hits.entry(execution.test.clone()).or_default() |= &execution.hits;
    }
    if hits.is_empty() {
        return Err(Error::input(format!(
            "no test of {} ran, so there is nothing to order",
            session.root.display()
        )));
    }
    Ok(Suite::new(
        session.tool.language(),
        &measurement.files,
        &hits,
    ))
}

/// A test passes if all of its invocations do.
fn outcomes<'a>(executions: impl Iterator<Item = &'a Execution>) -> Ran {
    let (mut ran, mut places) = (Ran::new(), HashMap::new());
    for execution in executions.filter(|execution| execution.outcome != Outcome::Skipped) {
        let place = *places.entry(&execution.test).or_insert_with(|| {
            ran.push((execution.test.clone(), true));
            ran.len() - 1
        });
        ran[place].1 &= execution.outcome == Outcome::Passed;
    }
    ran
}

impl Runner for Session<'_> {
    fn run(&self, orders: &[Vec<String>]) -> Result<Vec<Ran>> {
        let run = self.test_original(Selection::Orders(orders.to_vec()))?;
        let of_order = |index: u32| {
            outcomes(
                run.executions
                    .iter()
                    .filter(|execution| execution.round == index),
            )
        };
        Ok((0..orders.len() as u32).map(of_order).collect())
    }
}
