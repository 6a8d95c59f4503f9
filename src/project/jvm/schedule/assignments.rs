//! Tells each JVM which classes to start, and which of their tests are another's.
//!
//! A JVM is told what to leave out, not what to run. So a test that its framework didn't list
//! still runs.

use std::collections::{HashMap, HashSet};

use crate::project::jvm::ids::class_of;
use crate::project::jvm::launch::JvmLaunch;
use crate::project::jvm::listing::TestGroup;

#[derive(Debug, PartialEq)]
pub(in crate::project::jvm) struct Assignment {
    /// In the build's order.
    pub classes: Vec<String>,
    pub skipped_ids: Vec<String>,
}

/// `shares` has the ids of each JVM. The first `at_once` of them run side by side.
pub(super) fn assign(
    launch: &JvmLaunch,
    classes: &[String],
    groups: &[TestGroup],
    shares: &[HashSet<&str>],
    at_once: usize,
) -> Vec<Assignment> {
    let has_jvm_for_each_class = launch.classes_by_jvm(classes).len() > 1;
    let mut ids_by_class: HashMap<&str, Vec<&str>> = HashMap::new();
    for group in groups {
        if !group.starting_class.is_empty() {
            let ids = ids_by_class.entry(&group.starting_class).or_default();
            ids.extend(group.ids().map(String::as_str));
        } else if has_jvm_for_each_class {
            for id in group.ids() {
                ids_by_class.entry(class_of(id)).or_default().push(id);
            }
        }
    }

    let mut assignments = Vec::new();
    for (number, share) in shares.iter().enumerate() {
        let mut own_classes = Vec::new();
        for (position, class) in classes.iter().enumerate() {
            let is_own = match ids_by_class.get(class.as_str()) {
                Some(ids) if !ids.is_empty() => ids.iter().any(|id| share.contains(id)),
                // It may hold a factory or a fixture that the tests of other classes need.
                None if !has_jvm_for_each_class => true,
                _ => position % at_once == number,
            };
            if is_own {
                own_classes.push(class.clone());
            }
        }

        let mut skipped_ids = Vec::new();
        for group in groups {
            // A class that has its own JVM runs there whole, unless its methods were parted.
            if !has_jvm_for_each_class || own_classes.contains(&group.starting_class) {
                let of_others = group.ids().filter(|id| !share.contains(id.as_str()));
                skipped_ids.extend(of_others.cloned());
            }
        }
        assignments.push(Assignment {
            classes: own_classes,
            skipped_ids,
        });
    }
    assignments
}
