//! The search for tests that depend on the order, a few rounds at a time, after Darnell and Philips's iDSpeedy.
//!
//! It starts no process itself: a [`Runner`] runs the orders.

mod diagnose;
mod memory;
mod pairs;
mod plan;
mod statics;
mod suite;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet, HashSet};

use crate::error::Result;
use diagnose::Patient;
pub(crate) use memory::{Finding, Kind, Memory};
use pairs::Tried;
pub(crate) use pairs::{Pairs, Tally};
use plan::Planner;
pub(crate) use plan::Strategy;
use suite::Number;
pub(crate) use suite::Suite;

/// The second round, and each so many after it, reverses the one before.
const REVERSAL_PERIOD: usize = 8;
/// How many likely culprits are tried one by one before the bisection.
const SUSPECTS: usize = 3;

/// The tests that ran, in the order in which they began, each with whether it passed.
pub(crate) type Ran = Vec<(String, bool)>;

pub(crate) trait Runner {
    /// Runs each order in fresh processes, and gives one answer for each.
    fn run(&self, orders: &[Vec<String>]) -> Result<Vec<Ran>>;
}

/// One call's share of the search.
pub(crate) struct Search<'a> {
    suite: &'a Suite,
    runner: &'a dyn Runner,
    memory: Memory,
    tried: Tried<'a>,
    past: HashSet<Vec<Number>>,
    latest: Option<Vec<Number>>,
    /// What ran in this call.
    seen: Vec<Vec<(Number, bool)>>,
    /// The tests that fail alone and have passed in no order yet.
    failing: BTreeSet<Number>,
    /// The tests that fail at random.
    erratic: BTreeSet<Number>,
    /// How many orders the framework didn't run as asked.
    deviations: usize,
}

impl<'a> Search<'a> {
    pub fn new(suite: &'a Suite, runner: &'a dyn Runner, mut memory: Memory) -> Self {
        memory.meet(suite);
        let [ran, refused] = memory.past_orders(suite);
        let mut tried = Tried::new(suite);
        ran.iter()
            .for_each(|order| tried.add(order.iter().copied()));
        let of_today =
            |order: &Vec<Option<Number>>| order.iter().flatten().copied().collect::<Vec<_>>();
        let past = ran.iter().chain(&refused).map(of_today).collect();
        let (seen, failing, erratic) = Default::default();
        Self {
            suite,
            runner,
            memory,
            tried,
            past,
            latest: None,
            seen,
            failing,
            erratic,
            deviations: 0,
        }
    }

    /// Tries each finding again, and gives those that no longer hold.
    pub fn recheck(&mut self) -> Result<Vec<Finding>> {
        let mut fixed = Vec::new();
        for finding in std::mem::take(&mut self.memory.findings) {
            let culprits: Option<Vec<Number>> = finding
                .culprits
                .iter()
                .map(|id| self.suite.number(id))
                .collect();
            let passes_alone = finding.kind == Kind::Victim;
            let holds = match self.suite.number(&finding.test).zip(culprits) {
                Some((test, culprits)) => {
                    self.patient(test).passes_after(&[&[], &culprits])?
                        == [Some(passes_alone), Some(!passes_alone)]
                }
                None => false,
            };
            if holds {
                &mut self.memory.findings
            } else {
                &mut fixed
            }
            .push(finding);
        }
        Ok(fixed)
    }

    /// Learns from the build tool's own way of running the tests, which is no round.
    pub fn observe(&mut self, ran: &Ran) -> Result<()> {
        self.seen.push(self.numbered(ran));
        self.diagnose_latest()
    }

    /// Runs one new order and diagnoses its failures. Gives the order that ran, or `None` if none is left to try.
    pub fn round(&mut self, strategy: Strategy, seed: u64) -> Result<Option<Vec<String>>> {
        let Some(asked) = self.next_order(strategy, seed) else {
            return Ok(None);
        };
        let ran = self.runner.run(&[self.suite.ids(&asked)])?;
        let outcomes = self.numbered(&ran.concat());
        let order: Vec<Number> = outcomes.iter().map(|&(test, _)| test).collect();
        self.deviations += usize::from(!self.ran_as_asked(&asked, &order));
        self.tried.add(order.iter().copied().map(Some));
        self.memory.add_order(self.suite, &asked, &order);
        self.past.extend([asked.clone(), order.clone()]);
        self.latest = Some(asked);
        self.seen.push(outcomes);
        self.diagnose_latest()?;
        Ok(Some(self.suite.ids(&order)))
    }

    fn next_order(&self, strategy: Strategy, seed: u64) -> Option<Vec<Number>> {
        let rounds = self.memory.rounds();
        let rng = fastrand::Rng::with_seed(fastrand::Rng::with_seed(seed).u64(..) ^ rounds as u64);
        let waiting = self.memory.waiting(self.suite);
        let mut planner = Planner {
            suite: self.suite,
            tried: &self.tried,
            past: &self.past,
            waiting,
            rng,
        };
        if strategy == Strategy::Random {
            return planner.random();
        }
        let to_reverse = self
            .latest
            .as_ref()
            .filter(|_| rounds % REVERSAL_PERIOD == 1);
        to_reverse
            .and_then(|order| planner.reversed(order))
            .or_else(|| planner.best())
    }

    /// A test may skip itself, and the processes may take any turn.
    fn ran_as_asked(&self, asked: &[Number], ran: &[Number]) -> bool {
        let present: HashSet<&Number> = ran.iter().collect();
        let by_process = |order: &[Number]| {
            let mut order: Vec<Number> = order
                .iter()
                .filter(|test| present.contains(test))
                .copied()
                .collect();
            order.sort_by_key(|&test| self.suite.process(test));
            order
        };
        by_process(asked) == by_process(ran)
    }

    fn numbered(&self, ran: &Ran) -> Vec<(Number, bool)> {
        ran.iter()
            .filter_map(|(id, passed)| Some((self.suite.number(id)?, *passed)))
            .collect()
    }

    fn patient(&self, test: Number) -> Patient<'a> {
        Patient {
            suite: self.suite,
            runner: self.runner,
            test,
        }
    }

    fn diagnose_latest(&mut self) -> Result<()> {
        for (test, passed) in self.seen.last().cloned().unwrap_or_default() {
            let id = &self.suite.test(test).id;
            let is_explained = self.erratic.contains(&test)
                || self
                    .memory
                    .findings
                    .iter()
                    .any(|finding| finding.test == *id);
            // News is a failure, or a pass of a test that has only failed.
            if !is_explained && passed == self.failing.contains(&test) {
                self.diagnose(test)?;
            }
        }
        Ok(())
    }

    fn diagnose(&mut self, test: Number) -> Result<()> {
        let patient = self.patient(test);
        let alone = if self.failing.remove(&test) {
            vec![Some(false)]
        } else {
            patient.passes_after(&[&[]])?
        };
        // A test that skips itself when alone doesn't fail alone.
        let passes_alone = alone != [Some(false)];
        let Some(before) = self.order_before(test, !passes_alone) else {
            self.failing.insert(test);
            return Ok(());
        };
        match patient.culprits(&before, passes_alone, &self.suspects(test, &before))? {
            Some(culprits) => self.memory.findings.push(Finding {
                test: self.suite.test(test).id.clone(),
                kind: if passes_alone {
                    Kind::Victim
                } else {
                    Kind::Brittle
                },
                culprits: self.suite.ids(&culprits),
                round: self.memory.rounds(),
            }),
            None => drop(self.erratic.insert(test)),
        }
        Ok(())
    }

    /// What ran before `test` in its process, the last time that it had this outcome.
    fn order_before(&self, test: Number, passed: bool) -> Option<Vec<Number>> {
        let before = self
            .seen
            .iter()
            .rev()
            .find_map(|ran| Some(&ran[..ran.iter().position(|&it| it == (test, passed))?]))?;
        let earlier = before.iter().map(|&(earlier, _)| earlier);
        Some(
            earlier
                .filter(|&earlier| self.suite.process(earlier) == self.suite.process(test))
                .collect(),
        )
    }

    /// Those of `before` that are the latest finding's culprits, or last wrote a static that `test` uses.
    fn suspects(&self, test: Number, before: &[Number]) -> Vec<Number> {
        let known = self
            .memory
            .findings
            .last()
            .into_iter()
            .flat_map(|finding| &finding.culprits);
        let known = known
            .filter_map(|id| self.suite.number(id))
            .filter(|culprit| before.contains(culprit));
        let last_writers: BTreeMap<usize, Number> = (self.suite.test(test).touches.iter())
            .filter_map(|touch| {
                before
                    .iter()
                    .rposition(|it| self.suite.statics[touch.variable].writers.contains_key(it))
            })
            .map(|place| (place, before[place]))
            .collect();
        let mut distinct = HashSet::new();
        known
            .chain(last_writers.into_values().rev())
            .filter(|&suspect| distinct.insert(suspect))
            .take(SUSPECTS)
            .collect()
    }

    pub fn memory(&self) -> &Memory {
        &self.memory
    }

    pub fn pairs(&self) -> Pairs {
        self.tried.pairs()
    }

    /// The new tests that have yet to run first or last.
    pub fn waiting(&self) -> Vec<String> {
        let [first, last] = self.memory.waiting(self.suite);
        self.suite.ids(&Vec::from_iter(&first | &last))
    }

    pub fn failing(&self) -> Vec<String> {
        self.suite
            .ids(&Vec::from_iter(self.failing.iter().copied()))
    }

    pub fn erratic(&self) -> Vec<String> {
        self.suite
            .ids(&Vec::from_iter(self.erratic.iter().copied()))
    }

    pub fn deviations(&self) -> usize {
        self.deviations
    }
}
