//! Java's constant expressions (JLS 15.29), and what a project's classes declare.

use std::collections::HashMap;

use super::Java;
use super::generated::has_source_retention;
use super::inheritance::{static_importers, supertypes_of};
use crate::syntax::facts::Facts;
use crate::syntax::kinds::{Kind, Role};
use crate::syntax::questions::Constants;
use crate::syntax::tree::{Node, Tree};
use crate::syntax::words::is_among;

/// The types that a constant variable can be declared with.
const CONSTANT_TYPES: &str = "boolean byte char short int long float double String var";
/// A constant may rest on those of other classes, which each round knows better than the last.
const ROUNDS: usize = 3;
/// How many variables of one file that rest on one another are followed.
const MOST_DEPTH: usize = 8;

impl Constants for Java {
    fn learn(&self, trees: &[&Tree], facts: &mut Facts) {
        let mut fields = Vec::new();
        for node in trees.iter().flat_map(|tree| tree.root().subtree()) {
            match node.kind() {
                Kind::Class => {
                    let name = node.name().map(String::from);
                    if has_source_retention(node) {
                        facts.source_annotations.extend(name.clone());
                    }
                    if let Some(name) = name {
                        let supertypes = facts.supertypes.entry(name.clone()).or_default();
                        supertypes.extend(supertypes_of(node));
                        facts.own_types.insert(name);
                    }
                }
                Kind::Function => facts.add_function(node),
                Kind::Binding if node.is_field() => fields.push(node),
                _ => {}
            }
        }

        for field in &fields {
            if let Some(declared) = field.declared_type() {
                facts.add_type(field.text(), declared);
            }
        }

        for _ in 0..ROUNDS {
            let constants = judge_fields(&fields, facts);
            facts.constants.extend(constants);
        }
    }

    fn is_constant(&self, expression: Node<'_>, facts: &Facts) -> bool {
        is_constant(expression, facts, 0)
    }
}

/// Whether the fields of each name, simple or with its class, are all constants.
fn judge_fields(fields: &[Node<'_>], facts: &Facts) -> HashMap<String, bool> {
    let mut constants = HashMap::new();
    for &field in fields {
        let class = field.ancestors().find(|outer| outer.is(Kind::Class));
        let class_name = class.and_then(Node::name).unwrap_or_default();
        let is_constant = is_constant_variable(field, facts, 0);

        for name in [
            field.text().to_owned(),
            format!("{class_name}.{}", field.text()),
        ] {
            *constants.entry(name).or_insert(true) &= is_constant;
        }
    }
    constants
}

fn is_constant(expression: Node<'_>, facts: &Facts, depth: usize) -> bool {
    use Kind::{And, Binary, Cast, Not, Or, Paren, Ternary, Unary};

    let text = expression.text();
    match expression.kind() {
        Kind::Literal => text != "null" && !text.ends_with("class"),
        Kind::Type => true,
        Kind::Name => match expression.resolve() {
            Some(binding) => is_constant_variable(binding, facts, depth),
            None => is_constant_from_afar(expression, facts, depth),
        },
        Kind::Member => is_constant_member(expression, facts),
        Paren | Not | Unary | Binary | And | Or | Cast | Ternary => expression
            .children()
            .all(|part| is_constant(part, facts, depth)),
        _ => false,
    }
}

/// Judges a name that its own class doesn't declare. Many classes may have a field of that name, so
/// the simple name decides only where the one that is meant can't be found.
fn is_constant_from_afar(name: Node<'_>, facts: &Facts, depth: usize) -> bool {
    let text = name.text();
    let bodies = name.ancestors().filter(|outer| outer.is(Kind::Members));
    for class in bodies.filter_map(Node::parent) {
        if let Some(is_constant) = facts.is_constant_field(supertypes_of(class), text) {
            return is_constant;
        }
        if let Some(binding) = class.look_up(text) {
            return is_constant_variable(binding, facts, depth);
        }
    }
    let imported = facts.is_constant_field(static_importers(name), text);
    imported.unwrap_or_else(|| facts.is_constant_name(text))
}

/// Judges `Class.NAME`. A field that is reached through an object is never a constant.
fn is_constant_member(access: Node<'_>, facts: &Facts) -> bool {
    let Some(receiver) = access.child(Role::Receiver) else {
        return false;
    };
    let Some(name) = access.name() else {
        return false;
    };

    let leftmost = receiver.subtree().find(|node| !node.is(Kind::Member));
    if !leftmost.is_some_and(|node| node.is(Kind::Name) && node.resolve().is_none()) {
        return false;
    }

    let class = receiver.name().unwrap_or(receiver.text());
    let declared = facts.is_constant_field(vec![class.into()], name);
    declared.unwrap_or_else(|| facts.is_constant_name(name))
}

fn is_constant_variable(binding: Node<'_>, facts: &Facts, depth: usize) -> bool {
    let declaration = binding.declaration();
    let is_final = declaration.has_modifier("final") || declaration.is_interface_field();
    if !is_final || depth >= MOST_DEPTH {
        return false;
    }

    let declared = binding.declared_type().unwrap_or_default();
    is_among(declared, CONSTANT_TYPES)
        && binding
            .initial_value()
            .is_some_and(|value| is_constant(value, facts, depth + 1))
}

impl Node<'_> {
    /// Such a field is static and final without saying so.
    pub fn is_interface_field(self) -> bool {
        if !self.is(Kind::Field) {
            return false;
        }
        let class = self.parent().and_then(Node::parent);
        let Some(name) = class.and_then(|class| class.child(Role::Name)) else {
            return false;
        };
        let before_name = &name.tree.text[..name.span().start];
        before_name.trim_end().ends_with("interface")
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::testing::{java, last_with_text};

    #[test]
    fn a_constant_may_rest_on_another_class() {
        let limits = java("interface Limits { int low = 1; int HIGH = read(); }");
        let user = java("class A { int a = Limits.low + 1, b = Limits.HIGH + 1; }");
        let facts = Facts::of([&limits, &user]);

        assert!(facts.is_constant(last_with_text(&user, "Limits.low + 1")));
        assert!(!facts.is_constant(last_with_text(&user, "Limits.HIGH + 1")));
    }

    #[test]
    fn a_name_that_many_classes_have_is_judged_by_the_one_that_is_meant() {
        let declared = java(
            "interface Fixed<T> { int MAX = 1, size = 2; } class Middle implements p.Fixed<A> {}
            class Free { static int MAX; }",
        );
        for (text, expression, expected) in [
            (
                "class A extends Middle { int a = MAX + 1; }",
                "MAX + 1",
                true,
            ),
            (
                "class A extends Free { int a = MAX + 1; }",
                "MAX + 1",
                false,
            ),
            (
                "class A { int a = Middle.MAX + 1; }",
                "Middle.MAX + 1",
                true,
            ),
            (
                "import static p.Fixed.*; class A { int a = MAX + 1; }",
                "MAX + 1",
                true,
            ),
            (
                "import static p.Fixed.*; import static p.Free.MAX; class A { int a = MAX + 1; }",
                "MAX + 1",
                false,
            ),
            (
                "class A { final int MAX = 3; class B implements Runnable { int a = MAX + 1; } }",
                "MAX + 1",
                true,
            ),
            (
                "class A { void f(int size) { new Thread() { int a = size + 1; }; } }",
                "size + 1",
                false,
            ),
            (
                "class A { void f(int size) { new Middle() { int a = size + 1; }; } }",
                "size + 1",
                true,
            ),
        ] {
            let user = java(text);
            let facts = Facts::of([&declared, &user]);
            let is_constant = facts.is_constant(last_with_text(&user, expression));
            assert_eq!(is_constant, expected, "{text}");
        }
    }
}
