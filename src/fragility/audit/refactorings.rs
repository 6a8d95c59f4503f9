//! Recognises the changes of shape that lift coverage.

use std::collections::{BTreeSet, HashMap};

use serde::Serialize;

use super::shape::{Condition, Shape};
use super::tokens::readable;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub(crate) struct Refactoring {
    pub name: &'static str,
    /// What it was done to.
    pub code: String,
}

pub(super) fn between(base: &Shape, head: &Shape) -> BTreeSet<Refactoring> {
    let joined_ifs = joined_sets(&operands_by_guard(base), &operands_by_guard(head));
    let found = [
        ("extracted flag", extracted_flags(base, head)),
        ("joined ifs", joined_ifs),
        ("joined arms", joined_sets(&base.arms, &head.arms)),
        ("joined bound", joined_bounds(base, head)),
        ("hoisted statement", hoisted_statements(base, head)),
    ];

    let mut refactorings = BTreeSet::new();
    for (name, codes) in found {
        for code in codes {
            refactorings.insert(Refactoring {
                name,
                code: readable(&code),
            });
        }
    }
    refactorings
}

fn conditions<'a>(shape: &'a Shape) -> impl Iterator<Item = &'a Condition> {
    shape.guards.iter().flatten()
}

fn operands_by_guard(shape: &Shape) -> Vec<BTreeSet<String>> {
    let mut by_guard = Vec::new();
    for guard in &shape.guards {
        let operands = guard.iter().flat_map(|condition| &condition.operands);
        by_guard.push(operands.cloned().collect());
    }
    by_guard
}

/// The assignments of the flags that now hold what stood in a guard before.
fn extracted_flags(base: &Shape, head: &Shape) -> Vec<String> {
    let mut assignments = Vec::new();
    for flag in conditions(head) {
        let Some(assignment) = flag.assignment else {
            continue;
        };
        let was_flag =
            conditions(base).any(|old| old.assignment.is_some() && old.predicate == flag.predicate);
        if !was_flag && base.has_any_of(&flag.operands) {
            assignments.push(head.statements[assignment.0].text.clone());
        }
    }
    assignments
}

/// The sets of `after` whose members all stood `before`, but not in one set.
fn joined_sets(before: &[BTreeSet<String>], after: &[BTreeSet<String>]) -> Vec<String> {
    let mut joined = Vec::new();
    for set in after {
        let all_stood = set
            .iter()
            .all(|member| before.iter().any(|old| old.contains(member)));
        let stood_together = before.iter().any(|old| set.is_subset(old));
        if all_stood && !stood_together {
            joined.push(Vec::from_iter(set.clone()).join(", "));
        }
    }
    joined
}

fn joined_bounds(base: &Shape, head: &Shape) -> Vec<String> {
    base.split_bounds
        .iter()
        .filter(|bound| conditions(head).any(|condition| condition.predicate.text == bound.whole))
        .map(|bound| bound.equality.clone())
        .collect()
}

/// The statements of which several copies have become fewer, at a depth where none stood.
fn hoisted_statements(base: &Shape, head: &Shape) -> Vec<String> {
    let before = depths_of_leaves(base);
    let mut hoisted = Vec::new();
    for (text, new_depths) in depths_of_leaves(head) {
        let Some(old_depths) = before.get(text) else {
            continue;
        };
        // One copy that merely stands less deep is the body of ifs that were joined.
        let has_fewer_copies = new_depths.len() < old_depths.len();
        if has_fewer_copies && new_depths.iter().any(|depth| !old_depths.contains(depth)) {
            hoisted.push(text.to_owned());
        }
    }
    hoisted
}

/// For each text, the depth of each of its copies.
fn depths_of_leaves<'a>(shape: &'a Shape) -> HashMap<&'a str, Vec<usize>> {
    let mut depths: HashMap<&str, Vec<usize>> = HashMap::new();
    for statement in &shape.statements {
        if statement.is_leaf {
            depths
                .entry(&statement.text)
                .or_default()
                .push(statement.depth);
        }
    }
    depths
}

#[cfg(test)]
mod tests {
    use super::*;

    fn set(members: &[&str]) -> BTreeSet<String> {
        members.iter().map(|member| member.to_string()).collect()
    }

    #[test]
    fn a_set_is_joined_only_from_members_that_stood_apart() {
        let before = [set(&["a"]), set(&["b", "c"])];
        let after = [set(&["a", "b"]), set(&["b", "c"]), set(&["a", "new"])];
        assert_eq!(joined_sets(&before, &after), ["a, b"]);
    }
}
