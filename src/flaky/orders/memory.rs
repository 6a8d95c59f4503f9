//! What the search carries from one commit to the next.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use super::dependence::OrderDependence;
use super::scope::{Confirmation, SearchScope};
use super::suite::{Fingerprint, Suite, TestIndex};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SearchMemory {
    /// Every test that there has been.
    tests: Vec<KnownTest>,
    /// As they ran.
    orders: Vec<Vec<KnownIndex>>,
    /// Orders that were asked for, and that the framework ran in another way.
    refused: Vec<Vec<KnownIndex>>,
    pub findings: Vec<OrderDependence>,
    /// By the test of each finding.
    pub confirmations: BTreeMap<String, Confirmation>,
}

/// A position in [`SearchMemory::tests`]. Unlike a [`TestIndex`], it outlasts changes to the suite.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(transparent)]
struct KnownIndex(u32);

#[derive(Clone, Debug, Serialize, Deserialize)]
struct KnownTest {
    id: String,
    fingerprint: Fingerprint,
    waiting: WaitsFor,
}

/// Whether a test has yet to run first in its process, and last. It is stored as a pair.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(from = "[bool; 2]", into = "[bool; 2]")]
struct WaitsFor {
    first: bool,
    last: bool,
}

impl From<[bool; 2]> for WaitsFor {
    fn from([first, last]: [bool; 2]) -> Self {
        Self { first, last }
    }
}

impl From<WaitsFor> for [bool; 2] {
    fn from(waits: WaitsFor) -> Self {
        [waits.first, waits.last]
    }
}

/// The new tests that have yet to run first, and those that have yet to run last.
#[derive(Default)]
pub(super) struct Waiting {
    pub for_first: BTreeSet<TestIndex>,
    pub for_last: BTreeSet<TestIndex>,
}

/// An order of the past, in today's tests. `None` stands for a test that is gone.
pub(super) type PastOrder = Vec<Option<TestIndex>>;

/// The tests with one fingerprint that have left the suite, and that have joined it.
#[derive(Default)]
struct Turnover<'a> {
    gone: Vec<usize>,
    come: Vec<&'a str>,
}

impl SearchMemory {
    pub fn rounds(&self) -> usize {
        self.orders.len()
    }

    /// Takes in today's tests. Removed ones stay, as they may be back with another branch.
    pub(super) fn update_tests(&mut self, suite: &Suite, scope: &SearchScope) {
        self.follow_renames(suite, scope);
        let known_packages: BTreeSet<String> = self
            .tests
            .iter()
            .map(|known| suite.package_of(&known.id).to_owned())
            .collect();

        let mut unknown: BTreeSet<TestIndex> = suite.indices().collect();
        for known in &mut self.tests {
            if let Some(index) = suite.index_of(&known.id) {
                known.fingerprint = suite.test(index).fingerprint;
                unknown.remove(&index);
            }
        }
        for index in unknown {
            let test = suite.test(index);
            // In a package's first search no test is newer than another, so none waits.
            let waits = known_packages.contains(suite.package_of(&test.id));
            self.tests.push(KnownTest {
                id: test.id.clone(),
                fingerprint: test.fingerprint,
                waiting: WaitsFor {
                    first: waits,
                    last: waits,
                },
            });
        }
    }

    /// If just one test has gone and just one has come that cover the same statements, it was
    /// renamed. A test that still has its source is only left out of this call.
    fn follow_renames(&mut self, suite: &Suite, scope: &SearchScope) {
        let mut turnover: HashMap<Fingerprint, Turnover> = HashMap::new();
        for (position, known) in self.tests.iter().enumerate() {
            if suite.index_of(&known.id).is_none() && (scope.has_source)(&known.id) != Some(true) {
                turnover
                    .entry(known.fingerprint)
                    .or_default()
                    .gone
                    .push(position);
            }
        }
        let known_ids: BTreeSet<&str> = self.tests.iter().map(|test| test.id.as_str()).collect();
        for test in &suite.tests {
            if test.fingerprint != Fingerprint::NOTHING && !known_ids.contains(test.id.as_str()) {
                turnover
                    .entry(test.fingerprint)
                    .or_default()
                    .come
                    .push(&test.id);
            }
        }

        for Turnover { gone, come } in turnover.values() {
            if let [position] = gone[..]
                && let [new_id] = come[..]
            {
                let known = &mut self.tests[position];
                for finding in &mut self.findings {
                    finding.rename(&known.id, new_id);
                }
                known.id = new_id.to_owned();
            }
        }
    }

    pub(super) fn orders_that_ran(&self, suite: &Suite) -> Vec<PastOrder> {
        self.in_todays_tests(&self.orders, suite)
    }

    pub(super) fn refused_orders(&self, suite: &Suite) -> Vec<PastOrder> {
        self.in_todays_tests(&self.refused, suite)
    }

    fn in_todays_tests(&self, orders: &[Vec<KnownIndex>], suite: &Suite) -> Vec<PastOrder> {
        let today: PastOrder = self
            .tests
            .iter()
            .map(|test| suite.index_of(&test.id))
            .collect();
        let mut translated = Vec::new();
        for order in orders {
            let tests = order
                .iter()
                .map(|known| today.get(known.0 as usize).copied().flatten());
            translated.push(tests.collect());
        }
        translated
    }

    pub(super) fn waiting(&self, suite: &Suite) -> Waiting {
        let mut waiting = Waiting::default();
        for known in &self.tests {
            let Some(test) = suite.index_of(&known.id) else {
                continue;
            };
            if !suite.declared_order_of(test).is_empty() {
                continue;
            }
            if known.waiting.first {
                waiting.for_first.insert(test);
            }
            if known.waiting.last {
                waiting.for_last.insert(test);
            }
        }
        waiting
    }

    /// All of the suite's tests must be known, by [`Self::update_tests`].
    pub(super) fn add_order(&mut self, suite: &Suite, asked: &[TestIndex], ran: &[TestIndex]) {
        let mut known_as = HashMap::new();
        for (position, known) in (0..).zip(&self.tests) {
            if let Some(test) = suite.index_of(&known.id) {
                known_as.insert(test, KnownIndex(position));
            }
        }

        for process in suite.processes(asked) {
            let first = known_as[&process[0]];
            let last = known_as[&process[process.len() - 1]];
            self.tests[first.0 as usize].waiting.first = false;
            self.tests[last.0 as usize].waiting.last = false;
        }

        self.orders
            .push(ran.iter().map(|test| known_as[test]).collect());
        if asked != ran {
            self.refused
                .push(asked.iter().map(|test| known_as[test]).collect());
        }
    }
}
