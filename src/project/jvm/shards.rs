//! Decides which shard runs which tests.
//!
//! A shard takes an outermost class whole. Classes that a suite or a TestNG dependency links go
//! together: to the shard that their times call for, or else to that of the first of them by name.

use std::collections::{BTreeMap, BTreeSet};

use super::ids::with_module;
use super::listing::TestGroup;
use crate::project::runs::{shard_of, shard_unit};
use crate::project::shard_times::ShardTimes;

impl TestGroup {
    /// The units of its tests.
    pub fn units(&self) -> impl Iterator<Item = String> {
        self.ids().map(|id| unit_of(id))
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
    times: Option<&ShardTimes>,
) -> BTreeSet<String> {
    let sets = linked_sets(groups);
    let by_time = match times {
        Some(times) => times.shards_of(&sets),
        None => vec![None; sets.len()],
    };
    let mut own = BTreeSet::new();
    for (units, by_time) in sets.into_iter().zip(by_time) {
        let by_name = units.first().map(|first| shard_of(first, count));
        if by_time.or(by_name) == Some(index) {
            own.extend(units);
        }
    }
    own
}

/// In the order of their first units.
fn linked_sets<'a>(groups: impl Iterator<Item = &'a TestGroup>) -> Vec<BTreeSet<String>> {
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

    let mut sets = Vec::new();
    while let Some(first) = neighbours.keys().next().cloned() {
        let mut set = BTreeSet::new();
        let mut waiting = vec![first];
        while let Some(unit) = waiting.pop() {
            waiting.extend(neighbours.remove(&unit).unwrap_or_default());
            set.insert(unit);
        }
        sets.push(set);
    }
    sets
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::project::jvm::listing::ListedTest;

    fn group(starting_class: &str, ids: &[&str]) -> TestGroup {
        TestGroup {
            starting_class: starting_class.into(),
            tests: ids.iter().map(|id| ListedTest::new(id)).collect(),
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
        let even = Vec::from_iter(units_of_shard(groups.iter(), 0, 2, None));
        let odd = Vec::from_iter(units_of_shard(groups.iter(), 1, 2, None));
        assert_eq!(even, ["F"]);
        assert_eq!(odd, ["A", "B", "C", "D", "Suite"]);
    }

    #[test]
    fn linked_classes_weigh_together_and_a_new_class_goes_by_its_name() {
        let groups = [
            group("Suite", &["A#one", "B#one"]),
            group("C", &["C#one"]),
            group("D", &["D#one"]),
            group("F", &["F#one"]),
        ];
        let seconds = [("A", 3), ("B", 3), ("C", 4), ("D", 1)];
        let times = seconds.map(|(unit, seconds)| (unit.into(), Duration::from_secs(seconds)));
        let times = ShardTimes::new(times.into(), 2);
        let units = |index| Vec::from_iter(units_of_shard(groups.iter(), index, 2, Some(&times)));
        assert_eq!(units(0), ["A", "B", "F", "Suite"]);
        assert_eq!(units(1), ["C", "D"]);
    }
}
