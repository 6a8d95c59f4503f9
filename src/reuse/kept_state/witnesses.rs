//! Tells which tests may have run a Java declaration or statement.
//!
//! Probes tell that of production methods. Test code has none, so it is followed by name from each
//! test method.

use std::collections::{HashMap, HashSet};

use roaring::RoaringBitmap;

use super::test_reach::tests_that_reach;
use super::visibility::Visibility;
use crate::coverage::{Hits, SlotOwner};
use crate::reuse::code::{Code, DeclarationId};
use crate::reuse::results::{Results, keys_of};

/// Positions among the earlier results.
pub(in crate::reuse) type Tests = RoaringBitmap;

pub(in crate::reuse) struct Witnesses<'c, 't> {
    code: &'c Code<'t>,
    /// By position.
    pub ids: Vec<&'t str>,
    hits: Vec<&'t Hits>,
    /// By the key of each probed function.
    by_function: HashMap<&'t str, Tests>,
    /// The keys of those that ran in an initialiser.
    outside_tests: HashSet<&'t str>,
    /// The earlier first slot of each function that is unchanged, by key.
    first_slots: HashMap<&'t str, u32>,
    in_test_code: HashMap<DeclarationId, Tests>,
}

impl<'c, 't> Witnesses<'c, 't> {
    pub(super) fn new(
        earlier: &'t Results,
        present: &[SlotOwner],
        code: &'c Code<'t>,
        visibility: &Visibility<'_, '_>,
    ) -> Self {
        let ids: Vec<&str> = earlier.tests.keys().map(String::as_str).collect();
        let hits: Vec<&Hits> = earlier.tests.values().map(|it| &it.hits).collect();
        let mut by_function: HashMap<&str, Tests> = HashMap::new();
        for (test, hits) in (0..).zip(&hits) {
            for key in keys_of(&earlier.owners, hits) {
                by_function.entry(key).or_default().insert(test);
            }
        }

        let digests: HashMap<&str, &str> =
            present.iter().map(|it| (&*it.key, &*it.digest)).collect();
        let owners = earlier.owners.iter();
        let unchanged = owners.filter(|it| digests.get(&*it.key) == Some(&&*it.digest));
        Self {
            code,
            in_test_code: tests_that_reach(&ids, code, visibility),
            ids,
            hits,
            by_function,
            outside_tests: keys_of(&earlier.owners, &earlier.outside_tests).collect(),
            first_slots: unchanged.map(|it| (&*it.key, it.first)).collect(),
        }
    }

    pub fn those(&self, holds: impl Fn(&str) -> bool) -> Tests {
        let numbered = (0..).zip(&self.ids);
        numbered.filter(|it| holds(it.1)).map(|it| it.0).collect()
    }

    pub fn of(&self, id: DeclarationId) -> Tests {
        if self.code.files[id.file].is_test {
            return self.in_test_code.get(&id).cloned().unwrap_or_default();
        }
        let mut tests = Tests::new();
        if self.code.is_recorded(id) {
            for key in self.code.functions_of(id) {
                tests.extend(self.by_function.get(key).into_iter().flatten());
            }
        } else {
            tests.insert_range(0..self.ids.len() as u32);
        }
        tests
    }

    pub fn has_run_outside_tests(&self, id: DeclarationId) -> bool {
        let mut keys = self.code.functions_of(id);
        keys.any(|key| self.outside_tests.contains(key))
    }

    /// Whether one of `tests`, which have all run `method`, may have run its token `at`.
    pub fn have_run(&self, tests: &Tests, method: DeclarationId, at: usize) -> bool {
        let statement = self.code.files[method.file].statement_at(at);
        let earlier_slots = statement.and_then(|(key, statement)| {
            let first = self.first_slots.get(key)?;
            Some(Hits::from_iter(statement.slots.iter().map(|it| first + it)))
        });
        let has_run = |test: u32| {
            let hits = self.hits[test as usize];
            earlier_slots
                .as_ref()
                .is_none_or(|it| !it.is_disjoint(hits))
        };
        tests.iter().any(has_run)
    }
}
