//! One call's share of the search: run an order, diagnose its failures, remember both.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::mem;

use fastrand::Rng;

use super::dependence::{DependenceKind, OrderDependence};
use super::diagnose::Experiment;
use super::memory::SearchMemory;
use super::pairs::{PairCounts, TriedPairs};
use super::plan::{OrderPlanner, OrderStrategy};
use super::recheck::{Rechecked, Rechecker};
use super::runner::{OrderRunner, RanTest};
use super::scope::{Confirmation, SearchScope};
use super::suite::{Suite, TestIndex};
use crate::error::Result;

/// The second round, and each so many after it, reverses the one before.
const REVERSAL_PERIOD: usize = 8;

/// How many likely culprits are tried one by one before the bisection.
const MOST_SUSPECTS: usize = 3;

#[derive(Clone, Copy, PartialEq)]
struct Observation {
    test: TestIndex,
    passed: bool,
}

/// A finding that counts as evidence.
pub(crate) struct StandingFinding<'a> {
    pub finding: &'a OrderDependence,
    pub confirmation: Option<&'a Confirmation>,
    /// It was run in this call.
    pub is_confirmed_anew: bool,
    /// This call leaves out its tests, so it stands as it was.
    pub is_elsewhere: bool,
}

pub(crate) struct Search<'a> {
    suite: &'a Suite,
    runner: &'a dyn OrderRunner,
    scope: &'a SearchScope<'a>,
    memory: SearchMemory,
    /// The tests of the findings that this call has seen to hold.
    confirmed: BTreeSet<String>,
    /// The tests of the findings that it can't try, each with whether its evidence still counts.
    elsewhere: BTreeMap<String, bool>,
    /// How many orders have run any of the suite's tests. The others were of other packages.
    own_rounds: usize,
    tried: TriedPairs<'a>,
    /// Every order that ran or was asked for, in this call or before.
    past_orders: HashSet<Vec<TestIndex>>,
    /// The last that this call asked for.
    latest_order: Option<Vec<TestIndex>>,
    /// What ran in this call, order by order.
    observed: Vec<Vec<Observation>>,
    /// The tests that fail alone and have passed in no order yet.
    failing: BTreeSet<TestIndex>,
    /// The tests that fail at random.
    erratic: BTreeSet<TestIndex>,
    /// How many orders the framework didn't run as asked.
    deviations: usize,
}

impl<'a> Search<'a> {
    pub fn new(
        suite: &'a Suite,
        runner: &'a dyn OrderRunner,
        scope: &'a SearchScope<'a>,
        mut memory: SearchMemory,
    ) -> Self {
        memory.update_tests(suite, scope);

        let mut tried = TriedPairs::new(suite);
        let mut past_orders = HashSet::new();
        let mut own_rounds = 0;
        for order in memory.orders_that_ran(suite) {
            if order.iter().any(Option::is_some) {
                own_rounds += 1;
            }
            tried.add(order.iter().copied());
            past_orders.insert(order.into_iter().flatten().collect());
        }
        for order in memory.refused_orders(suite) {
            past_orders.insert(order.into_iter().flatten().collect());
        }

        Self {
            suite,
            runner,
            scope,
            memory,
            confirmed: BTreeSet::new(),
            elsewhere: BTreeMap::new(),
            own_rounds,
            tried,
            past_orders,
            latest_order: None,
            observed: Vec::new(),
            failing: BTreeSet::new(),
            erratic: BTreeSet::new(),
            deviations: 0,
        }
    }

    /// Drops and gives the findings that no longer hold. `with_evidence` are the tests whose
    /// dependence has neither lapsed nor been cleared.
    pub fn recheck(&mut self, with_evidence: &BTreeSet<String>) -> Result<Vec<OrderDependence>> {
        let rechecker = Rechecker {
            suite: self.suite,
            runner: self.runner,
            scope: self.scope,
        };
        let mut earlier = mem::take(&mut self.memory.confirmations);
        let mut fixed = Vec::new();
        for finding in mem::take(&mut self.memory.findings) {
            let test = &finding.test;
            let last = earlier.remove_entry(test);
            let has_evidence = with_evidence.contains(test);
            let last_confirmation = last.as_ref().map(|(_, confirmation)| confirmation);
            match rechecker.recheck(&finding, last_confirmation, has_evidence)? {
                Rechecked::Fixed => {
                    fixed.push(finding);
                    continue;
                }
                Rechecked::Confirmed(confirmation) => self.note_confirmation(test, confirmation),
                Rechecked::Unchanged => self.memory.confirmations.extend(last),
                Rechecked::Elsewhere => {
                    self.elsewhere.insert(test.clone(), has_evidence);
                    self.memory.confirmations.extend(last);
                }
            }
            self.memory.findings.push(finding);
        }
        Ok(fixed)
    }

    /// Learns from the build tool's own way of running the tests, which is no round.
    pub fn observe(&mut self, ran: &[RanTest]) -> Result<()> {
        self.learn_from(self.observations(ran))
    }

    /// Runs one new order and diagnoses its failures. Gives the order that ran, or `None` if none
    /// is left to try.
    pub fn round(&mut self, strategy: OrderStrategy, seed: u64) -> Result<Option<Vec<String>>> {
        let Some(asked) = self.next_order(strategy, seed) else {
            return Ok(None);
        };
        let answers = self.runner.run(&[self.suite.ids(&asked)])?;
        let observations = self.observations(&answers.concat());
        let ran: Vec<TestIndex> = observations.iter().map(|seen| seen.test).collect();

        if !self.ran_as_asked(&asked, &ran) {
            self.deviations += 1;
        }
        self.tried.add(ran.iter().copied().map(Some));
        self.memory.add_order(self.suite, &asked, &ran);
        self.own_rounds += 1;
        self.past_orders.insert(asked.clone());
        self.past_orders.insert(ran.clone());
        self.latest_order = Some(asked);

        self.learn_from(observations)?;
        Ok(Some(self.suite.ids(&ran)))
    }

    fn next_order(&self, strategy: OrderStrategy, seed: u64) -> Option<Vec<TestIndex>> {
        let rounds = self.own_rounds;
        let mut planner = OrderPlanner {
            suite: self.suite,
            tried: &self.tried,
            past_orders: &self.past_orders,
            waiting: self.memory.waiting(self.suite),
            random: Rng::with_seed(Rng::with_seed(seed).u64(..) ^ rounds as u64),
        };
        if strategy == OrderStrategy::Random {
            return planner.shuffled();
        }
        if rounds % REVERSAL_PERIOD == 1
            && let Some(latest) = &self.latest_order
            && let Some(reversed) = planner.reversed(latest)
        {
            return Some(reversed);
        }
        planner.best()
    }

    /// A test may skip itself, and the processes may take any turn.
    fn ran_as_asked(&self, asked: &[TestIndex], ran: &[TestIndex]) -> bool {
        let present: HashSet<&TestIndex> = ran.iter().collect();
        let mut asked = asked.to_vec();
        asked.retain(|test| present.contains(test));
        asked.sort_by_key(|&test| self.suite.process(test));

        let mut ran = ran.to_vec();
        ran.sort_by_key(|&test| self.suite.process(test));
        asked == ran
    }

    fn observations(&self, ran: &[RanTest]) -> Vec<Observation> {
        let mut observations = Vec::new();
        for RanTest { id, passed } in ran {
            if let Some(test) = self.suite.index_of(id) {
                observations.push(Observation {
                    test,
                    passed: *passed,
                });
            }
        }
        observations
    }

    fn experiment_on(&self, test: TestIndex) -> Experiment<'a> {
        Experiment {
            suite: self.suite,
            runner: self.runner,
            test,
        }
    }

    fn learn_from(&mut self, observations: Vec<Observation>) -> Result<()> {
        self.observed.push(observations.clone());
        for Observation { test, passed } in observations {
            let is_expected_to_pass = !self.failing.contains(&test);
            if passed != is_expected_to_pass && !self.is_explained(test) {
                self.diagnose(test)?;
            }
        }
        Ok(())
    }

    fn is_explained(&self, test: TestIndex) -> bool {
        let id = &self.suite.test(test).id;
        let mut findings = self.memory.findings.iter();
        let has_finding = findings.any(|finding| finding.test == *id);
        self.erratic.contains(&test) || (has_finding && !self.elsewhere.contains_key(id))
    }

    fn diagnose(&mut self, test: TestIndex) -> Result<()> {
        let experiment = self.experiment_on(test);
        let is_known_to_fail_alone = self.failing.remove(&test);
        // A test that skips itself when alone doesn't fail alone.
        let passes_alone =
            !is_known_to_fail_alone && experiment.passes_after(&[&[]])? != [Some(false)];

        let opposite = Observation {
            test,
            passed: !passes_alone,
        };
        let Some(before) = self.tests_before(opposite) else {
            self.failing.insert(test);
            return Ok(());
        };
        let suspects = self.suspects(test, &before);
        let Some(culprits) = experiment.culprits(&before, passes_alone, &suspects)? else {
            self.erratic.insert(test);
            return Ok(());
        };

        let kind = if passes_alone {
            DependenceKind::Victim
        } else {
            DependenceKind::Brittle
        };
        let finding = OrderDependence {
            test: self.suite.test(test).id.clone(),
            kind,
            culprits: self.suite.ids(&culprits),
            round: self.memory.rounds(),
        };
        let order = experiment.failing_order(&culprits, passes_alone);
        let confirmation = self.scope.confirm(&finding.tests(), order);

        // It replaces a finding whose culprits this call leaves out.
        self.elsewhere.remove(&finding.test);
        self.memory.findings.retain(|old| old.test != finding.test);
        self.note_confirmation(&finding.test, confirmation);
        self.memory.findings.push(finding);
        Ok(())
    }

    fn note_confirmation(&mut self, test: &str, confirmation: Confirmation) {
        self.confirmed.insert(test.to_owned());
        let confirmations = &mut self.memory.confirmations;
        confirmations.insert(test.to_owned(), confirmation);
    }

    /// What ran before a test in its process, the last time that it had this outcome. Methods that
    /// are declared to come before it are no culprits.
    fn tests_before(&self, wanted: Observation) -> Option<Vec<TestIndex>> {
        let process = self.suite.process(wanted.test);
        let declared = self.suite.declared_order_of(wanted.test);
        for order in self.observed.iter().rev() {
            if let Some(position) = order.iter().position(|&seen| seen == wanted) {
                let earlier = order[..position].iter().map(|seen| seen.test);
                return Some(
                    earlier
                        .filter(|&test| self.suite.process(test) == process)
                        .filter(|test| !declared.contains(test))
                        .collect(),
                );
            }
        }
        None
    }

    /// Those of `before` that are the latest finding's culprits, and then those that last wrote a
    /// static that `test` uses, the nearest first.
    fn suspects(&self, test: TestIndex, before: &[TestIndex]) -> Vec<TestIndex> {
        let mut suspects = Vec::new();
        if let Some(latest) = self.memory.findings.last() {
            let culprits = latest
                .culprits
                .iter()
                .filter_map(|id| self.suite.index_of(id));
            suspects.extend(culprits.filter(|culprit| before.contains(culprit)));
        }

        let mut last_writers = BTreeMap::new();
        for touch in &self.suite.test(test).touches {
            let writers = &self.suite.shared(touch.variable).writers;
            if let Some(position) = before.iter().rposition(|test| writers.contains_key(test)) {
                last_writers.insert(position, before[position]);
            }
        }
        for writer in last_writers.into_values().rev() {
            if !suspects.contains(&writer) {
                suspects.push(writer);
            }
        }

        suspects.truncate(MOST_SUSPECTS);
        suspects
    }

    pub fn memory(&self) -> &SearchMemory {
        &self.memory
    }

    /// A finding elsewhere whose evidence has lapsed or been cleared is only remembered, for the
    /// next call that can try it.
    pub fn standing(&self) -> Vec<StandingFinding<'_>> {
        let mut standing = Vec::new();
        for finding in &self.memory.findings {
            let has_evidence_elsewhere = self.elsewhere.get(&finding.test);
            if has_evidence_elsewhere != Some(&false) {
                standing.push(StandingFinding {
                    finding,
                    confirmation: self.memory.confirmations.get(&finding.test),
                    is_confirmed_anew: self.confirmed.contains(&finding.test),
                    is_elsewhere: has_evidence_elsewhere.is_some(),
                });
            }
        }
        standing
    }

    /// Those of the findings that this call can try.
    pub fn confirmations_mut(&mut self) -> impl Iterator<Item = &mut Confirmation> {
        let all = self.memory.confirmations.iter_mut();
        all.filter(|(test, _)| !self.elsewhere.contains_key(*test))
            .map(|(_, confirmation)| confirmation)
    }

    pub fn pairs(&self) -> PairCounts {
        self.tried.counts()
    }

    /// The new tests that have yet to run first or last.
    pub fn waiting(&self) -> Vec<String> {
        let waiting = self.memory.waiting(self.suite);
        self.suite.ids(waiting.for_first.union(&waiting.for_last))
    }

    pub fn failing(&self) -> Vec<String> {
        self.suite.ids(&self.failing)
    }

    pub fn erratic(&self) -> Vec<String> {
        self.suite.ids(&self.erratic)
    }

    pub fn deviations(&self) -> usize {
        self.deviations
    }
}
