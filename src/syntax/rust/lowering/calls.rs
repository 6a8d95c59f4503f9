//! Lowers the code among the arguments of a macro call.

use std::sync::Arc;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Attribute, Expr, Token};

use super::state::Lowering;
use crate::syntax::kinds::{Kind, Role};
use crate::syntax::rust::known_macros::KnownMacro;
use crate::syntax::rust::macro_nodes::Obstacle;
use crate::syntax::rust::macro_rules::{Argument, Fragment, Position, StandIn};
use crate::syntax::rust::macro_tokens::{
    attempt, has_message, seems_to_hold_code, span_of, take_until,
};

/// What stands between the values of `vec!`, `json!`, a log macro and their like.
const SEPARATORS: [&str; 5] = [",", ";", ":", "=", "=>"];

/// The last part of its path.
pub(super) fn name_of(call: &syn::Macro) -> String {
    let last = call.path.segments.last();
    last.map(|it| it.ident.to_string()).unwrap_or_default()
}

impl Lowering {
    /// A call that stands as a statement or an expression.
    pub(super) fn macro_call(&mut self, attributes: &[Attribute], call: &syn::Macro, role: Role) {
        self.call_node(attributes, call, role, false);
    }

    /// A call that stands among items.
    pub(super) fn item_macro_call(&mut self, attributes: &[Attribute], call: &syn::Macro) {
        self.call_node(attributes, call, Role::None, true);
    }

    fn call_node(
        &mut self,
        attributes: &[Attribute],
        call: &syn::Macro,
        role: Role,
        is_item: bool,
    ) {
        let kind = match StandIn::of(&call.path).filter(|_| call.tokens.is_empty()) {
            Some(StandIn::Item) => Kind::Item,
            Some(_) => Kind::Metavariable,
            None => Kind::Macro,
        };
        self.node(kind, role, |this| match kind {
            Kind::Macro => this.macro_parts(attributes, call, is_item),
            _ => this.begin(attributes, call.path.span()),
        });
    }

    /// Fills the open node with a macro call.
    fn macro_parts(&mut self, attributes: &[Attribute], call: &syn::Macro, is_item: bool) {
        self.begin(attributes, call.delimiter.span().join());
        self.name(call.path.span());

        let name = name_of(call);
        let known = KnownMacro::named(&name);
        let tokens = call.tokens.clone();
        if !self.may_be_own(call) || known.is_some_and(KnownMacro::is_often_copied) {
            return self.foreign_arguments(known, tokens);
        }

        let project = Arc::clone(&self.macros.project);
        match project.arguments(&name, &tokens) {
            // The project's macro of this name may not be the one in scope.
            Some(_) if known.is_some_and(|it| it.may_print(has_message(&tokens))) => {
                self.closed(tokens, Obstacle::TokensMatter);
            }
            Some(arguments) => {
                self.macros.own_calls.insert(self.builder.open_id());
                for argument in arguments {
                    self.own_argument(argument, is_item);
                }
            }
            None if known.is_some() => self.foreign_arguments(known, tokens),
            None => self.closed(tokens, Obstacle::TokensMatter),
        }
    }

    pub(super) fn may_be_own(&self, call: &syn::Macro) -> bool {
        let root = call.path.segments.first().map(|it| it.ident.to_string());
        let is_standard = matches!(root.as_deref(), Some("std" | "core" | "alloc"));
        !is_standard && self.macros.project.has(&name_of(call))
    }

    fn foreign_arguments(&mut self, known: Option<KnownMacro>, tokens: TokenStream) {
        let Some(known) = known else {
            return self.closed(tokens, Obstacle::UnknownMacro);
        };
        if self.known_arguments(known, tokens.clone()).is_err() {
            self.closed(tokens, Obstacle::Unreadable);
        }
    }

    fn own_argument(&mut self, argument: Argument, is_item: bool) {
        let Argument {
            fragment,
            tokens,
            position,
            must_stay,
        } = argument;
        let is_constant = position == Position::Constant && fragment != Fragment::Item;
        if must_stay {
            if !is_constant {
                self.closed(tokens, Obstacle::TokensMatter);
            }
            return;
        }

        let fill = |this: &mut Self| this.fragment(fragment, position, tokens.clone());
        if is_constant {
            self.node_round(Kind::Const, &tokens, fill);
        } else if is_item && fragment != Fragment::Item && !holds_items(&tokens) {
            self.node_round(Kind::Deferred, &tokens, fill);
        } else {
            fill(self);
        }
    }

    fn fragment(&mut self, fragment: Fragment, position: Position, tokens: TokenStream) {
        match fragment {
            Fragment::Item => self.members(tokens),
            Fragment::Tokens if position != Position::Value && !is_list(&tokens) => {
                if !self.passed_arms(&tokens) {
                    self.expansion(tokens, false);
                }
            }
            // The brackets may be those of a call's arguments, a pattern or an `impl`.
            Fragment::Token if position != Position::Value && !is_block(&tokens) => {
                self.closed(tokens, Obstacle::Unreadable);
            }
            Fragment::Token if is_block(&tokens) && holds_items(&tokens) => {
                for token in tokens {
                    if let TokenTree::Group(group) = token {
                        self.members(group.stream());
                    }
                }
            }
            Fragment::Statement => self.values(without_let(tokens)),
            _ => self.values(tokens),
        }
    }

    pub(super) fn node_round(
        &mut self,
        kind: Kind,
        tokens: &TokenStream,
        fill: impl FnOnce(&mut Self),
    ) {
        if let Some(span) = span_of(tokens) {
            self.node(kind, Role::None, |this| {
                this.include(span);
                fill(this);
            });
        }
    }

    /// Notes tokens that get no nodes, if they seem to hold code.
    pub(super) fn closed(&mut self, tokens: TokenStream, obstacle: Obstacle) {
        if seems_to_hold_code(tokens.clone()) {
            self.closed_code(&tokens, obstacle);
        }
    }

    pub(super) fn closed_code(&mut self, tokens: &TokenStream, obstacle: Obstacle) {
        self.node_round(Kind::Tokens, tokens, |this| {
            let node = this.builder.open_id();
            this.macros.obstacles.insert(node, obstacle);
        });
    }

    /// Lowers the expressions between separators.
    pub(super) fn values(&mut self, tokens: TokenStream) {
        let parser = |input: ParseStream<'_>| {
            while !input.is_empty() {
                if let Some(value) = attempt(input, whole_value) {
                    self.expression(&value, Role::None);
                } else if attempt(input, value_prefix).is_some() {
                    continue;
                }
                let (unread, _) = take_until(input, &SEPARATORS);
                self.unread_value(unread);
            }
            Ok(())
        };
        // It takes all tokens, whatever they are.
        let _: syn::Result<()> = parser.parse2(tokens);
    }

    /// A group that is no expression may hold some, as an object in `json!` does.
    fn unread_value(&mut self, tokens: TokenStream) {
        match syn::parse2::<proc_macro2::Group>(tokens.clone()) {
            Ok(group) if !has_statements(group.stream()) => self.values(group.stream()),
            _ => self.closed(tokens, Obstacle::Unreadable),
        }
    }
}

fn whole_value(input: ParseStream<'_>) -> syn::Result<Expr> {
    let value = input.parse()?;
    let is_whole = input.is_empty()
        || input.peek(Token![,])
        || input.peek(Token![;])
        || input.peek(Token![:])
        || input.peek(Token![=>]);
    if !is_whole {
        return Err(input.error("a separator is expected"));
    }
    Ok(value)
}

/// The `?` or `%` of a log macro's field, or the `if` of a precondition in `select!`.
fn value_prefix(input: ParseStream<'_>) -> syn::Result<()> {
    let prefix: TokenTree = input.parse()?;
    if !matches!(prefix.to_string().as_str(), "?" | "%" | "if") {
        return Err(input.error("a prefix is expected"));
    }
    whole_value(&input.fork()).map(drop)
}

/// The value of a `let`, and any other statement as it is.
fn without_let(statement: TokenStream) -> TokenStream {
    let value = |input: ParseStream<'_>| {
        input.parse::<Token![let]>()?;
        take_until(input, &["="]);
        input.parse::<TokenStream>()
    };
    value.parse2(statement.clone()).unwrap_or(statement)
}

/// Whether they are expressions with a comma among them.
fn is_list(tokens: &TokenStream) -> bool {
    let list = Punctuated::<Expr, Token![,]>::parse_terminated.parse2(tokens.clone());
    list.is_ok_and(|list| list.len() > 1 || list.trailing_punct())
}

fn is_block(tokens: &TokenStream) -> bool {
    let group = syn::parse2::<proc_macro2::Group>(tokens.clone());
    group.is_ok_and(|group| group.delimiter() == Delimiter::Brace)
}

fn has_statements(tokens: TokenStream) -> bool {
    let mut tokens = tokens.into_iter();
    tokens.any(|token| matches!(token, TokenTree::Punct(mark) if mark.as_char() == ';'))
}

/// Whether they are nothing but items, with or without braces round them.
fn holds_items(tokens: &TokenStream) -> bool {
    let content = match syn::parse2::<proc_macro2::Group>(tokens.clone()) {
        Ok(group) => group.stream(),
        Err(_) => tokens.clone(),
    };
    let is_no_call = |item: &syn::Item| !matches!(item, syn::Item::Macro(_));
    syn::parse2::<syn::File>(content).is_ok_and(|file| file.items.iter().any(is_no_call))
}
