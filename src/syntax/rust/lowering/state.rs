//! A lowering under way, and the steps that every kind of node is built from.

use std::collections::HashMap;
use std::sync::Arc;

use syn::spanned::Spanned;
use syn::{AttrStyle, Attribute};

use crate::ids::NodeId;
use crate::language::Language;
use crate::syntax::builder::TreeBuilder;
use crate::syntax::cfg::Cfg;
use crate::syntax::kinds::{Kind, Role};
use crate::syntax::rust::attributes::cfg_of;
use crate::syntax::rust::macro_nodes::MacroTables;
use crate::syntax::rust::macro_rules::{ProjectMacros, Seams};
use crate::syntax::span::Span;
use crate::syntax::tables::{Conditional, TypeShadow};
use crate::syntax::tree::{Node, Tree};

pub(in crate::syntax::rust) struct Lowering {
    pub(super) builder: TreeBuilder,
    pub(super) type_shadows: HashMap<NodeId, Vec<TypeShadow>>,
    /// Until the tree is whole, each names the node of its attribute.
    conditionals: Vec<Conditional>,
    /// Each names the node that it is about.
    conditional_branches: Vec<Conditional>,
    pub(super) macros: MacroTables,
    /// Of the `macro_rules!` that is open.
    pub(super) seams: Seams,
    /// The bytes at the start of the file that syn doesn't count.
    pub(super) skipped_bytes: usize,
}

impl Lowering {
    fn new(skipped_bytes: usize) -> Self {
        Self {
            builder: TreeBuilder::default(),
            type_shadows: HashMap::new(),
            conditionals: Vec::new(),
            conditional_branches: Vec::new(),
            macros: MacroTables::default(),
            seams: Seams::default(),
            skipped_bytes,
        }
    }

    pub fn of_file(file: &syn::File, skipped_bytes: usize, macros: Arc<ProjectMacros>) -> Self {
        let mut lowering = Self::new(skipped_bytes);
        lowering.macros.project = macros;
        lowering.node(Kind::File, Role::None, |this| {
            this.inner_attributes(&file.attrs);
            for item in &file.items {
                this.item(item);
            }
        });
        lowering
    }

    /// A file that is one expression: the body of a closure if it `runs`, and else a constant.
    pub fn of_expression(expression: &syn::Expr, runs: bool, skipped_bytes: usize) -> Self {
        let (kind, role) = if runs {
            (Kind::Closure, Role::Body)
        } else {
            (Kind::Const, Role::None)
        };
        let mut lowering = Self::new(skipped_bytes);
        lowering.node(Kind::File, Role::None, |this| {
            this.node(kind, Role::None, |this| this.expression(expression, role));
        });
        lowering
    }

    pub fn into_tree(mut self, text: String, edition: u16) -> Tree {
        let mut tree = Tree::new(Language::Rust, edition, text, self.builder);
        for conditional in &mut self.conditionals {
            conditional.node = owner_of(tree.node(conditional.node)).id;
        }
        self.conditionals.append(&mut self.conditional_branches);
        self.conditionals.sort_by_key(|it| it.node);
        tree.tables.conditionals = self.conditionals;
        tree.tables.macros = Box::new(self.macros);
        tree.tables.type_shadows = self.type_shadows;
        tree
    }

    /// Adds a node, whose tokens and children `fill` gives.
    pub(super) fn node(&mut self, kind: Kind, role: Role, fill: impl FnOnce(&mut Self)) {
        self.builder.open(kind, role);
        fill(self);
        if !self.seams.is_empty() {
            self.take_in_repetitions();
        }
        self.builder.close();
    }

    fn take_in_repetitions(&mut self) {
        let Span { start, end } = self.builder.open_span();
        let skipped = self.skipped_bytes;
        if start < end {
            let widened = self.seams.widened(start - skipped..end - skipped);
            self.builder
                .include(Span::new(widened.start + skipped, widened.end + skipped));
        }
    }

    /// Puts the open node under a condition.
    pub(super) fn compile_only_if(&mut self, cfg: Cfg) {
        let node = self.builder.open_id();
        self.conditional_branches.push(Conditional { node, cfg });
    }

    /// Widens the open node over some tokens. A token that is missing has an empty span.
    pub(super) fn include(&mut self, tokens: proc_macro2::Span) {
        let range = tokens.byte_range();
        if !range.is_empty() {
            let start = range.start + self.skipped_bytes;
            let end = range.end + self.skipped_bytes;
            self.builder.include(Span::new(start, end));
        }
    }

    pub(super) fn leaf(&mut self, kind: Kind, role: Role, tokens: proc_macro2::Span) {
        self.node(kind, role, |this| this.include(tokens));
    }

    /// Gives the open node its name.
    pub(super) fn name(&mut self, tokens: proc_macro2::Span) {
        self.leaf(Kind::Word, Role::Name, tokens);
    }

    pub(super) fn written_type(&mut self, written: &syn::Type) {
        self.leaf(Kind::Type, Role::Type, written.span());
    }

    /// Begins the open node with its outer attributes, and widens it over a token at its edge.
    pub(super) fn begin(&mut self, attributes: &[Attribute], edge: proc_macro2::Span) {
        self.outer_attributes(attributes);
        self.include(edge);
    }

    pub(super) fn outer_attributes(&mut self, attributes: &[Attribute]) {
        for attribute in attributes {
            if matches!(attribute.style, AttrStyle::Outer) {
                self.attribute(attribute);
            }
        }
    }

    pub(super) fn inner_attributes(&mut self, attributes: &[Attribute]) {
        for attribute in attributes {
            if !matches!(attribute.style, AttrStyle::Outer) {
                self.attribute(attribute);
            }
        }
    }

    pub(super) fn attribute(&mut self, attribute: &Attribute) {
        if let Some(cfg) = cfg_of(attribute) {
            let node = self.builder.next_id();
            self.conditionals.push(Conditional { node, cfg });
        }
        self.node(Kind::Attribute, Role::None, |this| {
            this.include(attribute.pound_token.span());
            this.include(attribute.bracket_token.span.join());
            this.attribute_code(attribute);
        });
    }
}

/// The whole statement, arm or item that an attribute applies to.
fn owner_of(attribute: Node<'_>) -> Node<'_> {
    let holder = attribute.parent().unwrap_or(attribute);
    holder
        .lineage()
        .take_while(|outer| {
            outer.span().start == holder.span().start
                && !outer.is(Kind::File)
                && !outer.is_bare_list()
        })
        .last()
        .unwrap_or(holder)
}
