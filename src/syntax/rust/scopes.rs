//! What a Rust declaration says of the names that it binds, and what may change them.

use std::ops::Range;

use super::Rust;
use super::macros;
use crate::ids::NodeId;
use crate::syntax::facts::Facts;
use crate::syntax::kinds::{Kind, Role};
use crate::syntax::questions::NameScopes;
use crate::syntax::tree::Node;

impl NameScopes for Rust {
    fn scope_start(&self, binding: Node<'_>) -> usize {
        binding.declaration().span().end
    }

    fn declared_type<'t>(&self, binding: Node<'t>) -> Option<&'t str> {
        let declaration = binding.declaration();
        let pattern = binding.parent()?;
        let is_whole_pattern = pattern.parent() == Some(declaration);
        if !is_whole_pattern || pattern.tokens().any(|word| word == "ref") {
            return None;
        }
        declaration.child(Role::Type).map(Node::text)
    }

    fn initial_value<'t>(&self, binding: Node<'t>) -> Option<Node<'t>> {
        let pattern = binding.parent()?;
        let declaration = pattern.parent().filter(|parent| parent.is(Kind::Let))?;
        declaration.child(Role::Value)
    }

    fn may_change(
        &self,
        binding: Node<'_>,
        between: Range<NodeId>,
        read: Node<'_>,
        facts: &Facts,
    ) -> bool {
        let name = binding.text();
        // An attribute may disable the declaration, which leaves the name to an earlier one.
        if binding.declaration().has_attributes()
            || may_be_shadowed(name, between.start, read, facts)
        {
            return true;
        }

        let is_mutable = is_mutable(binding);
        if is_mutable
            && binding
                .member()
                .subtree()
                .any(|node| allows_unseen_write(node, name))
        {
            return true;
        }

        read.tree.nodes(between).any(|node| {
            if node.is(Kind::Macro) && node.mentions(name) {
                macros::may_bind(node, facts) || (is_mutable && !macros::only_reads(node, facts))
            } else {
                is_mutable && is_use_of(node, name) && !is_only_read(node)
            }
        })
    }

    fn is_binding_macro(&self, node: Node<'_>, facts: &Facts) -> bool {
        node.is(Kind::Macro) && macros::may_bind(node, facts)
    }
}

/// A local that is declared without a value is assigned later, so it counts too.
fn is_mutable(binding: Node<'_>) -> bool {
    let is_marked = binding
        .parent()
        .is_some_and(|pattern| pattern.mentions("mut"));
    is_marked || (binding.declaration().is(Kind::Let) && binding.initial_value().is_none())
}

fn is_use_of(node: Node<'_>, name: &str) -> bool {
    node.is(Kind::Name) && node.text() == name
}

/// Whether a block round `read`, from the id `from` on, has an item that may take the name. An item
/// is in scope throughout its block, even before it is declared.
fn may_be_shadowed(name: &str, from: NodeId, read: Node<'_>, facts: &Facts) -> bool {
    read.lineage()
        .take_while(|outer| outer.id >= from)
        .filter(|outer| outer.is(Kind::Block))
        .flat_map(Node::children)
        .any(|statement| may_declare_item(statement.without_semicolon(), name, facts))
}

fn may_declare_item(statement: Node<'_>, name: &str, facts: &Facts) -> bool {
    match statement.kind() {
        Kind::Item | Kind::Function => {
            let may_be_glob = statement.mentions("use") && statement.text().contains('*');
            may_be_glob || statement.mentions(name)
        }
        Kind::Macro => statement.mentions(name) && macros::may_bind(statement, facts),
        _ => false,
    }
}

/// A local macro or a `&mut` lets code write the local without naming it.
fn allows_unseen_write(node: Node<'_>, name: &str) -> bool {
    match node.kind() {
        Kind::MacroRules => node.mentions(name),
        Kind::Borrow => {
            node.mentions("mut") && node.children().any(|operand| is_use_of(operand, name))
        }
        _ => false,
    }
}

/// Whether this use of a local only takes its value.
fn is_only_read(name: Node<'_>) -> bool {
    if name.role() == Role::Guard {
        return true;
    }
    let Some(user) = name.ancestors().find(|outer| !outer.is(Kind::Paren)) else {
        return false;
    };
    match user.kind() {
        Kind::And | Kind::Or | Kind::Not | Kind::Binary | Kind::Cast => true,
        Kind::Let => !user.mentions("ref"),
        _ => user.role() == Role::Arguments,
    }
}
