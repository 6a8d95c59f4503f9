//! The branches of `cfg_if!` and `cfg_select!`, each with the condition under which it is compiled.

use proc_macro2::{TokenStream, TokenTree};
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Expr, Token};

use super::attributes::{cfg_of, parse_condition};
use super::macro_rules::StandIn;
use super::macro_tokens::take_until;
use crate::syntax::cfg::Cfg;

pub(super) struct Branch {
    pub cfg: Cfg,
    /// With its braces, if it has any.
    pub tokens: TokenStream,
}

/// Only the first branch whose condition holds is compiled.
#[derive(Default)]
struct Chain {
    branches: Vec<Branch>,
    earlier: Vec<Cfg>,
}

impl Chain {
    /// A condition that isn't understood is taken to rule nothing out.
    fn add(&mut self, condition: Option<Cfg>, tokens: TokenStream) {
        let none_earlier = Cfg::Not(Box::new(Cfg::Any(self.earlier.clone())));
        let all = [none_earlier].into_iter().chain(condition.clone());
        self.branches.push(Branch {
            cfg: Cfg::All(all.collect()),
            tokens,
        });
        self.earlier.extend(condition);
    }
}

pub(super) fn of_cfg_if(input: ParseStream<'_>) -> syn::Result<Vec<Branch>> {
    let mut chain = Chain::default();
    while !input.is_empty() {
        input.parse::<Option<Token![else]>>()?;
        input.parse::<Option<Token![if]>>()?;
        let condition = Attribute::parse_outer(input)?.first().and_then(cfg_of);
        let body: proc_macro2::Group = input.parse()?;
        chain.add(condition, TokenTree::from(body).into());
    }
    Ok(chain.branches)
}

pub(super) fn of_cfg_select(input: ParseStream<'_>) -> syn::Result<Vec<Branch>> {
    let mut chain = Chain::default();
    while !input.is_empty() {
        let (head, _) = take_until(input, &["=>"]);
        let is_readable = !StandIn::is_among(&head);
        let condition = parse_condition.parse2(head).ok().flatten();

        let end = input.fork();
        if end.peek(syn::token::Brace) {
            end.parse::<TokenTree>()?;
        } else {
            end.parse::<Expr>()?;
        }
        let mut tokens = TokenStream::new();
        while input.cursor() < end.cursor() {
            tokens.extend([input.parse::<TokenTree>()?]);
        }
        input.parse::<Option<Token![,]>>()?;
        chain.add(condition.filter(|_| is_readable), tokens);
    }
    Ok(chain.branches)
}
