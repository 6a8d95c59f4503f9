//! Names for the changes of shape that lift coverage.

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
    let operands =
        |guard: &Vec<Condition>| guard.iter().flat_map(|it| it.operands.clone()).collect();
    let guards = |shape: &Shape| shape.guards.iter().map(operands).collect::<Vec<_>>();
    let named = |name: &'static str, codes: Vec<String>| {
        codes.into_iter().map(move |code| Refactoring {
            name,
            code: readable(&code),
        })
    };
    named("extracted flag", new_flags(base, head))
        .chain(named("joined ifs", joined(&guards(base), &guards(head))))
        .chain(named("joined arms", joined(&base.arms, &head.arms)))
        .chain(named("joined bound", joined_bounds(base, head)))
        .chain(named("hoisted statement", hoisted(base, head)))
        .collect()
}

fn new_flags(base: &Shape, head: &Shape) -> Vec<String> {
    let was_flag = |flag: &Condition| {
        base.guards
            .iter()
            .flatten()
            .any(|it| it.assignment.is_some() && it.test == flag.test)
    };
    let flags = head
        .guards
        .iter()
        .flatten()
        .filter(|it| base.shares_any(&it.operands) && !was_flag(it));
    flags
        .filter_map(|flag| Some(head.statements[flag.assignment?].text.clone()))
        .collect()
}

/// The sets of `after` whose members all stood `before`, but in no one set.
fn joined(before: &[BTreeSet<String>], after: &[BTreeSet<String>]) -> Vec<String> {
    let is_joined = |set: &&BTreeSet<String>| {
        set.iter()
            .all(|member| before.iter().any(|old| old.contains(member)))
            && !before.iter().any(|old| set.is_subset(old))
    };
    after
        .iter()
        .filter(is_joined)
        .map(|set| Vec::from_iter(set.clone()).join(", "))
        .collect()
}

fn joined_bounds(base: &Shape, head: &Shape) -> Vec<String> {
    let is_joined = |whole: &String| {
        head.guards
            .iter()
            .flatten()
            .any(|it| it.test.text == *whole)
    };
    base.split_bounds
        .iter()
        .filter(|(whole, _)| is_joined(whole))
        .map(|(_, [equal, _])| equal.clone())
        .collect()
}

/// The statements that stand further out than any copy of them did.
fn hoisted(base: &Shape, head: &Shape) -> Vec<String> {
    let (before, after) = (depths(base), depths(head));
    let is_hoisted = |text: &str, now: &[usize]| {
        // One copy that merely stands less deep is the body of ifs that were joined.
        let stood_in = |old: &Vec<usize>| {
            old.len() > now.len() && now.iter().any(|depth| !old.contains(depth))
        };
        before.get(text).is_some_and(stood_in)
    };
    after
        .iter()
        .filter(|(text, now)| is_hoisted(text, now))
        .map(|(&text, _)| text.to_owned())
        .collect()
}

fn depths<'a>(shape: &'a Shape) -> HashMap<&'a str, Vec<usize>> {
    let mut depths: HashMap<&str, Vec<usize>> = HashMap::new();
    for statement in shape
        .statements
        .iter()
        .filter(|statement| statement.is_leaf)
    {
        depths
            .entry(&statement.text)
            .or_default()
            .push(statement.depth);
    }
    depths
}
