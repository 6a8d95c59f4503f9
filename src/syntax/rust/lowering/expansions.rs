//! Lowers what a macro expands to or passes through: items, statements or one expression.

use proc_macro2::TokenStream;
use syn::spanned::Spanned;
use syn::{Expr, Stmt, UnOp};

use super::calls::name_of;
use super::state::Lowering;
use crate::syntax::kinds::{Kind, Role};
use crate::syntax::rust::known_macros::KnownMacro;
use crate::syntax::rust::macro_nodes::Obstacle;
use crate::syntax::rust::macro_pieces::{BracedItem, Piece, pieces_of};
use crate::syntax::rust::macro_rules::StandIn;

/// These borrow from temporaries or name a place, which a block round them could spoil.
const UNWRAPPABLE_MACROS: [&str; 4] = ["addr_of", "addr_of_mut", "format_args", "pin"];

impl Lowering {
    /// With `counts_value`, a lone expression counts as a statement if it does something.
    pub(super) fn expansion(&mut self, tokens: TokenStream, counts_value: bool) {
        let pieces = pieces_of(tokens);
        if let [Piece::Parsed(statement)] = &pieces[..]
            && self.lone_expression(statement, counts_value)
        {
            return;
        }
        if pieces.iter().any(|piece| self.is_surely_statement(piece)) {
            self.node(Kind::Statements, Role::None, |this| this.statements(pieces));
        } else {
            self.item_pieces(pieces);
        }
    }

    pub(super) fn body(&mut self, tokens: TokenStream) {
        let pieces = pieces_of(tokens.clone());
        self.node_round(Kind::Statements, &tokens, |this| this.statements(pieces));
    }

    pub(super) fn members(&mut self, tokens: TokenStream) {
        self.item_pieces(pieces_of(tokens));
    }

    /// Tells whether `statement` was one. It may be expanded where no statement can stand before
    /// it, even with a semicolon, so its probe goes round it as round the body of a closure.
    fn lone_expression(&mut self, statement: &Stmt, counts_value: bool) -> bool {
        let role = |is_counted: bool| if is_counted { Role::Body } else { Role::None };
        if statement
            .span()
            .source_text()
            .is_some_and(|it| it.starts_with('#'))
        {
            return false;
        }
        match statement {
            Stmt::Macro(call) if self.is_expression_macro(&call.mac) => {
                let is_counted = counts_value || call.semi_token.is_some();
                let is_counted = is_counted && can_be_wrapped(&call.mac);
                self.macro_call(&call.attrs, &call.mac, role(is_counted));
            }
            Stmt::Expr(Expr::Macro(call), _) if !self.is_expression_macro(&call.mac) => {
                return false;
            }
            Stmt::Expr(value, semicolon) => {
                let is_counted = (counts_value || semicolon.is_some()) && does_something(value);
                self.expression(value, role(is_counted));
            }
            _ => return false,
        }
        true
    }

    fn is_expression_macro(&self, call: &syn::Macro) -> bool {
        let known = KnownMacro::named(&name_of(call));
        known.is_some_and(KnownMacro::is_expression) && !self.may_be_own(call)
    }

    /// Most macro calls may as well be items, before which no probe can stand.
    fn is_surely_statement(&self, piece: &Piece) -> bool {
        let Piece::Parsed(statement) = piece else {
            return false;
        };
        match &**statement {
            Stmt::Item(_) => false,
            Stmt::Local(_) => true,
            Stmt::Macro(call) => self.is_expression_macro(&call.mac),
            Stmt::Expr(Expr::Macro(call), _) => self.is_expression_macro(&call.mac),
            Stmt::Expr(Expr::Path(path), _) => StandIn::of(&path.path).is_none(),
            Stmt::Expr(..) => true,
        }
    }

    fn statements(&mut self, pieces: Vec<Piece>) {
        for piece in pieces {
            match piece {
                Piece::Parsed(statement) => self.statement(&statement),
                Piece::Braced(item) => self.braced_item(&item),
                Piece::Unreadable(tokens) => self.closed_code(&tokens, Obstacle::Unreadable),
            }
        }
    }

    fn item_pieces(&mut self, pieces: Vec<Piece>) {
        for piece in pieces {
            match piece {
                Piece::Parsed(statement) => self.statement_among_items(&statement),
                Piece::Braced(item) => self.braced_item(&item),
                Piece::Unreadable(tokens) => self.closed(tokens, Obstacle::Unreadable),
            }
        }
    }

    fn statement_among_items(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Macro(call) => self.item_macro_call(&call.attrs, &call.mac),
            Stmt::Expr(Expr::Macro(call), _) => self.item_macro_call(&call.attrs, &call.mac),
            other => self.statement(other),
        }
    }

    fn braced_item(&mut self, item: &BracedItem) {
        let kind = if item.is_function {
            Kind::Function
        } else {
            Kind::Class
        };
        self.node(kind, Role::None, |this| {
            this.begin(&item.attributes, item.start);
            this.include(item.body.span());
            if !item.is_function {
                return this.members(item.body.stream());
            }
            if let Some(keyword) = item.constness {
                this.leaf(Kind::Modifiers, Role::None, keyword);
            }
            if let Some(name) = item.name {
                this.name(name);
            }
            match syn::parse2(proc_macro2::TokenTree::from(item.body.clone()).into()) {
                Ok(block) => this.block(&block, Role::Body, &[]),
                Err(_) => this.node(Kind::Block, Role::Body, |this| {
                    this.include(item.body.span());
                    this.statements(pieces_of(item.body.stream()));
                }),
            }
        });
    }
}

fn can_be_wrapped(call: &syn::Macro) -> bool {
    !UNWRAPPABLE_MACROS.contains(&name_of(call).as_str())
}

/// Any other expression only names a place or puts a value together. The macro may stand for it
/// in a pattern or on the left of `=`, where a block with a probe would mean something else.
fn does_something(value: &Expr) -> bool {
    match value {
        Expr::If(_) | Expr::Match(_) | Expr::Loop(_) | Expr::While(_) | Expr::ForLoop(_) => true,
        Expr::Return(_) | Expr::Break(_) | Expr::Continue(_) | Expr::Yield(_) => true,
        Expr::Assign(_) | Expr::Binary(_) | Expr::Cast(_) => true,
        Expr::Await(_) | Expr::Try(_) | Expr::MethodCall(_) => true,
        Expr::Unary(unary) => matches!(unary.op, UnOp::Not(_)),
        Expr::Paren(paren) => does_something(&paren.expr),
        Expr::Macro(call) => can_be_wrapped(&call.mac),
        Expr::Call(call) => !may_be_constructor(&call.func) || call.args.iter().any(is_computed),
        Expr::Tuple(tuple) => tuple.elems.iter().any(is_computed),
        Expr::Struct(literal) => literal.fields.iter().any(|field| is_computed(&field.expr)),
        _ => false,
    }
}

fn is_computed(part: &Expr) -> bool {
    !matches!(part, Expr::Macro(_)) && does_something(part)
}

fn may_be_constructor(called: &Expr) -> bool {
    let Expr::Path(path) = called else {
        return false;
    };
    // The name of a stand-in begins with `_`.
    let last = path.path.segments.last();
    last.is_some_and(|last| !last.ident.to_string().starts_with(char::is_lowercase))
}
