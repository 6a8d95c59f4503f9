//! What a Java declaration says of the names that it binds.

use std::ops::Range;

use super::Java;
use crate::ids::NodeId;
use crate::syntax::facts::Facts;
use crate::syntax::kinds::{Kind, Role};
use crate::syntax::questions::NameScopes;
use crate::syntax::tree::Node;

impl NameScopes for Java {
    fn scope_start(&self, binding: Node<'_>) -> usize {
        binding.span().end
    }

    fn declared_type<'t>(&self, binding: Node<'t>) -> Option<&'t str> {
        // In `int a[]` and in `int... a` the written type is only that of an element.
        let declaration = binding.declaration();
        let after_name = binding.tree.text[binding.span().end..].trim_start();
        let is_varargs = declaration.is(Kind::Parameter)
            && declaration.child_of_kind(Kind::Declarator).is_some();
        if after_name.starts_with('[') || is_varargs {
            return None;
        }
        declaration.child(Role::Type).map(Node::text)
    }

    fn initial_value<'t>(&self, binding: Node<'t>) -> Option<Node<'t>> {
        let declarator = binding
            .parent()
            .filter(|parent| parent.is(Kind::Declarator))?;
        declarator.child(Role::Value)
    }

    /// Only an assignment can write a Java local, and no other local can take its name.
    fn may_change(
        &self,
        binding: Node<'_>,
        between: Range<NodeId>,
        _read: Node<'_>,
        _facts: &Facts,
    ) -> bool {
        binding.assignments_among(between).next().is_some()
    }

    fn is_binding_macro(&self, _node: Node<'_>, _facts: &Facts) -> bool {
        false
    }
}
