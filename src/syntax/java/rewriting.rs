//! What a rewrite must know before it copies, moves or adds Java code.

use super::Java;
use crate::syntax::facts::Facts;
use crate::syntax::kinds::{Kind, Role};
use crate::syntax::questions::{Recording, Rewriting};
use crate::syntax::tree::Node;

impl Rewriting for Java {
    fn uncopyable_declaration(&self, node: Node<'_>, _facts: &Facts) -> Option<String> {
        match node.kind() {
            Kind::Members => Some("a class".into()),
            Kind::Function | Kind::Class => Some("an item".into()),
            _ => None,
        }
    }

    /// A lambda has the type of its interface.
    fn names_closure(&self, _expression: Node<'_>) -> bool {
        false
    }

    /// Java has no destructors, which also answers the next two questions.
    fn leaves_temporaries(&self, _expression: Node<'_>, _facts: &Facts) -> bool {
        false
    }

    fn drops_after_block(&self, _statement: Node<'_>, _facts: &Facts) -> bool {
        false
    }

    fn failed_match_holds_nothing(
        &self,
        _guard: Node<'_>,
        _moved: Node<'_>,
        _facts: &Facts,
    ) -> bool {
        true
    }

    fn can_part(&self, declaration: Node<'_>, value: Node<'_>, facts: &Facts) -> bool {
        let Some(declarator) = declaration.child_of_kind(Kind::Declarator) else {
            return false;
        };
        // A third child would be the brackets of `int a[] = b`.
        let is_one_name = declarator.next_sibling().is_none() && declarator.children().count() == 2;
        let is_array_initialiser = value.text().starts_with('{');
        // Lombok's `val` infers the type as `var` does.
        let has_type = declaration
            .child(Role::Type)
            .is_some_and(|declared| !matches!(declared.text(), "var" | "val"));
        let is_constant = declaration.has_modifier("final") && facts.is_constant(value);

        is_one_name && has_type && !is_array_initialiser && !is_constant
    }

    fn name_declared_sooner<'t>(&self, declaration: Node<'t>) -> Option<&'t str> {
        declaration.child_of_kind(Kind::Declarator)?.name()
    }

    fn alternatives<'t>(&self, arm: Node<'t>) -> Vec<Node<'t>> {
        let mut alternatives = Vec::new();
        for label in arm.children().filter(|child| child.is(Kind::CaseLabel)) {
            if label.mentions("default") || label.child(Role::Guard).is_some() {
                return Vec::new();
            }
            alternatives.extend(label.children());
        }
        alternatives
    }

    fn dummy_read(&self, _name: &str) -> Option<String> {
        None
    }

    /// With `&&`, the names that the condition binds stay in scope. Java's `!` takes only booleans,
    /// so it is always the condition itself that is saved.
    fn recording(&self, name: &str, _negated: bool) -> Recording {
        Recording {
            declaration: format!("boolean {name} = false; "),
            before: "((".into(),
            after: format!(") && ({name} = true))"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::testing::java;

    #[test]
    fn patterns_are_alternatives_unless_they_share_a_guard() {
        let tree = java(
            "class C { void f() {
                switch (s) { case A _, B(_) -> {} case C _, D _ when on -> {} }
                switch (s) { case A _: case B _: break; case null, default: }
            } }",
        );
        let nodes = tree.root().subtree();
        let arms = nodes.filter(|node| matches!(node.kind(), Kind::Arm | Kind::Group));
        let found: Vec<Vec<&str>> = arms
            .map(|arm| Java.alternatives(arm).into_iter().map(Node::text).collect())
            .collect();
        assert_eq!(
            found,
            [vec!["A _", "B(_)"], vec![], vec!["A _", "B _"], vec![]]
        );
    }
}
