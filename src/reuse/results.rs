//! What a run leaves in the store for later ones to reuse.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::coverage::{Hits, Scope, SlotOwner};
use crate::project::Library;

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Results {
    pub inputs: Inputs,
    pub libraries: Vec<Library>,
    /// They give the hits their meaning.
    pub owners: Vec<SlotOwner>,
    /// By id.
    pub tests: BTreeMap<String, TestResult>,
    pub outside_tests: Hits,
}

/// All that the tests were given, as far as it is known before a build.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Inputs {
    /// A digest of each tool, setting and variable, by a name that can be shown.
    pub setup: BTreeMap<String, String>,
    /// A digest of each file that may bear on a test, by its path from the project.
    pub files: BTreeMap<String, String>,
    /// Of those that are in the project's language.
    pub texts: BTreeMap<String, String>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct TestResult {
    pub scope: Scope,
    pub invocations: Vec<StoredInvocation>,
    /// Of its passes.
    pub hits: Hits,
    /// What it ran before it was skipped. That is no coverage, but it decided the outcome.
    pub skipped_hits: Hits,
    /// The static initialisers that it was the first to need.
    pub initialised: Hits,
    /// How often it ran.
    pub rounds: u32,
    pub has_failed: bool,
    /// Its rounds hit different slots.
    pub is_unstable: bool,
}

#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct StoredInvocation {
    pub name: String,
    /// `None` if it was skipped.
    pub seconds: Option<f64>,
}

impl TestResult {
    pub fn ran_any_of(&self, slots: &Hits) -> bool {
        !self.hits.is_disjoint(slots) || !self.skipped_hits.is_disjoint(slots)
    }
}

impl Results {
    /// The function that has this slot.
    pub fn owner_of(&self, slot: u32) -> &str {
        let begun = self.owners.partition_point(|owner| owner.first <= slot);
        let owner = begun.checked_sub(1).map(|index| &self.owners[index]);
        owner.map_or("", |owner| &owner.key)
    }

    /// What ran outside any test, and not while a test or a fixture did either.
    pub fn initialised_by_no_test(&self) -> Hits {
        let tests = self.tests.values();
        tests.fold(self.outside_tests.clone(), |rest, test| {
            rest - &test.initialised
        })
    }
}

pub(super) fn slots_of<'o>(owners: impl IntoIterator<Item = &'o SlotOwner>) -> Hits {
    let mut slots = Hits::new();
    for owner in owners {
        slots.insert_range(owner.first..owner.first + owner.count);
    }
    slots
}

/// The keys of the functions that have any of these slots.
pub(super) fn keys_of<'o>(owners: &'o [SlotOwner], hits: &Hits) -> impl Iterator<Item = &'o str> {
    let is_hit = |it: &&SlotOwner| hits.range_cardinality(it.first..it.first + it.count) > 0;
    owners.iter().filter(is_hit).map(|owner| owner.key.as_str())
}
