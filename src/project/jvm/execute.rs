//! Carries out a test plan, in as many JVMs as it takes.
//!
//! The launches run one after another, since the tests of one copy share its files. Within one,
//! [`spreading`] may run several JVMs at once.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::atomic::AtomicU64;

use super::fork::{Fork, ForkResult};
use super::ids::{class_of, outermost_class_of, scope_of, with_module, without_module};
use super::journal::Attempt;
use super::launch::JvmLaunch;
use super::listing::TestGroup;
use super::records::Record;
use super::shards::{unit_of, units_of_shard};
use super::spreading;
use crate::coverage::Hits;
use crate::error::{Error, Result};
use crate::project::runs::{
    Built, Execution, Outcome, Rejection, Selection, TestPlan, TestRun, shard_unit,
};
use crate::project::shard_times::ShardTimes;
use crate::sandbox::Sandbox;
use crate::text::some_of;

const MOST_NAMED_CLASSES: usize = 10;

/// Adds the executions to `run`. A JVM that ends outside any test is a rejection.
pub(super) fn carry_out(
    sandbox: &Sandbox,
    launches: &[JvmLaunch],
    plan: &TestPlan,
    run: TestRun,
) -> Result<Built<TestRun>> {
    let mut executor = JvmExecutor {
        ended: &AtomicU64::new(0),
        sandbox,
        launches,
        plan,
        run,
        order: 0,
        invocation_counts: HashMap::new(),
        expected_classes: BTreeMap::new(),
        rejection: None,
    };
    match &plan.selection {
        Selection::All => executor.run_all()?,
        Selection::Only(tests) => executor.run_only(tests)?,
        Selection::Shard {
            index,
            count,
            times,
        } => executor.run_shard(*index, *count, times.as_deref())?,
        Selection::Orders(orders) => executor.run_orders(orders)?,
    }
    Ok(match executor.rejection {
        Some(rejection) if executor.run.possible_clashes.is_empty() => Built::Rejected(rejection),
        _ => Built::Done(executor.run),
    })
}

struct JvmExecutor<'a> {
    /// How many attempts have ended.
    ended: &'a AtomicU64,
    sandbox: &'a Sandbox,
    launches: &'a [JvmLaunch],
    plan: &'a TestPlan<'a>,
    run: TestRun,
    order: u32,
    /// How many invocations of each test have run in this order.
    invocation_counts: HashMap<String, u32>,
    /// By module: the classes that look like test classes.
    expected_classes: BTreeMap<String, BTreeSet<String>>,
    rejection: Option<Rejection>,
}

impl<'a> JvmExecutor<'a> {
    fn begin_order(&mut self, order: u32) {
        self.order = order;
        self.invocation_counts.clear();
    }

    fn run_all(&mut self) -> Result<()> {
        for launch in self.launches {
            self.run_unless_reused(launch, &launch.classes, Record::flag("survey"))?;
        }
        self.run.passed_over.clone_from(&self.plan.reused.tests);
        let ran = self.invocation_counts.keys();
        let tests = ran.chain(&self.run.passed_over).cloned().collect();
        self.warn_of_silent_classes(&tests);
        Ok(())
    }

    fn run_unless_reused(
        &mut self,
        launch: &JvmLaunch,
        classes: &[String],
        choice: Record,
    ) -> Result<()> {
        let reused = self.plan.reused;
        let mut left = classes.to_vec();
        left.retain(|class| !reused.units.contains(outermost_class_of(class)));
        if left.is_empty() && !classes.is_empty() {
            return Ok(());
        }
        let skipped = Record::new("skip", ids_in(launch, reused.tests.iter()));
        self.run_classes(launch, &left, &[choice, skipped])
    }

    fn run_only(&mut self, tests: &BTreeSet<String>) -> Result<()> {
        for launch in self.launches {
            let ids = ids_in(launch, tests.iter());
            if ids.is_empty() {
                continue;
            }
            // A class that isn't among the launch's is started from another, such as a suite.
            let own_classes: HashSet<&str> = ids.iter().map(|id| class_of(id)).collect();
            let mut classes = launch.classes.clone();
            classes.retain(|class| own_classes.contains(class.as_str()));
            if !launch.isolates_classes || classes.len() < own_classes.len() {
                classes = launch.classes.clone();
            }
            self.run_classes(launch, &classes, &[Record::new("only", ids)])?;
        }
        Ok(())
    }

    /// Lists the tests of all launches first, since one class may be in several.
    fn run_shard(&mut self, index: u32, count: u32, times: Option<&ShardTimes>) -> Result<()> {
        let mut listings = Vec::new();
        let mut all_tests = BTreeSet::new();
        for launch in self.launches {
            let groups = self.list_tests(launch)?;
            for id in groups.iter().flat_map(TestGroup::ids) {
                all_tests.insert(with_module(&launch.module, id));
                self.run.shard_units.insert(unit_of(id));
            }
            listings.push(groups);
        }
        self.warn_of_silent_classes(&all_tests);

        let own_units = units_of_shard(listings.iter().flatten(), index, count, times);
        let reused = self.plan.reused.tests.iter();
        let own_reused = reused.filter(|test| own_units.contains(shard_unit(test)));
        self.run.passed_over = own_reused.cloned().collect();
        for (launch, groups) in self.launches.iter().zip(&listings) {
            self.run_own_groups(launch, groups, &own_units)?;
        }
        if !self.has_stopped() {
            self.account_for_units(&own_units, &all_tests)?;
        }
        Ok(())
    }

    fn list_tests(&mut self, launch: &JvmLaunch) -> Result<Vec<TestGroup>> {
        let choice = [Record::flag("list"), Record::flag("survey")];
        let mut result = self.fork(launch).run_together(&launch.classes, &choice)?;
        let groups = result.listing.take().unwrap_or_default();
        self.take_in(launch, result);
        Ok(groups)
    }

    fn run_own_groups(
        &mut self,
        launch: &JvmLaunch,
        groups: &[TestGroup],
        own_units: &BTreeSet<String>,
    ) -> Result<()> {
        let mut has_own_tests = false;
        let mut other_ids = Vec::new();
        let mut other_classes = HashSet::new();
        for group in groups {
            if group.units().any(|unit| own_units.contains(&unit)) {
                has_own_tests = true;
            } else {
                other_ids.extend(group.ids());
                other_classes.insert(&group.starting_class);
            }
        }
        if !has_own_tests {
            return Ok(());
        }

        let mut classes = launch.classes.clone();
        classes.retain(|class| !other_classes.contains(class));
        self.run_unless_reused(launch, &classes, Record::new("skip", other_ids))
    }

    /// Makes sure that the units which have executions are exactly this shard's.
    fn account_for_units(
        &mut self,
        own_units: &BTreeSet<String>,
        all_tests: &BTreeSet<String>,
    ) -> Result<()> {
        let mut units_that_ran = HashSet::new();
        for execution in &self.run.executions {
            let unit = shard_unit(&execution.test);
            if !own_units.contains(unit) || !self.run.shard_units.contains(unit) {
                return Err(Error::input(format!(
                    "the tests cannot be split into shards: {} ran, though its framework had not \
                     listed it for this shard; run without --shard",
                    execution.test
                )));
            }
            units_that_ran.insert(unit.to_owned());
        }

        let passed_over = self.run.passed_over.iter();
        units_that_ran.extend(passed_over.map(|test| shard_unit(test).to_owned()));

        // A test whose source of arguments is empty is listed, and then never heard of.
        for test in all_tests {
            let unit = shard_unit(test);
            if own_units.contains(unit) && !units_that_ran.contains(unit) {
                self.run.executions.push(Execution {
                    test: test.clone(),
                    invocation: String::new(),
                    order: self.order,
                    scope: scope_of(unit),
                    outcome: Outcome::Skipped,
                    seconds: 0.0,
                    hits: Hits::new(),
                    initialised: Hits::new(),
                });
            }
        }
        Ok(())
    }

    fn run_orders(&mut self, orders: &[Vec<String>]) -> Result<()> {
        for (index, order) in (0..).zip(orders) {
            self.begin_order(index);
            for launch in self.launches {
                self.run_in_order(launch, order)?;
            }
        }
        Ok(())
    }

    fn run_in_order(&mut self, launch: &JvmLaunch, order: &[String]) -> Result<()> {
        // A test that two launches of one module share runs in the first.
        let waiting = order
            .iter()
            .filter(|test| !self.invocation_counts.contains_key(*test));
        let ids = ids_in(launch, waiting);

        let first_execution = self.run.executions.len();
        let ids_by_jvm = ids.chunk_by(|one, next| {
            !launch.isolates_classes || outermost_class_of(one) == outermost_class_of(next)
        });
        for ids in ids_by_jvm {
            let choice = [Record::flag("ordered"), Record::new("only", ids)];
            if !self.has_stopped() {
                let result = self.fork(launch).run_together(&launch.classes, &choice)?;
                self.take_in(launch, result);
            }
        }

        let executions = self.run.executions[first_execution..].iter();
        let ran = ids_in(launch, executions.map(|execution| &execution.test));
        if let Some(id) = first_out_of_order(&ran, &ids) {
            let class = class_of(id);
            self.warn(format!(
                "the tests of {class} did not run in the order asked for"
            ));
        }
        Ok(())
    }

    fn run_classes(
        &mut self,
        launch: &JvmLaunch,
        classes: &[String],
        choice: &[Record],
    ) -> Result<()> {
        if self.has_stopped() {
            return Ok(());
        }
        let first_execution = self.run.executions.len();
        let spread = spreading::run(&self.fork(launch), classes, choice)?;
        for result in spread.forks {
            self.take_in(launch, result);
        }

        if spread.is_untried {
            let failed = self.run.executions[first_execution..].iter();
            let failed = failed.filter(|execution| execution.outcome.is_failure());
            let clashes = &mut self.run.possible_clashes;
            clashes.extend(failed.map(|execution| execution.test.clone()));
            if self.rejection.is_some() {
                clashes.insert(format!("a JVM of {}", launch.module));
            }
        }
        Ok(())
    }

    /// No further JVM starts.
    fn has_stopped(&self) -> bool {
        self.rejection.is_some() || !self.run.possible_clashes.is_empty()
    }

    fn fork<'f>(&self, launch: &'f JvmLaunch) -> Fork<'f>
    where
        'a: 'f,
    {
        Fork {
            sandbox: self.sandbox,
            launch,
            plan: self.plan,
            number: 1,
            ended: self.ended,
        }
    }

    fn take_in(&mut self, launch: &JvmLaunch, result: ForkResult) {
        for attempts in result.attempts_by_jvm {
            self.add_executions(launch, attempts);
        }
        self.run.outside_tests |= result.outside;
        for warning in result.warnings {
            self.warn(warning);
        }
        if !launch.has_filter {
            let expected = self.expected_classes.entry(launch.module.clone());
            expected.or_default().extend(result.expected_classes);
        }
        self.rejection = self.rejection.take().or(result.rejection);
    }

    /// A JVM numbers invocations from 0. Here they follow those of earlier JVMs.
    fn add_executions(&mut self, launch: &JvmLaunch, attempts: Vec<Attempt>) {
        let mut new_counts: HashMap<String, u32> = HashMap::new();
        for attempt in attempts {
            let test = with_module(&launch.module, &attempt.test.id);
            let earlier = self.invocation_counts.get(&test).copied().unwrap_or(0);
            let number = earlier + attempt.invocation + 1;
            let count = new_counts.entry(test.clone()).or_default();
            *count = number.max(*count);

            // The first has no mark, so that it matches the one execution of a test whose fixture
            // has failed.
            let invocation = match number {
                1 => String::new(),
                _ => format!("[{number}]"),
            };
            self.run.executions.push(Execution {
                test,
                invocation,
                order: self.order,
                scope: scope_of(&attempt.test.id),
                outcome: attempt.outcome,
                seconds: attempt.seconds,
                hits: attempt.hits,
                initialised: attempt.initialised,
            });
        }
        self.invocation_counts.extend(new_counts);
    }

    /// Names the classes that look like test classes, and that have none of `tests`.
    fn warn_of_silent_classes(&mut self, tests: &BTreeSet<String>) {
        for (module, mut classes) in std::mem::take(&mut self.expected_classes) {
            let ids = tests.iter().filter_map(|it| without_module(&module, it));
            let heard_of: HashSet<&str> = ids.map(outermost_class_of).collect();
            classes.retain(|class| !heard_of.contains(outermost_class_of(class)));
            if !classes.is_empty() {
                self.warn(format!(
                    "no test ran from these test classes of {module}: {}; see whether the build \
                     is set up for their framework",
                    some_of(classes, MOST_NAMED_CLASSES)
                ));
            }
        }
    }

    fn warn(&mut self, warning: String) {
        if !self.run.warnings.contains(&warning) {
            self.run.warnings.push(warning);
        }
    }
}

/// The tests of the launch's module, without its name.
fn ids_in<'a>(launch: &JvmLaunch, tests: impl Iterator<Item = &'a String>) -> Vec<&'a str> {
    let ids = tests.filter_map(|test| without_module(&launch.module, test));
    ids.collect()
}

/// The first test that began at another place than it was asked to.
fn first_out_of_order<'a>(ran: &[&'a str], asked: &[&str]) -> Option<&'a str> {
    let all_that_ran: HashSet<&str> = ran.iter().copied().collect();
    let mut asked = asked.iter().filter(|id| all_that_ran.contains(*id));
    let mut seen = HashSet::new();
    let mut first_invocations = ran.iter().copied().filter(|id| seen.insert(*id));
    first_invocations.find(|id| asked.next() != Some(id))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn further_invocations_and_missing_tests_keep_an_order() {
        assert_eq!(first_out_of_order(&["a", "a", "c"], &["a", "b", "c"]), None);
        assert_eq!(first_out_of_order(&["c", "a"], &["a", "c"]), Some("c"));
        assert_eq!(first_out_of_order(&["a", "x"], &["a"]), Some("x"));
    }
}
