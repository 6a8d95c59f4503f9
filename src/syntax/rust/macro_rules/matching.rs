//! Tries a rule's matcher on the tokens of a call, as rustc does.

use proc_macro2::{Group, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::{ParseStream, Parser};
use syn::{Expr, Pat, Token};

use super::matcher::{Fragment, Matcher, Part};
use crate::syntax::rust::macro_tokens::{WholeToken, attempt, text_of};

/// What a metavariable took, once.
pub(super) struct Capture<'m> {
    pub name: &'m str,
    pub fragment: Fragment,
    pub tokens: TokenStream,
}

impl Matcher {
    /// Those that may hold code, in source order; `None` if the tokens don't match.
    pub(super) fn captures(&self, tokens: TokenStream) -> Option<Vec<Capture<'_>>> {
        let mut captures = Vec::new();
        match_all(&self.0, tokens, &mut captures).ok()?;
        Some(captures)
    }
}

fn match_all<'m>(
    parts: &'m [Part],
    tokens: TokenStream,
    captures: &mut Vec<Capture<'m>>,
) -> syn::Result<()> {
    (|input: ParseStream<'_>| match_parts(parts, input, captures)).parse2(tokens)
}

fn match_parts<'m>(
    parts: &'m [Part],
    input: ParseStream<'_>,
    captures: &mut Vec<Capture<'m>>,
) -> syn::Result<()> {
    for part in parts {
        let is_matched = match part {
            Part::Token(text) => text_of(&input.parse()?) == *text,
            Part::Group(delimiter, parts) => {
                let group: Group = input.parse()?;
                group.delimiter() == *delimiter
                    && match_all(parts, group.stream(), captures).is_ok()
            }
            Part::Variable(name, fragment) => {
                let tokens = take_fragment(*fragment, input)?;
                captures.extend(fragment.may_hold_code().then_some(Capture {
                    name,
                    fragment: *fragment,
                    tokens,
                }));
                true
            }
            Part::Repetition {
                parts,
                separator,
                operator,
            } => {
                let most = if *operator == '?' { 1 } else { usize::MAX };
                repeat(parts, separator, most, input, captures) > 0 || *operator != '+'
            }
        };
        if !is_matched {
            return Err(input.error("the rule expects another token"));
        }
    }
    Ok(())
}

/// Matches `parts` as often as it can, and tells how often that was.
fn repeat<'m>(
    parts: &'m [Part],
    separator: &'m [Part],
    most: usize,
    input: ParseStream<'_>,
    captures: &mut Vec<Capture<'m>>,
) -> usize {
    let mut count = 0;
    while count < most && !input.is_empty() {
        let start = input.cursor();
        let mut fresh = Vec::new();
        let matched = attempt(input, |input| {
            if count > 0 {
                match_parts(separator, input, &mut fresh)?;
            }
            match_parts(parts, input, &mut fresh)
        });
        if matched.is_none() || input.cursor() == start {
            break;
        }
        captures.append(&mut fresh);
        count += 1;
    }
    count
}

fn take_fragment(fragment: Fragment, input: ParseStream<'_>) -> syn::Result<TokenStream> {
    let mut cursor = input.cursor();
    skip_fragment(fragment, input)?;
    let mut tokens = TokenStream::new();
    while cursor < input.cursor()
        && let Some((token, next)) = cursor.token_tree()
    {
        tokens.extend([token]);
        cursor = next;
    }
    Ok(tokens)
}

fn skip_fragment(fragment: Fragment, input: ParseStream<'_>) -> syn::Result<()> {
    match fragment {
        Fragment::Block if input.peek(syn::token::Brace) => input.parse::<Group>().map(drop),
        Fragment::Block => Err(input.error("a block is expected")),
        Fragment::Expression if input.peek(Token![let]) => Err(input.error("`let` is no value")),
        Fragment::Expression => input.parse::<Expr>().map(drop),
        Fragment::Item => input.parse::<syn::Item>().map(drop),
        Fragment::Lifetime => input.parse::<syn::Lifetime>().map(drop),
        Fragment::Literal => input.parse::<syn::Lit>().map(drop),
        Fragment::Meta => input.parse::<syn::Meta>().map(drop),
        Fragment::Name if input.peek(Token![_]) => Err(input.error("`_` is no name")),
        Fragment::Name => syn::Ident::parse_any(input).map(drop),
        Fragment::Path => input.parse::<syn::Path>().map(drop),
        Fragment::Pattern => Pat::parse_multi_with_leading_vert(input).map(drop),
        Fragment::PatternParameter => Pat::parse_single(input).map(drop),
        Fragment::Statement => skip_statement(input),
        Fragment::Token => WholeToken::parse(input).map(drop),
        Fragment::Tokens => skip_rest(input),
        Fragment::Type => input.parse::<syn::Type>().map(drop),
        Fragment::Visibility => input.parse::<syn::Visibility>().map(drop),
    }
}

/// Parsing a `TokenStream` would leave a fork in a state that nothing can advance to.
fn skip_rest(input: ParseStream<'_>) -> syn::Result<()> {
    input.parse::<TokenTree>()?;
    while !input.is_empty() {
        input.parse::<TokenTree>()?;
    }
    Ok(())
}

/// A statement without its semicolon.
fn skip_statement(input: ParseStream<'_>) -> syn::Result<()> {
    if input.peek(Token![let]) {
        while !input.is_empty() && !input.peek(Token![;]) {
            input.parse::<TokenTree>()?;
        }
        return Ok(());
    }
    if attempt(input, Expr::parse_with_earlier_boundary_rule).is_none() {
        input.parse::<syn::Item>()?;
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::super::matcher::rules_of;

    fn captured(matcher: &str, call: &str) -> Option<Vec<String>> {
        let rules = rules_of(format!("({matcher}) => {{}}").parse().unwrap()).unwrap();
        let captures = rules[0].matcher.captures(call.parse().unwrap())?;
        Some(captures.iter().map(|it| it.tokens.to_string()).collect())
    }

    #[test]
    fn repetitions_groups_and_plain_tokens_are_matched() {
        let matcher = "$($key:ident => [$value:expr]),+ $(,)? ; $($rest:tt)*";
        assert_eq!(
            captured(matcher, "a => [1 + 2], b => [x], ; y z").unwrap(),
            ["1 + 2", "x", "y z"]
        );
        assert_eq!(captured(matcher, "; y"), None);
        assert_eq!(captured(matcher, "a => (1);"), None);
    }
}
