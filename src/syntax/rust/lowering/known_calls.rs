//! Lowers the arguments of the well-known macros that have a grammar of their own.

use proc_macro2::{Delimiter, Group, TokenStream};
use syn::parse::{Parse, ParseStream, Parser};
use syn::spanned::Spanned;
use syn::{Attribute, Expr, Pat, Token};

use super::state::Lowering;
use crate::syntax::kinds::{Kind, Role};
use crate::syntax::rust::assertions::message_of;
use crate::syntax::rust::cfg_branches::{Branch, of_cfg_if, of_cfg_select};
use crate::syntax::rust::known_macros::KnownMacro;
use crate::syntax::rust::macro_nodes::Obstacle;
use crate::syntax::rust::macro_tokens::{WholeToken, seems_to_hold_code, span_of, take_until};

/// The arguments of `matches!`.
struct Matches {
    value: Expr,
    pattern: Pat,
    guard: Option<Expr>,
}

impl Parse for Matches {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let value = input.parse()?;
        input.parse::<Token![,]>()?;
        let pattern = Pat::parse_multi_with_leading_vert(input)?;
        let guard = match input.parse::<Option<Token![if]>>()? {
            Some(_) => Some(input.parse()?),
            None => None,
        };
        input.parse::<Option<Token![,]>>()?;
        Ok(Self {
            value,
            pattern,
            guard,
        })
    }
}

struct Assertion {
    condition: Expr,
    message: TokenStream,
}

impl Parse for Assertion {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let condition = input.parse()?;
        if !input.is_empty() {
            input.parse::<Token![,]>()?;
        }
        let message = input.parse()?;
        Ok(Self { condition, message })
    }
}

/// One of `lazy_static!` or `thread_local!`.
struct LazyStatic {
    attributes: Vec<Attribute>,
    keyword: Token![static],
    name: syn::Ident,
    written_type: syn::Type,
    value: Expr,
}

impl Parse for LazyStatic {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let attributes = Attribute::parse_outer(input)?;
        input.parse::<syn::Visibility>()?;
        let keyword = input.parse()?;
        input.parse::<Option<Token![ref]>>()?;
        let name = input.parse()?;
        input.parse::<Token![:]>()?;
        let written_type = input.parse()?;
        input.parse::<Token![=]>()?;
        let value = input.parse()?;
        input.parse::<Option<Token![;]>>()?;
        Ok(Self {
            attributes,
            keyword,
            name,
            written_type,
            value,
        })
    }
}

/// An arm of the `select!` of tokio, futures or crossbeam.
struct SelectArm {
    head: TokenStream,
    body: Expr,
}

impl Parse for SelectArm {
    fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        // Such as `biased;`.
        if input.peek2(Token![;]) {
            take_until(input, &[";"]);
        }
        let (head, _) = take_until(input, &["=>"]);
        if head.is_empty() {
            return Err(input.error("an arm is expected"));
        }
        let body = Expr::parse_with_earlier_boundary_rule(input)?;
        input.parse::<Option<Token![,]>>()?;
        Ok(Self { head, body })
    }
}

fn parse_all<T: Parse>(tokens: TokenStream) -> syn::Result<Vec<T>> {
    let parser = |input: ParseStream<'_>| {
        let mut all = Vec::new();
        while !input.is_empty() {
            all.push(input.parse()?);
        }
        Ok(all)
    };
    parser.parse2(tokens)
}

impl Lowering {
    /// If the tokens can't be parsed, nothing is lowered.
    pub(super) fn known_arguments(
        &mut self,
        known: KnownMacro,
        tokens: TokenStream,
    ) -> syn::Result<()> {
        match known {
            KnownMacro::Tokens => {}
            KnownMacro::Values => self.values(tokens),
            KnownMacro::Prints => self.closed(tokens, Obstacle::TokensMatter),
            KnownMacro::Body => self.body(tokens),
            KnownMacro::Wrapper => self.expansion(tokens, true),
            KnownMacro::Assert | KnownMacro::Ensure => self.assertion(known, tokens)?,
            KnownMacro::Matches => self.matches_parts(&syn::parse2(tokens)?),
            KnownMacro::CfgIf => self.branches(of_cfg_if.parse2(tokens)?),
            KnownMacro::CfgSelect => self.branches(of_cfg_select.parse2(tokens)?),
            KnownMacro::Statics => {
                for declaration in parse_all(tokens)? {
                    self.lazy_static(&declaration);
                }
            }
            KnownMacro::Select => {
                for arm in parse_all(tokens)? {
                    self.select_arm(arm);
                }
            }
        }
        Ok(())
    }

    fn matches_parts(&mut self, matches: &Matches) {
        self.expression(&matches.value, Role::Value);
        self.pattern(&matches.pattern, Role::Pattern);
        if let Some(guard) = &matches.guard {
            self.expression(guard, Role::Then);
        }
    }

    fn assertion(&mut self, known: KnownMacro, tokens: TokenStream) -> syn::Result<()> {
        let Assertion { condition, message } = syn::parse2(tokens.clone())?;
        // A repetition may be empty, and leave the assertion without its message.
        let has_message = span_of(&message)
            .and_then(|span| span.source_text())
            .is_some_and(|text| !text.starts_with("$("));
        if !has_message {
            let is_plain = known == KnownMacro::Assert && message.is_empty();
            let Some(implied) = message_of(&condition).filter(|_| is_plain) else {
                if seems_to_hold_code(tokens.clone()) || matches!(condition, Expr::Unary(_)) {
                    self.closed_code(&tokens, Obstacle::Assertion);
                }
                return Ok(());
            };
            self.macros.messages.insert(self.builder.next_id(), implied);
        }
        self.expression(&condition, Role::None);
        self.values(message);
        Ok(())
    }

    fn lazy_static(&mut self, declaration: &LazyStatic) {
        self.node(Kind::Item, Role::None, |this| {
            this.begin(&declaration.attributes, declaration.keyword.span);
            this.name(declaration.name.span());
            this.written_type(&declaration.written_type);
            match &declaration.value {
                constant @ Expr::Const(_) => this.expression(constant, Role::Value),
                value => this.node(Kind::Deferred, Role::None, |this| {
                    this.expression(value, Role::Body)
                }),
            }
        });
    }

    /// Tells whether the tokens are arms for a `match` in a macro's body. That `match` is out of
    /// sight, so each arm counts whole, as one of `select!` does.
    pub(super) fn passed_arms(&mut self, tokens: &TokenStream) -> bool {
        let Ok(arms) = parse_all::<syn::Arm>(tokens.clone()) else {
            return false;
        };
        for arm in arms {
            self.node(Kind::Arm, Role::None, |this| {
                this.outer_attributes(&arm.attrs);
                this.node(Kind::Other, Role::Pattern, |this| match &arm.pat {
                    Pat::Guard(guarded) => {
                        this.pattern(&guarded.pat, Role::None);
                        this.expression(&guarded.guard, Role::None);
                    }
                    pattern => this.pattern(pattern, Role::None),
                });
                this.expression(&arm.body, Role::Body);
            });
        }
        true
    }

    fn select_arm(&mut self, SelectArm { head, body }: SelectArm) {
        self.node(Kind::Arm, Role::None, |this| {
            this.node(Kind::Other, Role::Pattern, |this| {
                this.include(head.span());
                this.select_head(head);
            });
            this.expression(&body, Role::Body);
        });
    }

    /// `pattern = future, if condition`, or `recv(channel) -> pattern`, or a word such as `else`.
    fn select_head(&mut self, head: TokenStream) {
        let split = |input: ParseStream<'_>| {
            let (before, mark) = take_until(input, &["=", "->"]);
            Ok((before, mark, input.parse::<TokenStream>()?))
        };
        let Ok((before, mark, after)) = split.parse2(head) else {
            return;
        };
        if mark == "=" {
            self.pattern_among(before);
            return self.values(after);
        }
        for token in WholeToken::all(before) {
            self.values(token.within(Delimiter::Parenthesis).unwrap_or_default());
        }
        self.pattern_among(after);
    }

    fn pattern_among(&mut self, tokens: TokenStream) {
        if let Ok(pattern) = Pat::parse_multi_with_leading_vert.parse2(tokens) {
            self.pattern(&pattern, Role::None);
        }
    }

    fn branches(&mut self, branches: Vec<Branch>) {
        for Branch { cfg, tokens } in branches {
            let content = match syn::parse2::<Group>(tokens.clone()) {
                Ok(group) if group.delimiter() == Delimiter::Brace => group.stream(),
                _ => tokens.clone(),
            };
            self.node_round(Kind::Members, &tokens, |this| {
                this.compile_only_if(cfg);
                this.expansion(content, true);
            });
        }
    }
}
