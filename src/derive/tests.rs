//! Which rules can be derived, on sources that are never built.

use std::fs;

use super::{ask_for, plan};
use crate::ids::VariantId;
use crate::language::Language;
use crate::probe::{Chooser, CountedTree, Inventory, Observations, Versions};
use crate::rewrite::{FileToRewrite, RuleBook, Rulings, parse_rewritten, rewrite};
use crate::syntax::{Facts, Regions, parse};

/// For each state of the guard, the copy that would run; or why the rule can't be derived.
fn copies(observes: &str, replace: &str) -> Result<Vec<u32>, &'static str> {
    let folder = tempfile::tempdir().unwrap();
    let form = "match = 'if $A != $B { $$$THEN } else { $$$ELSE }'";
    let rule = format!(
        "name = 'own'\nabout = ''\n[[rust]]\n{form}\nobserves = ['{observes}']\nreplace = '{replace}'"
    );
    fs::write(folder.path().join("own.toml"), rule).unwrap();
    let book = RuleBook::load(&[folder.path()], &[]).unwrap();
    let recipe = book.recipes(&["own".into()]).unwrap().remove(0).recipe;

    let source = "fn f(x: u8, y: u8) { if x != y { differ(); } else { agree(); } }";
    let tree = parse(source.into(), Language::Rust, 2021).unwrap();
    let facts = Facts::of([&tree]);
    let subject = FileToRewrite {
        path: "a.rs",
        tree: &tree,
        facts: &facts,
        left_out: &Regions::default(),
        rulings: &Rulings::default(),
        has_compiler: true,
        wants: &|_| true,
    };
    let rewritten = rewrite(&subject, &recipe).unwrap();
    let variant = parse_rewritten("a.rs", &tree, &rewritten).unwrap().unwrap();
    let versions = Versions {
        original: CountedTree {
            tree: &tree,
            inventory: &Inventory::take(&tree, &facts, &|_| false, &|_| false),
        },
        variant: CountedTree {
            tree: &variant,
            inventory: &Inventory::take(&variant, &facts, &|_| false, &|at| {
                rewritten.is_scaffolding(at)
            }),
        },
        rewritten: &rewritten,
    };

    let mut observations = Observations::default();
    ask_for(&rewritten, &mut observations);
    plan(VariantId(0), versions, &mut observations).map_err(|refusal| refusal.reason)?;
    match &observations.layers[&VariantId(0)].copied[0].chooser {
        Chooser::Guard { copy_by_state, .. } => Ok(copy_by_state.clone()),
        Chooser::Arm { .. } => panic!("no arm is split"),
    }
}

const SPLIT: &str = "if $A < $B { $$$THEN } else if $B < $A { $$$THEN } else { $$$ELSE }";

#[test]
fn the_copy_that_would_run_follows_from_how_the_sides_stand() {
    // The start, then from far below to far above.
    assert_eq!(
        copies("difference($A, $B)", SPLIT),
        Ok(vec![0, 0, 0, 0, 1, 1])
    );
}

#[test]
fn temporaries_are_followed() {
    let replace = "$[{ let ($$a, $$b) = ($A, $B); let $$next = $$a == $$b + 1;]$ \
                   if $$next { $$$THEN } else if $$a != $$b { $$$THEN } else { $$$ELSE } }";
    assert_eq!(
        copies("difference($A, $B)", replace),
        Ok(vec![0, 1, 1, 0, 0, 1])
    );
    assert!(
        copies("order($A, $B)", replace)
            .unwrap_err()
            .contains("doesn't follow")
    );
}

#[test]
fn a_rule_that_is_wrong_for_what_is_unordered_is_refused() {
    assert!(
        copies("order($A, $B)", SPLIT)
            .unwrap_err()
            .contains("another branch")
    );
}

#[test]
fn a_rule_that_asks_for_more_than_it_observes_is_refused() {
    assert!(copies("truth($SITE)", SPLIT).is_err());
    let later = "if $A != $B { $$$THEN log(); } else { $$$ELSE }";
    assert!(
        copies("order($A, $B)", later)
            .unwrap_err()
            .contains("is reached")
    );
    assert!(
        copies("order($A, $B)", "if $A != $B { $$$THEN }")
            .unwrap_err()
            .contains("leaves out a branch")
    );
}
