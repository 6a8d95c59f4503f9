//! What the search carries from one commit to the next.

use std::collections::{BTreeSet, HashMap};

use serde::{Deserialize, Serialize};

use super::suite::{Number, Suite};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Memory {
    /// Every test that there has been.
    tests: Vec<KnownTest>,
    /// As they ran, by index into `tests`.
    orders: Vec<Vec<u32>>,
    /// Orders that were asked for, and that the framework ran in another way.
    refused: Vec<Vec<u32>>,
    pub findings: Vec<Finding>,
    /// Of the sources on which the findings were last confirmed.
    pub digest: String,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct KnownTest {
    id: String,
    fingerprint: u64,
    /// Whether it has yet to run first, and last.
    waiting: [bool; 2],
}

/// A test that depends on the order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Finding {
    pub test: String,
    pub kind: Kind,
    /// The tests that change its outcome when they run before it, in this order.
    pub culprits: Vec<String>,
    /// How many orders had run when it was found.
    pub round: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Kind {
    /// It passes alone, and fails after its culprits.
    Victim,
    /// It fails alone, and passes after its culprits.
    Brittle,
}

impl Finding {
    pub fn sentence(&self) -> String {
        let culprits = self.culprits.join(" and ");
        match self.kind {
            Kind::Victim => format!(
                "It depends on the order of tests: it passes alone, but fails after {culprits}."
            ),
            Kind::Brittle => format!(
                "It depends on the order of tests: it fails alone, but passes after {culprits}."
            ),
        }
    }

    /// The shortest order in which it fails.
    pub fn failing_order(&self) -> Vec<String> {
        let before = if self.kind == Kind::Victim {
            self.culprits.as_slice()
        } else {
            &[]
        };
        before.iter().chain([&self.test]).cloned().collect()
    }
}

impl Memory {
    /// Takes in today's tests. Removed ones stay, as they may be back with another branch.
    pub(super) fn meet(&mut self, suite: &Suite) {
        self.follow_renames(suite);
        let is_first_meeting = self.tests.is_empty();
        let mut is_known = vec![false; suite.len()];
        for known in &mut self.tests {
            if let Some(test) = suite.number(&known.id) {
                (is_known[test as usize], known.fingerprint) = (true, suite.test(test).fingerprint);
            }
        }
        for (test, _) in suite
            .tests
            .iter()
            .zip(is_known)
            .filter(|(_, is_known)| !is_known)
        {
            self.tests.push(KnownTest {
                id: test.id.clone(),
                fingerprint: test.fingerprint,
                waiting: [!is_first_meeting; 2],
            });
        }
    }

    /// One test gone and one come that cover the same statements, as no other such does, are the same test.
    fn follow_renames(&mut self, suite: &Suite) {
        let known: BTreeSet<&str> = self.tests.iter().map(|test| test.id.as_str()).collect();
        let mut changes: HashMap<u64, (Vec<usize>, Vec<&str>)> = HashMap::new();
        for (index, gone) in self
            .tests
            .iter()
            .enumerate()
            .filter(|(_, test)| suite.number(&test.id).is_none())
        {
            changes.entry(gone.fingerprint).or_default().0.push(index);
        }
        for come in suite
            .tests
            .iter()
            .filter(|test| test.fingerprint != 0 && !known.contains(test.id.as_str()))
        {
            changes
                .entry(come.fingerprint)
                .or_default()
                .1
                .push(&come.id);
        }
        for (gone, come) in changes.values() {
            let (&[gone], &[new]) = (gone.as_slice(), come.as_slice()) else {
                continue;
            };
            let old = std::mem::replace(&mut self.tests[gone].id, new.to_owned());
            let named = self
                .findings
                .iter_mut()
                .flat_map(|finding| finding.culprits.iter_mut().chain([&mut finding.test]));
            named
                .filter(|id| **id == old)
                .for_each(|id| *id = new.to_owned());
        }
    }

    pub fn rounds(&self) -> usize {
        self.orders.len()
    }

    /// The orders that ran, and those that were refused, in today's numbers; `None` for a test that is gone.
    pub(super) fn past_orders(&self, suite: &Suite) -> [Vec<Vec<Option<Number>>>; 2] {
        let today: Vec<Option<Number>> = self
            .tests
            .iter()
            .map(|test| suite.number(&test.id))
            .collect();
        let renumbered = |order: &Vec<u32>| {
            order
                .iter()
                .map(|&test| *today.get(test as usize)?)
                .collect()
        };
        [&self.orders, &self.refused].map(|orders| orders.iter().map(renumbered).collect())
    }

    pub(super) fn waiting(&self, suite: &Suite) -> [BTreeSet<Number>; 2] {
        [0, 1].map(|end| {
            self.tests
                .iter()
                .filter(|test| test.waiting[end])
                .filter_map(|test| suite.number(&test.id))
                .collect()
        })
    }

    pub(super) fn add_order(&mut self, suite: &Suite, asked: &[Number], ran: &[Number]) {
        let mut stored = vec![0; suite.len()];
        for (index, known) in (0..).zip(&self.tests) {
            suite
                .number(&known.id)
                .into_iter()
                .for_each(|test| stored[test as usize] = index);
        }
        for process in suite.stretches(asked, 0) {
            for (end, test) in [process[0], process[process.len() - 1]]
                .into_iter()
                .enumerate()
            {
                self.tests[stored[test as usize] as usize].waiting[end] = false;
            }
        }
        let renumbered =
            |order: &[Number]| order.iter().map(|&test| stored[test as usize]).collect();
        self.orders.push(renumbered(ran));
        self.refused
            .extend((asked != ran).then(|| renumbered(asked)));
    }
}
