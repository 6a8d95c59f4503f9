//! The tests of today's code: which must stand together, and which share state.

use std::collections::{BTreeMap, HashMap};

use sha2::{Digest, Sha256};

use super::statics::{accesses, own_text};
use crate::coverage::{Hits, MeasuredFile};
use crate::language::Language;

/// An index into [`Suite::tests`].
pub(super) type Number = u32;

pub(crate) struct Suite {
    /// By id.
    pub(super) tests: Vec<Test>,
    pub(super) statics: Vec<Static>,
}

pub(super) struct Test {
    pub id: String,
    /// Its process, and then in Java its classes from the outermost in. No order splits a group.
    pub groups: Vec<u32>,
    pub touches: Vec<Touch>,
    /// Of the statements that it covers; 0 if there are none. It tells a renamed test from a new one.
    pub fingerprint: u64,
}

#[derive(Clone, Copy)]
pub(super) struct Touch {
    /// An index into [`Suite::statics`].
    pub variable: usize,
    pub writes: bool,
}

/// One static in one process, which some test writes.
#[derive(Default)]
pub(super) struct Static {
    /// With how many writers use it in just the same statements. Cleaners are many and alike; a polluter is rare.
    pub writers: BTreeMap<Number, usize>,
    pub readers: Vec<Number>,
}

impl Suite {
    pub fn new(language: Language, files: &[MeasuredFile], hits: &BTreeMap<String, Hits>) -> Self {
        let mut groups: HashMap<&str, u32> = HashMap::new();
        let marks = statement_marks(files);
        let mut tests = Vec::new();
        for (id, hits) in hits {
            let number = |name| {
                let next = groups.len() as u32;
                *groups.entry(name).or_insert(next)
            };
            let groups = group_names(id, language).into_iter().map(number).collect();
            let fingerprint = hits
                .iter()
                .filter_map(|slot| marks.get(&slot))
                .fold(0u64, |sum, mark| sum.wrapping_add(*mark));
            tests.push(Test {
                id: id.clone(),
                groups,
                touches: Vec::new(),
                fingerprint,
            });
        }
        let mut suite = Self {
            tests,
            statics: Vec::new(),
        };
        suite.find_shared_state(language, files, hits);
        suite
    }

    fn find_shared_state(
        &mut self,
        language: Language,
        files: &[MeasuredFile],
        hits: &BTreeMap<String, Hits>,
    ) {
        let accesses = accesses(files, language);
        // By process and static, the accesses that each test makes.
        let mut uses: BTreeMap<(u32, usize), BTreeMap<Number, Vec<usize>>> = BTreeMap::new();
        for (test, hits) in (0..).zip(hits.values()) {
            for (index, access) in accesses
                .iter()
                .enumerate()
                .filter(|(_, access)| access.slots.are_hit(hits))
            {
                uses.entry((self.process(test), access.variable))
                    .or_default()
                    .entry(test)
                    .or_default()
                    .push(index);
            }
        }
        let writes = |made: &[usize]| made.iter().any(|&index| accesses[index].writes);
        for users in uses
            .values()
            .filter(|users| users.len() > 1 && users.values().any(|made| writes(made)))
        {
            let mut alike: HashMap<&[usize], usize> = HashMap::new();
            users
                .values()
                .for_each(|made| *alike.entry(made).or_default() += 1);
            let mut shared = Static::default();
            for (&test, made) in users {
                if writes(made) {
                    shared.writers.insert(test, alike[made.as_slice()]);
                } else {
                    shared.readers.push(test);
                }
                self.tests[test as usize].touches.push(Touch {
                    variable: self.statics.len(),
                    writes: writes(made),
                });
            }
            self.statics.push(shared);
        }
    }

    pub fn len(&self) -> usize {
        self.tests.len()
    }

    pub(super) fn test(&self, test: Number) -> &Test {
        &self.tests[test as usize]
    }

    pub(super) fn process(&self, test: Number) -> u32 {
        self.test(test).groups[0]
    }

    pub(super) fn number(&self, id: &str) -> Option<Number> {
        self.tests
            .binary_search_by(|test| test.id.as_str().cmp(id))
            .ok()
            .map(|index| index as Number)
    }

    pub(super) fn ids(&self, tests: &[Number]) -> Vec<String> {
        tests
            .iter()
            .map(|&test| self.test(test).id.clone())
            .collect()
    }

    /// An order of all tests that splits no group.
    pub(super) fn plain_order(&self) -> Vec<Number> {
        let mut order: Vec<Number> = (0..self.len() as Number).collect();
        order.sort_by_key(|&test| &self.test(test).groups);
        order
    }

    /// The stretches of `order` that share a group at `depth`. A test that has none so deep stands alone.
    pub(super) fn stretches<'a>(&self, order: &'a [Number], depth: usize) -> Vec<&'a [Number]> {
        let group = |test: &Number| self.test(*test).groups.get(depth);
        order
            .chunk_by(|one, next| group(one).is_some() && group(one) == group(next))
            .collect()
    }
}

/// `package::target` in Rust. In Java `module:`, `module:Outer`, `module:Outer$Inner`, and for that class's own
/// methods `module:Outer$Inner#`.
fn group_names(id: &str, language: Language) -> Vec<&str> {
    if language == Language::Rust {
        return vec![
            id.match_indices("::")
                .nth(1)
                .map_or("", |(end, _)| &id[..end]),
        ];
    }
    let owner = id.split_once('#').map_or(id, |(owner, _)| owner);
    let module = owner.rfind(':').map_or(0, |colon| colon + 1);
    let outer = owner[module..]
        .match_indices('$')
        .map(|(end, _)| module + end)
        .filter(|&end| end > module);
    [module]
        .into_iter()
        .chain(outer)
        .chain([owner.len(), id.len().min(owner.len() + 1)])
        .map(|end| &id[..end])
        .collect()
}

/// A hash of each statement's file and text, by slot. Unlike the slot, it outlasts edits elsewhere.
fn statement_marks(files: &[MeasuredFile]) -> HashMap<u32, u64> {
    let mut marks = HashMap::new();
    for file in files {
        for statement in &file.elements.statements {
            let digest = Sha256::new()
                .chain_update(&file.path)
                .chain_update(own_text(&file.text, statement.place))
                .finalize();
            let mark = digest[..8]
                .iter()
                .fold(0, |mark, &byte| mark << 8 | u64::from(byte));
            marks.extend(statement.slots.0.iter().map(|&slot| (slot, mark)));
        }
    }
    marks
}
