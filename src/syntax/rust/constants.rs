//! The Rust expressions whose value is fixed, and what a project's items declare.

use super::Rust;
use super::type_names::is_primitive_name;
use crate::syntax::facts::Facts;
use crate::syntax::kinds::{Kind, Role};
use crate::syntax::questions::Constants;
use crate::syntax::tree::{Node, Tree};

impl Constants for Rust {
    fn learn(&self, trees: &[&Tree], facts: &mut Facts) {
        for node in trees.iter().flat_map(|tree| tree.root().subtree()) {
            match node.kind() {
                Kind::Function => facts.add_function(node),
                Kind::MacroRules => learn_macro(node, facts),
                Kind::Item => {
                    learn_types(node, facts);
                    learn_constant(node, facts);
                }
                _ => {}
            }
        }
    }

    fn is_constant(&self, expression: Node<'_>, facts: &Facts) -> bool {
        is_constant(expression, facts)
    }
}

fn learn_macro(definition: Node<'_>, facts: &mut Facts) {
    if let Some(name) = definition.child(Role::Name) {
        let body = &definition.tree.text[name.span().end..definition.span().end];
        facts
            .macros
            .entry(name.text().into())
            .or_default()
            .push(body.into());
    }
}

/// Only the types that are named like a primitive matter.
fn learn_types(item: Node<'_>, facts: &mut Facts) {
    let words: Vec<&str> = item.tokens().collect();
    let is_import = words.contains(&"use");
    for pair in words.windows(2) {
        let declares =
            matches!(pair[0], "struct" | "enum" | "type") || (is_import && pair[0] == "as");
        if declares && is_primitive_name(pair[1]) {
            facts.own_types.insert(pair[1].into());
        }
    }
}

/// Of all items, only a `const` and a `static` have their name as a node.
fn learn_constant(item: Node<'_>, facts: &mut Facts) {
    if let Some(name) = item.child(Role::Name) {
        let before_name = &item.tree.text[..name.span().start];
        let is_mutable = before_name.trim_end().ends_with("mut");
        *facts.constants.entry(name.text().into()).or_insert(true) &= !is_mutable;
    }
}

fn is_constant(expression: Node<'_>, facts: &Facts) -> bool {
    use Kind::{And, Binary, Cast, Not, Or, Paren, Unary};

    match expression.kind() {
        Kind::Literal | Kind::Type => true,
        Kind::Macro => expression.name() == Some("cfg"),
        Kind::Name => is_constant_path(expression, facts),
        Unary if expression.text().starts_with('*') => false,
        Paren | Not | Unary | Binary | And | Or | Cast => {
            expression.children().all(|part| is_constant(part, facts))
        }
        _ => false,
    }
}

fn is_constant_path(path: Node<'_>, facts: &Facts) -> bool {
    // A constant of a type parameter differs from one use of the function to the next.
    let first = path.tokens().next().unwrap_or_default();
    if first.len() == 1 || first == "Self" || path.text().contains('$') || path.resolve().is_some()
    {
        return false;
    }

    let last = path.tokens().last().unwrap_or_default();
    facts.is_constant_name(last) && !is_const_parameter(path)
}

/// Whether a function or `impl` round it declares the name as in `<const SIZE: usize>`.
fn is_const_parameter(name: Node<'_>) -> bool {
    let declaration = format!("const {}", name.text());
    name.ancestors()
        .filter(|outer| matches!(outer.kind(), Kind::Function | Kind::Class))
        .filter_map(|outer| outer.text().split('{').next())
        .any(|header| header.contains(&declaration))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::testing::{last_with_text, rust};

    #[test]
    fn mutable_statics_and_generic_constants_are_not_fixed() {
        let tree = rust("static mut SEEN: u8 = 0; fn f<const SIZE: u8>() { g(SEEN, SIZE, MOST); }");
        let facts = Facts::of([&tree]);

        assert!(facts.is_constant(last_with_text(&tree, "MOST")));
        assert!(!facts.is_constant(last_with_text(&tree, "SEEN")));
        assert!(!facts.is_constant(last_with_text(&tree, "SIZE")));
    }
}
