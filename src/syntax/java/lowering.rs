//! Walks tree-sitter's Java tree, and builds firmcov's from it.

use tree_sitter::TreeCursor;

use super::grammar::{kind_of, role_of};
use crate::syntax::builder::TreeBuilder;
use crate::syntax::kinds::{Kind, Role};
use crate::syntax::span::Span;

pub(super) fn lower(parsed: &tree_sitter::Tree) -> TreeBuilder {
    let mut lowering = Lowering {
        cursor: parsed.walk(),
        builder: TreeBuilder::default(),
    };
    lowering.node("", None);
    lowering.builder
}

struct Lowering<'p> {
    cursor: TreeCursor<'p>,
    builder: TreeBuilder,
}

impl Lowering<'_> {
    /// Lowers the node at the cursor. `parent` is the grammar's name for the node round it.
    fn node(&mut self, parent: &str, given_role: Option<Role>) {
        let node = self.cursor.node();
        let field = self.cursor.field_name();
        // A branch may be a lone `;`, which has no name in the grammar.
        let is_branch = matches!(field, Some("consequence" | "alternative" | "body"));
        if node.is_extra() || !(node.is_named() || is_branch) {
            return;
        }

        let name = node.kind();
        let role = given_role.unwrap_or_else(|| role_of(field, parent));
        match name {
            // These three leave only their content. A guard's brackets belong to its statement.
            "parenthesized_expression" if field == Some("condition") => {
                self.children(name, Some(role));
            }
            "guard" => self.children(name, Some(Role::Guard)),
            "switch_block" | "enum_body_declarations" => self.children(name, None),
            _ => self.add(node, kind_of(node, role, parent), role),
        }
    }

    fn add(&mut self, node: tree_sitter::Node<'_>, kind: Kind, role: Role) {
        // The grammar makes a group of each label, but labels in a row share their statements.
        let continues_group = kind == Kind::Group && self.builder.reopen_group_of_labels();
        if !continues_group {
            self.builder.open(kind, role);
        }
        self.builder
            .include(Span::new(node.start_byte(), node.end_byte()));

        let is_leaf = matches!(
            kind,
            Kind::Literal | Kind::Type | Kind::Modifiers | Kind::Attribute
        );
        if !is_leaf {
            self.children(node.kind(), None);
        }
        self.builder.close();
    }

    fn children(&mut self, parent: &str, given_role: Option<Role>) {
        if !self.cursor.goto_first_child() {
            return;
        }
        self.node(parent, given_role);
        while self.cursor.goto_next_sibling() {
            self.node(parent, given_role);
        }
        self.cursor.goto_parent();
    }
}
