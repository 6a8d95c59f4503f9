//! Lowers blocks, statements and patterns.

use syn::spanned::Spanned;
use syn::{Attribute, Expr, Pat, Stmt};

use super::state::Lowering;
use crate::syntax::kinds::{Kind, Role};
use crate::syntax::rust::macro_rules::StandIn;

impl Lowering {
    /// syn keeps a block's inner attributes among those of its owner.
    pub(super) fn block(&mut self, block: &syn::Block, role: Role, of_owner: &[Attribute]) {
        if let [Stmt::Expr(Expr::Path(name), None)] = &block.stmts[..]
            && StandIn::of(&name.path) == Some(StandIn::Block)
        {
            return self.leaf(Kind::Metavariable, role, name.span());
        }
        self.node(Kind::Block, role, |this| {
            this.include(block.brace_token.span.join());
            this.inner_attributes(of_owner);
            for statement in &block.stmts {
                this.statement(statement);
            }
        });
    }

    pub(super) fn statement(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Local(local) => self.local(local),
            Stmt::Item(item) => self.item(item),
            Stmt::Expr(Expr::Verbatim(tokens), Some(semicolon)) if tokens.is_empty() => {
                self.leaf(Kind::Empty, Role::None, semicolon.span());
            }
            Stmt::Expr(expression, None) => self.expression(expression, Role::None),
            Stmt::Expr(expression, Some(semicolon)) => {
                self.node(Kind::Statement, Role::None, |this| {
                    this.expression(expression, Role::None);
                    this.include(semicolon.span());
                });
            }
            Stmt::Macro(call) => {
                self.note_macro(&call.mac);
                match call.semi_token {
                    None => self.macro_call(&call.attrs, &call.mac, Role::None),
                    Some(semicolon) => self.node(Kind::Statement, Role::None, |this| {
                        this.macro_call(&call.attrs, &call.mac, Role::None);
                        this.include(semicolon.span());
                    }),
                }
            }
        }
    }

    fn local(&mut self, local: &syn::Local) {
        self.node(Kind::Let, Role::None, |this| {
            this.begin(&local.attrs, local.let_token.span);
            this.pattern(&local.pat, Role::Pattern);
            if let Some(init) = &local.init {
                this.expression(&init.expr, Role::Value);
                if let Some((_, branch)) = &init.diverge {
                    this.expression(branch, Role::Else);
                }
            }
            this.include(local.semi_token.span());
        });
    }

    /// A pattern's type or guard becomes its sibling.
    pub(super) fn pattern(&mut self, pattern: &Pat, role: Role) {
        match pattern {
            Pat::Type(typed) => self.typed_pattern(typed),
            Pat::Guard(guarded) => {
                self.pattern(&guarded.pat, role);
                self.expression(&guarded.guard, Role::Guard);
            }
            Pat::Range(range) => self.node(Kind::Range, role, |this| this.range_parts(range)),
            Pat::Or(alternatives) => self.node(Kind::Alternatives, role, |this| {
                this.include(alternatives.leading_vert.span());
                for alternative in &alternatives.cases {
                    this.pattern(alternative, Role::Value);
                }
            }),
            _ => self.node(Kind::Pattern, role, |this| this.pattern_parts(pattern)),
        }
    }

    pub(super) fn typed_pattern(&mut self, typed: &syn::PatType) {
        self.pattern(&typed.pat, Role::Pattern);
        self.written_type(&typed.ty);
    }

    fn pattern_parts(&mut self, pattern: &Pat) {
        self.include(pattern.span());
        match pattern {
            Pat::Ident(named) => {
                self.leaf(Kind::Binding, Role::Name, named.ident.span());
                if let Some((_, inner)) = &named.subpat {
                    self.pattern(inner, Role::None);
                }
            }
            Pat::Const(_) | Pat::Macro(_) => {}
            _ => syn::visit::visit_pat(self, pattern),
        }
    }
}
