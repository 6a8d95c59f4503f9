//! Lowers the code among the arguments of a macro call.

use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::{Attribute, Expr, Pat, Token};

use super::state::Lowering;
use crate::syntax::kinds::Role;
use crate::syntax::rust::known_macros::KnownMacro;

/// The arguments of `matches!`.
struct Matches {
    value: Expr,
    pattern: Pat,
    guard: Option<Expr>,
}

impl Matches {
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

impl Lowering {
    /// Fills the open node with a macro call.
    pub(super) fn macro_parts(&mut self, attributes: &[Attribute], call: &syn::Macro) {
        self.begin(attributes, call.delimiter.span().join());
        self.name(call.path.span());

        let name = call.path.segments.last().map(|last| last.ident.to_string());
        match KnownMacro::named(&name.unwrap_or_default()) {
            Some(KnownMacro::Matches) => self.matches_parts(call),
            Some(KnownMacro::Values) => {
                let parsed = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
                for argument in &parsed.unwrap_or_default() {
                    self.expression(argument, Role::None);
                }
            }
            Some(KnownMacro::Tokens) | None => {}
        }
    }

    fn matches_parts(&mut self, call: &syn::Macro) {
        let Ok(matches) = call.parse_body_with(Matches::parse) else {
            return;
        };
        self.expression(&matches.value, Role::Value);
        self.pattern(&matches.pattern, Role::Pattern);
        if let Some(guard) = &matches.guard {
            self.expression(guard, Role::Then);
        }
    }
}
