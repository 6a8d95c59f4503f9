//! Finds a Maven or Gradle project's tests, those that a class inherits among them.

use std::collections::HashMap;
use std::path::Path;
use std::ptr;

use walkdir::{DirEntry, WalkDir};

use super::collector::{TestCollector, Unread};
use crate::language::Language;
use crate::layout::{holds_manifest, is_left_out};
use crate::project::{gradle, maven};
use crate::syntax::test_bodies::{JavaClass, Mark, java_classes};

/// Only Rust has editions.
const NO_EDITION: u16 = 0;

struct DeclaredClass {
    path: String,
    module: String,
    class: JavaClass,
}

type BySimpleName<'a> = HashMap<&'a str, Vec<&'a DeclaredClass>>;

pub(super) fn collect(collector: &mut TestCollector) {
    let classes = read_classes(collector);

    let mut by_simple_name = BySimpleName::new();
    for declared in &classes {
        by_simple_name
            .entry(simple_name(&declared.class.binary_name))
            .or_default()
            .push(declared);
    }

    for heir in &classes {
        if heir.class.is_abstract {
            continue;
        }
        let id_prefix = format!("{}:{}#", heir.module, heir.class.binary_name);
        let lineage = with_supertypes(heir, &by_simple_name);
        let has_declared_order = lineage.iter().any(|it| declares_order(&it.class));
        let class_marks = marks_around(heir, &by_simple_name);
        for declared in lineage {
            for body in &declared.class.tests {
                let mut body = body.clone();
                body.marks.extend_from_slice(&class_marks);
                collector.add(&id_prefix, &declared.path, body, has_declared_order);
            }
        }
    }
}

fn declares_order(class: &JavaClass) -> bool {
    let of_methods = class.tests.iter().flat_map(|test| &test.marks);
    let mut marks = class.marks.iter().chain(of_methods);
    marks.any(Mark::declares_order)
}

/// Those of the class, of each class that it is nested in, and of all that these inherit from.
fn marks_around(class: &DeclaredClass, by_simple_name: &BySimpleName) -> Vec<Mark> {
    let name = &class.class.binary_name;
    let ends = name.match_indices('$').map(|(end, _)| end);
    let mut marks = Vec::new();
    for end in ends.chain([name.len()]) {
        let outer_name = &name[..end];
        let namesakes = by_simple_name.get(simple_name(outer_name));
        for outer in namesakes.into_iter().flatten() {
            if outer.path == class.path && outer.class.binary_name == outer_name {
                for declared in with_supertypes(outer, by_simple_name) {
                    marks.extend_from_slice(&declared.class.marks);
                }
            }
        }
    }
    marks
}

fn simple_name(binary_name: &str) -> &str {
    binary_name.rsplit(['.', '$']).next().unwrap_or(binary_name)
}

fn read_classes(collector: &mut TestCollector) -> Vec<DeclaredClass> {
    let walk = WalkDir::new(&collector.root)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(|entry| entry.depth() == 0 || may_hold_tests(entry));

    let mut classes = Vec::new();
    for entry in walk {
        let file = match entry {
            Ok(entry) => entry.into_path(),
            Err(cause) => {
                collector.unread.push(Unread::folder(&cause));
                continue;
            }
        };
        if Language::of_file(&file) != Some(Language::Java) {
            continue;
        }
        let Some(tree) = collector.parse(&file, NO_EDITION) else {
            continue;
        };

        let path = collector.relative(&file);
        let module = module_of(&file, &collector.root);
        let found = java_classes(&tree);
        if found.iter().any(|class| !class.tests.is_empty()) {
            collector.texts.insert(path.clone(), tree.text);
        }
        for class in found {
            classes.push(DeclaredClass {
                path: path.clone(),
                module: module.clone(),
                class,
            });
        }
    }
    classes
}

/// Not hidden, and not a module's output, production code or resources.
fn may_hold_tests(entry: &DirEntry) -> bool {
    let path = entry.path();
    let is_hidden = entry.file_name().as_encoded_bytes().starts_with(b".");
    let is_output = path
        .parent()
        .is_some_and(|folder| is_left_out(folder, entry.file_name()));
    let has_no_tests = path.ends_with("src/main") || path.ends_with("src/test/resources");
    !is_hidden && !is_output && !has_no_tests
}

fn module_of(file: &Path, root: &Path) -> String {
    let mut folders = file
        .ancestors()
        .skip(1)
        .take_while(|folder| folder.starts_with(root));
    let name = if root.join("pom.xml").is_file() {
        folders.find_map(maven::module_name)
    } else {
        folders
            .find(|folder| holds_manifest(folder) || file.starts_with(folder.join("src/test")))
            .and_then(gradle::module_name)
    };
    name.unwrap_or_default()
}

/// The class, and then all that it inherits from. Imports aren't read: of several classes with one
/// name, the one with the nearest path is taken.
fn with_supertypes<'a>(
    class: &'a DeclaredClass,
    by_simple_name: &BySimpleName<'a>,
) -> Vec<&'a DeclaredClass> {
    let mut found = vec![class];
    let mut next = 0;
    while let Some(&heir) = found.get(next) {
        for parent_name in &heir.class.parents {
            let Some(namesakes) = by_simple_name.get(parent_name.as_str()) else {
                continue;
            };
            let nearest = namesakes
                .iter()
                .filter(|&&namesake| !found.iter().any(|&known| ptr::eq(known, namesake)))
                .max_by_key(|namesake| common_prefix_length(&heir.path, &namesake.path));
            if let Some(parent) = nearest {
                found.push(parent);
            }
        }
        next += 1;
    }
    found
}

fn common_prefix_length(one: &str, other: &str) -> usize {
    one.bytes()
        .zip(other.bytes())
        .take_while(|(left, right)| left == right)
        .count()
}
