//! Drives the search for order-dependent tests over a real project.

use std::collections::{BTreeMap, HashMap};
use std::path::Path;
use std::time::{Duration, Instant};

use crate::coverage::{Hits, Measurement};
use crate::engine::{ORIGINAL, Progress, Session};
use crate::error::{Error, Result};
use crate::flaky::orders::{OrderRunner, OrderStrategy, RanTest, Search, SearchMemory, Suite};
use crate::project::{Execution, Outcome, Selection, TestRun};
use crate::report::flaky::orders::{self as words, OrderReport, Replay, ReproducibleFinding};
use crate::settings::Settings;
use crate::store::{OrderEvidence, Store, TestOutcome};

/// The name of the task whose progress is shown.
const ROUNDS: &str = "all rounds";

/// What one call may spend, and how.
pub(crate) struct OrderBudget {
    pub rounds: u32,
    /// No round begins after this, counted from the start of the call.
    pub time: Option<Duration>,
    pub strategy: OrderStrategy,
    pub seed: u64,
}

impl OrderBudget {
    /// The first round runs however long the build took, or a short budget would never get
    /// anywhere.
    fn allows_another(&self, rounds_done: usize, began: Instant) -> bool {
        let has_time = self.time.is_none_or(|time| began.elapsed() < time);
        rounds_done < self.rounds as usize && (has_time || rounds_done == 0)
    }
}

pub(crate) fn search_orders(
    root: &Path,
    settings: &Settings,
    budget: &OrderBudget,
    progress: &dyn Progress,
) -> Result<OrderReport> {
    let began = Instant::now();
    let settings = &for_orders(settings);
    let mut session = Session::open(root, settings, progress)?;
    let store = settings.open_store(root)?;
    let mut memory: SearchMemory = store.order_search()?.unwrap_or_default();
    let (measurement, usual_run) = session.run_once(&Selection::All)?;
    let suite = suite_of(&session, &measurement, &usual_run)?;

    // Findings are tried again once the code has changed, or their evidence is gone.
    let with_evidence = store.order_dependent_tests()?;
    let needs_recheck = memory.digest != measurement.digest
        || memory
            .findings
            .iter()
            .any(|finding| !with_evidence.contains(&finding.test));
    memory.digest.clone_from(&measurement.digest);
    let mut search = Search::new(&suite, &session, memory);
    let fixed = if needs_recheck {
        search.recheck()?
    } else {
        Vec::new()
    };
    search.observe(&ran_tests(&usual_run.executions))?;
    save(&search, &store, needs_recheck)?;

    let mut orders = Vec::new();
    let mut exhausted = false;
    while !exhausted && budget.allows_another(orders.len(), began) {
        progress.advance(ROUNDS, orders.len() as u64 * suite.len() as u64, None);
        match search.round(budget.strategy, budget.seed)? {
            Some(order) => orders.push(order),
            None => exhausted = true,
        }
        // After each round, so that an interruption costs only the one under way.
        save(&search, &store, needs_recheck)?;
    }
    progress.finish(ORIGINAL);
    progress.finish(ROUNDS);

    let mut findings = Vec::new();
    for finding in &search.memory().findings {
        let order = finding.failing_order();
        let command = session
            .tool
            .command_for_order(&order)
            .or_else(|| words::replay_command(root, &order, settings));
        findings.push(ReproducibleFinding {
            finding: finding.clone(),
            command,
        });
    }

    let mut warnings = usual_run.warnings;
    if search.deviations() > 0 {
        warnings.push(words::deviations(search.deviations()));
    }
    Ok(OrderReport {
        tests: suite.len(),
        orders,
        rounds_so_far: search.memory().rounds(),
        exhausted,
        pairs: search.pairs(),
        findings,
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
) -> Result<Replay> {
    let settings = &for_orders(settings);
    let mut session = Session::open(root, settings, progress)?;
    let selection = Selection::Orders(vec![order.to_vec()]);
    let (_, run) = session.run_once(&selection)?;
    progress.finish(ORIGINAL);

    for id in order {
        if !run.executions.iter().any(|execution| execution.test == *id) {
            return Err(Error::input(format!(
                "there is no test `{id}`; give its whole id, as `firmcov flaky list` does"
            )));
        }
    }
    Ok(Replay::of(&run.executions))
}

/// All of the code counts, and no doc test: each of those has a process to itself, and so no order.
fn for_orders(settings: &Settings) -> Settings {
    let mut settings = settings.clone();
    settings.diff = None;
    settings.doctests = false;
    settings
}

fn save(search: &Search, store: &Store, is_confirmed_anew: bool) -> Result<()> {
    let memory = search.memory();
    let mut evidence = Vec::new();
    for finding in &memory.findings {
        evidence.push(OrderEvidence {
            test: &finding.test,
            sentence: words::evidence(finding),
        });
    }
    store.save_order_search(memory, &evidence, is_confirmed_anew)?;

    // A pass and a failure on the same code are what makes the store count a test as flaky.
    let erratic = search.erratic();
    let mut outcomes = Vec::new();
    for test in &erratic {
        for passed in [true, false] {
            outcomes.push(TestOutcome {
                test,
                invocation: "",
                passed,
            });
        }
    }
    store.record_outcomes(&memory.digest, outcomes)
}

/// The hits of a failing test count too: it may be a victim in the usual order, or brittle.
fn suite_of(session: &Session, measurement: &Measurement, run: &TestRun) -> Result<Suite> {
    let mut hits: BTreeMap<String, Hits> = BTreeMap::new();
    for execution in &run.executions {
        if execution.outcome != Outcome::Skipped {
            *hits.entry(execution.test.clone()).or_default() |= &execution.hits;
        }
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

/// Each test once, where it first ran. It passes if all of its invocations do.
fn ran_tests<'a>(executions: impl IntoIterator<Item = &'a Execution>) -> Vec<RanTest> {
    let mut ran = Vec::new();
    let mut positions = HashMap::new();
    for execution in executions {
        if execution.outcome == Outcome::Skipped {
            continue;
        }
        let position = *positions.entry(&execution.test).or_insert(ran.len());
        if position == ran.len() {
            ran.push(RanTest {
                id: execution.test.clone(),
                passed: true,
            });
        }
        if execution.outcome != Outcome::Passed {
            ran[position].passed = false;
        }
    }
    ran
}

impl OrderRunner for Session<'_> {
    fn run(&self, orders: &[Vec<String>]) -> Result<Vec<Vec<RanTest>>> {
        let run = self.test_original(Selection::Orders(orders.to_vec()))?;
        let mut answers = Vec::new();
        for order in 0..orders.len() as u32 {
            let executions = run
                .executions
                .iter()
                .filter(|execution| execution.order == order);
            answers.push(ran_tests(executions));
        }
        Ok(answers)
    }
}
