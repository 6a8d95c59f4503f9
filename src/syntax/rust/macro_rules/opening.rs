//! Gathers the macros of all files, and lowers the files again that need them.

use std::collections::HashMap;
use std::sync::Arc;

use super::project::ProjectMacros;
use super::uses::Position;
use crate::syntax::kinds::Kind;
use crate::syntax::rust::macros::called_name;
use crate::syntax::rust::reading::parse_items;
use crate::syntax::tree::{Node, Tree};
use crate::syntax::words::is_word_part;
use crate::workers::in_parallel;

/// Gives the trees nodes for the code in the calls of one another's macros.
pub(crate) fn open_project_macros(trees: &mut [&mut Tree]) {
    let mut macros = ProjectMacros::default();
    for tree in trees.iter() {
        add_definitions(tree, &mut macros);
    }
    if macros.by_name.is_empty() {
        return;
    }
    let readable: Vec<&Tree> = trees.iter().map(|tree| &**tree).collect();
    note_constant_macros(&readable, &mut macros);

    let macros = Arc::new(macros);
    let opened = in_parallel(&readable, |tree| {
        let is_concerned = tree.root().subtree().any(|node| match node.kind() {
            Kind::Macro => macros.has(called_name(node)),
            Kind::MacroRules => macros.is_only_in_constants(called_name(node)),
            _ => false,
        });
        // The same text was parsed before.
        let parse = || parse_items(tree.text.clone(), tree.edition, Arc::clone(&macros));
        is_concerned.then(parse)?.ok()
    });
    for (tree, opened) in trees.iter_mut().zip(opened) {
        if let Some(opened) = opened {
            **tree = opened;
        }
    }
}

fn add_definitions(tree: &Tree, macros: &mut ProjectMacros) {
    let test_code = tree.disabled(&[None]);
    for definition in &tree.tables.macros.definitions {
        let node = tree.node(definition.node);
        if test_code.hold(node.span().start) {
            continue;
        }
        let mut rules = definition.rules.clone();
        for it in rules.iter_mut().flat_map(|rule| &mut rule.uses) {
            it.position = if test_code.hold(it.offset) {
                Position::Nowhere
            } else {
                Position::of(tree.node_at(it.offset))
            };
        }
        let name = called_name(node).to_owned();
        macros.by_name.entry(name).or_default().push(rules);
    }
}

/// The text is searched, since a call within a closed one has no node.
fn note_constant_macros(trees: &[&Tree], macros: &mut ProjectMacros) {
    let mut is_constant: HashMap<&str, bool> = HashMap::new();
    for tree in trees
        .iter()
        .filter(|it| it.syntax().has_conditional_compilation())
    {
        for definition in &tree.tables.macros.definitions {
            let node = tree.node(definition.node);
            if node.is_exported_macro() {
                is_constant.insert(called_name(node), false);
            }
        }
        let test_code = tree.disabled(&[None]);
        for (offset, _) in tree.text.match_indices('!') {
            let before = &tree.text[..offset];
            let name = &before[before.trim_end_matches(is_word_part).len()..];
            if !macros.has(name) || test_code.hold(offset) {
                continue;
            }
            let call = tree.node_at(offset);
            if is_call_from_outside(call, name) {
                *is_constant.entry(name).or_insert(true) &= call.is_in_constant();
            }
        }
    }
    is_constant.retain(|_, is_constant| *is_constant);
    macros.constant_names = is_constant.into_keys().map(String::from).collect();
}

/// It is neither in a comment nor in the macro's own body.
fn is_call_from_outside(node: Node<'_>, name: &str) -> bool {
    let is_own_body = |outer: Node<'_>| outer.is(Kind::MacroRules) && called_name(outer) == name;
    let may_hide_call = matches!(
        node.kind(),
        Kind::Macro | Kind::Tokens | Kind::Rule | Kind::MacroRules
    );
    may_hide_call && !node.lineage().any(is_own_body)
}
