//! Steps through the raw tokens of a macro, and tells whether they hold code.

use proc_macro2::{Delimiter, Spacing, Span, TokenStream, TokenTree};
use syn::parse::discouraged::Speculative;
use syn::parse::{ParseStream, Parser};

use crate::syntax::words::is_among;

const LONG_MARKS: &str = ":: -> => == != <= >= && || .. ... ..= << >> += -= *= /= %= ^= &= |= \
    <<= >>=";

/// One token as rustc sees it. proc-macro2 splits `=>` and `'a` in two.
pub(super) struct WholeToken {
    pub parts: Vec<TokenTree>,
    /// Empty for a group.
    pub text: String,
}

impl WholeToken {
    pub fn parse(input: ParseStream<'_>) -> syn::Result<Self> {
        let first: TokenTree = input.parse()?;
        let mut token = Self {
            text: text_of(&first),
            parts: vec![first],
        };
        while let Some(TokenTree::Punct(last)) = token.parts.last()
            && last.spacing() == Spacing::Joint
            && let Some((next, _)) = input.cursor().token_tree()
        {
            let longer = format!("{}{}", token.text, text_of(&next));
            let is_mark = matches!(next, TokenTree::Punct(_)) && is_among(&longer, LONG_MARKS);
            if token.text != "'" && !is_mark {
                break;
            }
            token.text = longer;
            token.parts.push(input.parse()?);
        }
        Ok(token)
    }

    pub fn all(tokens: TokenStream) -> Vec<Self> {
        let parser = |input: ParseStream<'_>| {
            let mut all = Vec::new();
            while !input.is_empty() {
                all.push(Self::parse(input)?);
            }
            Ok(all)
        };
        parser.parse2(tokens).unwrap_or_default()
    }

    /// What stands between its brackets, if it is a group with these.
    pub fn within(&self, delimiter: Delimiter) -> Option<TokenStream> {
        match &self.parts[0] {
            TokenTree::Group(group) if group.delimiter() == delimiter => Some(group.stream()),
            _ => None,
        }
    }

    pub fn is_word(&self) -> bool {
        matches!(self.parts[0], TokenTree::Ident(_))
    }
}

/// Empty for a group.
pub(super) fn text_of(token: &TokenTree) -> String {
    match token {
        TokenTree::Group(_) => String::new(),
        other => other.to_string(),
    }
}

/// Takes the tokens before the first of `marks`, and that mark. Without one, it takes them all.
pub(super) fn take_until(input: ParseStream<'_>, marks: &[&str]) -> (TokenStream, String) {
    let mut before = TokenStream::new();
    while let Ok(token) = WholeToken::parse(input) {
        if marks.contains(&token.text.as_str()) {
            return (before, token.text);
        }
        before.extend(token.parts);
    }
    (before, String::new())
}

/// Takes what `parser` reads. If it fails, nothing is taken.
pub(super) fn attempt<T>(
    input: ParseStream<'_>,
    parser: impl FnOnce(ParseStream<'_>) -> syn::Result<T>,
) -> Option<T> {
    let fork = input.fork();
    let parsed = parser(&fork).ok()?;
    input.advance_to(&fork);
    Some(parsed)
}

/// From the first token to the last; `None` if there are none.
pub(super) fn span_of(tokens: &TokenStream) -> Option<Span> {
    let mut spans = tokens.clone().into_iter().map(|token| token.span());
    let first = spans.next()?;
    first.join(spans.last().unwrap_or(first))
}

/// Whether these arguments of an assertion surely go on after the condition. A comma may also stand
/// between generic arguments, and a repetition may be empty.
pub(super) fn has_message(arguments: &TokenStream) -> bool {
    let tokens = WholeToken::all(arguments.clone());
    let texts: Vec<&str> = tokens.iter().map(|token| token.text.as_str()).collect();
    let has_generics = texts.windows(2).any(|pair| pair == ["::", "<"]);
    (0..texts.len()).any(|index| match texts[index..] {
        [",", message, ..] if message.ends_with('"') => true,
        [",", "$", name, ..] | [",", name, ..] => !has_generics && !matches!(name, "" | "$"),
        _ => false,
    })
}

/// Whether tokens that can't be lowered seem to hold a statement, a decision or a case.
pub(super) fn seems_to_hold_code(tokens: TokenStream) -> bool {
    let tokens = WholeToken::all(tokens);
    (0..tokens.len()).any(|index| match &tokens[index].parts[0] {
        TokenTree::Group(group) if seems_to_hold_code(group.stream()) => true,
        _ => is_sign_of_code(&tokens[..index], &tokens[index], &tokens[index + 1..]),
    })
}

fn is_sign_of_code(before: &[WholeToken], token: &WholeToken, after: &[WholeToken]) -> bool {
    let previous = before.last();
    let next = after.first();
    let is_block = |token: &WholeToken| token.within(Delimiter::Brace).is_some();
    let mut rest_of_statement = after.iter().take_while(|later| later.text != ";");
    match token.text.as_str() {
        "if" | "match" | "while" | "loop" | "let" | "return" | "matches" => true,
        "&&" | "||" | "==" | "!=" | "<=" | ">=" | "+=" | "-=" => true,
        "fn" => rest_of_statement.any(is_block),
        "for" => rest_of_statement.any(|later| later.text == "in"),
        "=>" => next.is_some_and(is_block),
        // A closure.
        "|" => previous.is_none_or(|it| is_among(&it.text, ", = move")),
        // Neither `?Sized` nor the `?name` of a log macro.
        "?" => previous.is_some() && next.is_none_or(|it| !it.is_word()),
        // Generic arguments have no space round their brackets.
        "<" | ">" => {
            previous.is_some_and(|it| are_apart(it, token))
                && next.is_some_and(|it| are_apart(token, it))
        }
        ";" => ends_with_call(before),
        _ => false,
    }
}

fn are_apart(left: &WholeToken, right: &WholeToken) -> bool {
    let end = left.parts.last().map(|it| it.span().byte_range().end);
    end < Some(right.parts[0].span().byte_range().start)
}

/// As in `list.push(1)`, but not in `fn push(n: u8)` or `struct Id(u8)`.
fn ends_with_call(tokens: &[WholeToken]) -> bool {
    let [earlier @ .., name, arguments] = tokens else {
        return false;
    };
    arguments.within(Delimiter::Parenthesis).is_some()
        && name.text.starts_with(char::is_lowercase)
        && earlier.last().is_none_or(|it| it.text != "fn")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_sure_second_argument_is_a_message() {
        let has = |text: &str| has_message(&text.parse().unwrap());
        assert!(has("f::<A, B>(), \"why\"") && has("$test, $why") && has("a, Error::Late"));
        assert!(!has("a,") && !has("f::<A, $b>($c)") && !has("$test, $($why)*"));
    }

    #[test]
    fn code_is_told_from_declarations_and_data() {
        let holds_code = |text: &str| seems_to_hold_code(text.parse().unwrap());
        for code in ["a > b", "[f(x)?]", "x, |n| n", "v.push(1);", "fn f() {}"] {
            assert!(holds_code(code), "{code}");
        }
        for other in [
            "Vec<u8>",
            "<T: ?Sized> A for B",
            "A | B, 1",
            "fn f(n: u8); struct Id(u8);",
            "bool i8 str",
        ] {
            assert!(!holds_code(other), "{other}");
        }
    }
}
