//! Decides which shard runs which tests.
//!
//! A shard takes an outermost class whole. Classes that a suite or a TestNG dependency links go
//! together, to the shard of the first of them by name.

use std::collections::{BTreeMap, BTreeSet};

use super::ids::with_module;
use crate::project::runs::{shard_of, shard_unit};

/// Tests that their framework needs in one JVM.
#[derive(Debug, Default)]
pub(super) struct TestGroup {
    /// The class that other shards must leave out for these tests not to run; may be empty.
    pub starting_class: String,
    /// Without the module.
    pub ids: Vec<String>,
}

impl TestGroup {
    /// The units of its tests.
    pub fn units(&self) -> impl Iterator<Item = String> {
        self.ids.iter().map(|id| unit_of(id))
    }

    fn linked_units(&self) -> BTreeSet<String> {
        let mut units: BTreeSet<String> = self.units().collect();
        if !self.starting_class.is_empty() {
            units.insert(unit_of(&format!("{}#", self.starting_class)));
        }
        units
    }
}

/// The unit of a test whose id lacks the module.
pub(super) fn unit_of(id: &str) -> String {
    shard_unit(&with_module("", id)).to_owned()
}

/// The units that the shard `index` of `count` runs. `groups` are those of all modules.
pub(super) fn units_of_shard<'a>(
    groups: impl Iterator<Item = &'a TestGroup>,
    index: u32,
    count: u32,
) -> BTreeSet<String> {
    let mut neighbours: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for group in groups {
        let units = group.linked_units();
        let Some(first) = units.first() else { continue };
        for unit in &units {
            let of_unit = neighbours.entry(unit.clone()).or_default();
            of_unit.insert(first.clone());
            let of_first = neighbours.entry(first.clone()).or_default();
            of_first.insert(unit.clone());
        }
    }

    let mut own = BTreeSet::new();
    while let Some(first) = neighbours.keys().next().cloned() {
        let is_own = shard_of(&first, count) == index;
        let mut waiting = vec![first];
        while let Some(unit) = waiting.pop() {
            waiting.extend(neighbours.remove(&unit).unwrap_or_default());
            if is_own {
                own.insert(unit);
            }
        }
    }
    own
}

#[cfg(test)]
mod tests {
    use super::*;

    fn group(starting_class: &str, ids: &[&str]) -> TestGroup {
        TestGroup {
            starting_class: starting_class.into(),
            ids: ids.iter().map(|id| id.to_string()).collect(),
        }
    }

    #[test]
    fn linked_classes_go_to_the_shard_of_the_first() {
        // The hash codes of A, C and E are odd.
        let groups = [
            group("Suite", &["D#one", "B#one"]),
            group("", &["D$Inner#two", "A#one"]),
            group("C", &["C#one"]),
            group("F", &["F#one"]),
        ];
        let even = Vec::from_iter(units_of_shard(groups.iter(), 0, 2));
        let odd = Vec::from_iter(units_of_shard(groups.iter(), 1, 2));
        assert_eq!(even, ["F"]);
        assert_eq!(odd, ["A", "B", "C", "D", "Suite"]);
    }
}
