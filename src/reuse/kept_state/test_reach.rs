//! Follows each Java test, by name, through the test code that it may run.

use std::collections::{BTreeSet, HashMap};

use super::visibility::{Files, Visibility};
use super::witnesses::Tests;
use crate::reuse::code::{Code, DeclarationId};
use crate::reuse::test_sources::class_name;
use crate::syntax::outline::{Declaration, DeclarationKind, Outline};

/// For each declaration of test code, the positions among `ids` of the tests that may run it.
pub(super) fn tests_that_reach(
    ids: &[&str],
    code: &Code<'_>,
    visibility: &Visibility<'_, '_>,
) -> HashMap<DeclarationId, Tests> {
    let mut reach = Reach {
        code,
        visibility,
        by_name: HashMap::new(),
        tests: HashMap::new(),
        waiting: BTreeSet::new(),
    };
    for id in code.ids().filter(|id| code.files[id.file].is_test) {
        let declaration = code.declaration(id);
        if declaration.kind != DeclarationKind::Import {
            for name in &declaration.names {
                reach.by_name.entry(name).or_default().push(id);
            }
        }
    }

    for (test, id) in (0..).zip(ids) {
        reach.begin(id, &Tests::from([test]));
    }
    let all = Tests::from_iter(0..ids.len() as u32);
    for file in unnamed_helpers(ids, code, visibility) {
        for id in code.ids_in(file as usize) {
            if code.declaration(id).kind == DeclarationKind::Type {
                reach.add(id, &all);
            }
        }
    }
    reach.settle();
    reach.tests
}

struct Reach<'r, 't> {
    code: &'r Code<'t>,
    visibility: &'r Visibility<'r, 'r>,
    by_name: HashMap<&'t str, Vec<DeclarationId>>,
    tests: HashMap<DeclarationId, Tests>,
    waiting: BTreeSet<DeclarationId>,
}

impl Reach<'_, '_> {
    /// At the test's method and class. If those aren't found, at all of its file or of all files.
    fn begin(&mut self, id: &str, test: &Tests) {
        let method = id.split(['#', '(', '[']).nth(1).unwrap_or_default();
        let homes = self.visibility.homes_of([class_name(id)]);
        let mut starts = Vec::new();
        for home in &homes {
            let inherited = self.visibility.inherited_by(home as usize);
            let namesakes = self.by_name.get(method).into_iter().flatten();
            starts.extend(namesakes.filter(|it| inherited.contains(it.file as u32)));
        }

        let is_found = !starts.is_empty();
        let is_start = |id: &DeclarationId| {
            !is_found || self.code.declaration(*id).kind == DeclarationKind::Type
        };
        let mut files = homes;
        if files.is_empty() {
            files.insert_range(0..self.code.files.len() as u32);
        }
        for file in files.iter().map(|file| file as usize) {
            if self.code.files[file].is_test {
                starts.extend(self.code.ids_in(file).filter(is_start));
            }
        }
        for start in starts {
            self.add(start, test);
        }
    }

    fn add(&mut self, id: DeclarationId, tests: &Tests) {
        let known = self.tests.entry(id).or_default();
        if !tests.is_subset(known) {
            *known |= tests;
            self.waiting.insert(id);
        }
    }

    fn settle(&mut self) {
        let mut successors = HashMap::new();
        while let Some(id) = self.waiting.pop_first() {
            let tests = self.tests[&id].clone();
            for &next in &*successors.entry(id).or_insert_with(|| self.used_by(id)) {
                self.add(next, &tests);
            }
        }
    }

    fn used_by(&self, id: DeclarationId) -> BTreeSet<DeclarationId> {
        let outline = &self.code.files[id.file].outline;
        let declaration = self.code.declaration(id);
        let can_use = |other: &&DeclarationId| {
            let is_private = self.code.declaration(**other).is_private;
            other.file == id.file || (!is_private && self.visibility.can_name(id.file, other.file))
        };
        let words = outline.words(declaration.tokens());
        let namesakes = words.filter_map(|word| self.by_name.get(word)).flatten();
        let mut used: BTreeSet<DeclarationId> = namesakes.filter(can_use).copied().collect();

        used.extend(
            declaration
                .parent
                .map(|index| DeclarationId { index, ..id }),
        );
        used.extend(self.code.ids_in(id.file).filter(|&member| {
            let member = self.code.declaration(member);
            member.parent == Some(id.index) && runs_unnamed(outline, member)
        }));
        used
    }
}

/// Whether a member may run as its class is used: as a fixture, an initialiser or a callback.
fn runs_unnamed(outline: &Outline<'_>, member: &Declaration<'_>) -> bool {
    match member.kind {
        DeclarationKind::Function if is_test_method(member) => false,
        DeclarationKind::Function => {
            let is_static = outline.has(member.head.clone(), "static");
            !(member.is_private || is_static) || !member.annotations.is_empty()
        }
        DeclarationKind::Type => !member.annotations.is_empty(),
        _ => true,
    }
}

/// The files of test code that no class with tests leads to. A framework may find them itself, as
/// it does an extension or a bean, and then for any test.
fn unnamed_helpers(ids: &[&str], code: &Code<'_>, visibility: &Visibility<'_, '_>) -> Files {
    let mut test_code = Files::new();
    let mut with_tests = visibility.homes_of(ids.iter().map(|id| class_name(id)));
    for (index, file) in (0..).zip(&code.files).filter(|(_, file)| file.is_test) {
        test_code.insert(index);
        if file.outline.declarations.iter().any(is_test_method) {
            with_tests.insert(index);
        }
    }
    let has_tests = |file: &u32| {
        !visibility
            .inherited_by(*file as usize)
            .is_disjoint(&with_tests)
    };
    let test_classes = test_code.iter().filter(has_tests).collect();
    test_code - visibility.reachable_from(&test_classes)
}

pub(in crate::reuse) fn is_test_method(declaration: &Declaration<'_>) -> bool {
    let mut annotations = declaration.annotations.iter();
    declaration.kind == DeclarationKind::Function && annotations.any(|it| it.ends_with("Test"))
}
