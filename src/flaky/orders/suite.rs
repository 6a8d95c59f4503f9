//! The tests of today's code: which must stand together, and which share state.

use std::collections::{BTreeMap, HashMap};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use super::statics::{Access, DeclarationId, accesses, own_text};
use crate::coverage::{Hits, MeasuredFile};
use crate::language::Language;

/// A position in [`Suite::tests`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct TestIndex(pub u32);

impl TestIndex {
    pub fn position(self) -> usize {
        self.0 as usize
    }
}

/// A position in [`Suite::statics`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct StaticId(pub usize);

/// Tests that no order splits: a process, or a Java class.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct GroupId(usize);

/// Stands for the statements that a test covers. It tells a renamed test from a new one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(transparent)]
pub(super) struct Fingerprint(u64);

impl Fingerprint {
    /// Of a test that covers no statement.
    pub const NOTHING: Self = Self(0);

    fn of(hits: &Hits, hash_by_slot: &HashMap<u32, u64>) -> Self {
        let mut sum: u64 = 0;
        for slot in hits {
            if let Some(&hash) = hash_by_slot.get(&slot) {
                sum = sum.wrapping_add(hash);
            }
        }
        Self(sum)
    }
}

pub(crate) struct Suite {
    /// Sorted by id.
    pub(super) tests: Vec<SuiteTest>,
    pub(super) statics: Vec<SharedStatic>,
    language: Language,
    /// The methods of each class that declares their order, in that order.
    declared_orders: BTreeMap<GroupId, Vec<TestIndex>>,
}

pub(super) struct SuiteTest {
    pub id: String,
    /// Its process, and then in Java its classes from the outermost in.
    pub groups: Vec<GroupId>,
    pub touches: Vec<Touch>,
    pub fingerprint: Fingerprint,
}

impl SuiteTest {
    pub fn process(&self) -> GroupId {
        self.groups[0]
    }

    pub fn innermost_group(&self) -> GroupId {
        self.groups[self.groups.len() - 1]
    }
}

/// A test's use of a static.
#[derive(Clone, Copy)]
pub(super) struct Touch {
    pub variable: StaticId,
    pub writes: bool,
}

/// One static in one process, which several tests use and some test writes.
#[derive(Default)]
pub(super) struct SharedStatic {
    /// Each with how many writers use the static in just the same statements. Cleaners are many and
    /// alike, and a polluter is rare.
    pub writers: BTreeMap<TestIndex, usize>,
    pub readers: Vec<TestIndex>,
}

/// The users of one static, each with the positions of the accesses that it makes.
type Users = BTreeMap<TestIndex, Vec<usize>>;

impl Suite {
    /// `hits` are by test id.
    pub fn new(language: Language, files: &[MeasuredFile], hits: &BTreeMap<String, Hits>) -> Self {
        let hash_by_slot = statement_hashes(files);
        let mut group_ids: HashMap<&str, GroupId> = HashMap::new();
        let mut tests = Vec::new();
        for (id, hits) in hits {
            let mut groups = Vec::new();
            for name in group_names(id, language) {
                let next = GroupId(group_ids.len());
                groups.push(*group_ids.entry(name).or_insert(next));
            }
            tests.push(SuiteTest {
                id: id.clone(),
                groups,
                touches: Vec::new(),
                fingerprint: Fingerprint::of(hits, &hash_by_slot),
            });
        }

        let mut suite = Self {
            tests,
            statics: Vec::new(),
            language,
            declared_orders: BTreeMap::new(),
        };
        suite.find_shared_statics(&accesses(files, language), hits);
        suite
    }

    /// Takes the tests whose classes declare an order, as the build tool ran them. No order that
    /// is planned departs from that, since the build never would.
    pub fn declare_orders<'i>(&mut self, ids: impl IntoIterator<Item = &'i str>) {
        for id in ids {
            if let Some(test) = self.index_of(id) {
                let class = self.test(test).innermost_group();
                self.declared_orders.entry(class).or_default().push(test);
            }
        }
    }

    /// The classes that declare an order, each with its module.
    pub fn ordered_classes(&self) -> Vec<String> {
        let mut classes = Vec::new();
        for tests in self.declared_orders.values() {
            let id = &self.test(tests[0]).id;
            classes.extend(id.split('#').next().map(String::from));
        }
        classes
    }

    /// All methods of the test's class; empty unless that declares an order.
    pub(super) fn declared_order_of(&self, test: TestIndex) -> &[TestIndex] {
        let class = self.test(test).innermost_group();
        self.declared_orders.get(&class).map_or(&[], Vec::as_slice)
    }

    /// Puts the methods of each class that declares an order back into it.
    pub(super) fn keeping_declared_orders(&self, mut order: Vec<TestIndex>) -> Vec<TestIndex> {
        let class_of = |test: TestIndex| self.test(test).innermost_group();
        for methods in order.chunk_by_mut(|&one, &next| class_of(one) == class_of(next)) {
            let declared = self.declared_order_of(methods[0]);
            methods.sort_by_cached_key(|method| declared.iter().position(|test| test == method));
        }
        order
    }

    /// The beginning of a test's id that names its Cargo package or Java module.
    pub(super) fn package_of<'i>(&self, id: &'i str) -> &'i str {
        match self.language {
            Language::Rust => id.find("::").map_or(id, |end| &id[..end + "::".len()]),
            Language::Java => group_names(id, self.language)[0],
        }
    }

    /// Whether any of the suite's tests is of the same package as `id`.
    pub(super) fn has_package_of(&self, id: &str) -> bool {
        let package = self.package_of(id);
        self.tests.iter().any(|test| test.id.starts_with(package))
    }

    fn find_shared_statics(&mut self, accesses: &[Access], hits: &BTreeMap<String, Hits>) {
        // Each process has a copy of its own of each static.
        let mut by_copy: BTreeMap<(GroupId, DeclarationId), Users> = BTreeMap::new();
        for (test, hits) in self.indices().zip(hits.values()) {
            for (position, access) in accesses.iter().enumerate() {
                if access.slots.are_hit(hits) {
                    let copy = (self.process(test), access.declaration);
                    let users = by_copy.entry(copy).or_default();
                    users.entry(test).or_default().push(position);
                }
            }
        }

        for users in by_copy.values() {
            let is_written = users.values().any(|made| any_writes(made, accesses));
            if is_written && users.len() > 1 {
                self.add_static(users, accesses);
            }
        }
    }

    fn add_static(&mut self, users: &Users, accesses: &[Access]) {
        let mut alike: HashMap<&[usize], usize> = HashMap::new();
        for made in users.values() {
            *alike.entry(made).or_default() += 1;
        }

        let variable = StaticId(self.statics.len());
        let mut shared = SharedStatic::default();
        for (&test, made) in users {
            let writes = any_writes(made, accesses);
            if writes {
                shared.writers.insert(test, alike[made.as_slice()]);
            } else {
                shared.readers.push(test);
            }
            self.tests[test.position()]
                .touches
                .push(Touch { variable, writes });
        }
        self.statics.push(shared);
    }

    pub fn len(&self) -> usize {
        self.tests.len()
    }

    pub(super) fn indices(&self) -> impl Iterator<Item = TestIndex> {
        (0..self.tests.len() as u32).map(TestIndex)
    }

    pub(super) fn static_ids(&self) -> impl Iterator<Item = StaticId> {
        (0..self.statics.len()).map(StaticId)
    }

    pub(super) fn test(&self, test: TestIndex) -> &SuiteTest {
        &self.tests[test.position()]
    }

    pub(super) fn shared(&self, variable: StaticId) -> &SharedStatic {
        &self.statics[variable.0]
    }

    pub(super) fn process(&self, test: TestIndex) -> GroupId {
        self.test(test).process()
    }

    pub(super) fn index_of(&self, id: &str) -> Option<TestIndex> {
        let position = self
            .tests
            .binary_search_by(|test| test.id.as_str().cmp(id))
            .ok()?;
        Some(TestIndex(position as u32))
    }

    pub(super) fn ids<'t>(&self, tests: impl IntoIterator<Item = &'t TestIndex>) -> Vec<String> {
        tests
            .into_iter()
            .map(|&test| self.test(test).id.clone())
            .collect()
    }

    /// An order of all tests that splits no group.
    pub(super) fn plain_order(&self) -> Vec<TestIndex> {
        let mut order: Vec<TestIndex> = self.indices().collect();
        order.sort_by_key(|&test| &self.test(test).groups);
        order
    }

    /// The stretches of `order` that run in one process.
    pub(super) fn processes<'a>(&self, order: &'a [TestIndex]) -> Vec<&'a [TestIndex]> {
        self.members(order, 0)
    }

    /// The stretches of `order` that share a group at `depth`. A test that has no group so deep
    /// stands alone.
    pub(super) fn members<'a>(&self, order: &'a [TestIndex], depth: usize) -> Vec<&'a [TestIndex]> {
        let stretches = order.chunk_by(|&one, &next| {
            let group = self.test(one).groups.get(depth);
            group.is_some() && group == self.test(next).groups.get(depth)
        });
        stretches.collect()
    }
}

fn any_writes(positions: &[usize], accesses: &[Access]) -> bool {
    positions.iter().any(|&position| accesses[position].writes)
}

/// The beginnings of a test's id that name its groups, the outermost first.
fn group_names(id: &str, language: Language) -> Vec<&str> {
    if language == Language::Rust {
        let end_of_target = id.match_indices("::").nth(1).map_or(0, |(end, _)| end);
        return vec![&id[..end_of_target]];
    }

    let class = id.split_once('#').map_or(id, |(class, _)| class);
    let end_of_module = class.rfind(':').map_or(0, |colon| colon + 1);
    let mut names = vec![&id[..end_of_module]];
    for (end_of_outer_class, _) in class.match_indices('$') {
        if end_of_outer_class > end_of_module {
            names.push(&id[..end_of_outer_class]);
        }
    }
    names.push(class);
    // A class's own methods run together, apart from its inner classes.
    names.push(id.get(..=class.len()).unwrap_or(id));
    names
}

/// A hash of each statement's file and text, by slot. Unlike the slot, it outlasts edits elsewhere.
fn statement_hashes(files: &[MeasuredFile]) -> HashMap<u32, u64> {
    let mut hashes = HashMap::new();
    for file in files {
        for statement in &file.elements.statements {
            let digest = Sha256::new()
                .chain_update(&file.path)
                .chain_update(own_text(&file.text, statement.place))
                .finalize();
            let mut first_bytes = [0; 8];
            first_bytes.copy_from_slice(&digest[..8]);
            for &slot in &statement.slots.0 {
                hashes.insert(slot, u64::from_be_bytes(first_bytes));
            }
        }
    }
    hashes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tests_groups_are_its_process_and_its_classes() {
        assert_eq!(
            group_names("package::target::module::test", Language::Rust),
            ["package::target"]
        );
        assert_eq!(
            group_names("m:Outer$Inner#test", Language::Java),
            ["m:", "m:Outer", "m:Outer$Inner", "m:Outer$Inner#"]
        );
    }
}
