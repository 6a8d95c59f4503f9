//! Source text as tokens, for the questions that need no tree.

use super::lexeme::TokenKind;
use super::span::Span;
use crate::language::Language;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token<'t> {
    pub kind: TokenKind,
    pub text: &'t str,
    pub span: Span,
}

/// The tokens of `text`, comments included. It never fails: what is unclosed runs to the end.
pub(crate) fn tokens_and_comments(
    text: &str,
    language: Language,
) -> impl Iterator<Item = Token<'_>> {
    let syntax = language.syntax();
    let mut end = 0;
    std::iter::from_fn(move || {
        let rest = text[end..].trim_start();
        if rest.is_empty() {
            return None;
        }

        let start = text.len() - rest.len();
        let lexeme = syntax.first_lexeme(rest);
        end = start + lexeme.length;
        Some(Token {
            kind: lexeme.kind,
            text: &text[start..end],
            span: Span::new(start, end),
        })
    })
}

/// The tokens of `text` that aren't comments.
pub(crate) fn code_tokens(text: &str, language: Language) -> impl Iterator<Item = Token<'_>> {
    tokens_and_comments(text, language).filter(|token| token.kind != TokenKind::Comment)
}

/// The text of each token that isn't a comment.
pub(crate) fn tokens(text: &str, language: Language) -> impl Iterator<Item = &str> {
    code_tokens(text, language).map(|token| token.text)
}

/// `text` on one line, without its comments.
pub(crate) fn one_line(text: &str, language: Language) -> String {
    let mut line = String::new();
    let mut previous_end = 0;
    for token in code_tokens(text, language) {
        let gap = &text[previous_end..token.span.start];
        let is_wrapped_call = token.text == "." && gap.contains(['\n', '\r']);
        if !gap.is_empty() && !line.is_empty() && !is_wrapped_call {
            line.push(' ');
        }

        for character in token.text.chars() {
            match character {
                '\n' | '\r' => line.push(' '),
                _ => line.push(character),
            }
        }
        previous_end = token.span.end;
    }
    line
}

#[cfg(test)]
mod tests {
    use super::*;

    fn spaced(text: &str, language: Language) -> String {
        tokens(text, language).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn strings_and_comments_hide_their_brackets() {
        let rust = r##"f::<'a>('(', r#"")"#, "\")") /* ( /* ( */ */ // ("##;
        let expected = r##"f : : < ' a > ( '(' , r#"")"# , "\")" )"##;
        assert_eq!(spaced(rust, Language::Rust), expected);

        let java = "\"\"\"\n \" ( \"\"\" /* /* */ x";
        assert_eq!(spaced(java, Language::Java), "\"\"\"\n \" ( \"\"\" x");
    }

    #[test]
    fn a_lone_carriage_return_ends_a_comment_only_in_java() {
        let text = "// a\rb\r\nc";
        assert_eq!(spaced(text, Language::Java), "b c");
        assert_eq!(spaced(text, Language::Rust), "c");
    }

    #[test]
    fn an_escaped_line_end_ends_a_java_comment() {
        assert_eq!(spaced("// a \\u000a b", Language::Java), "b");
        assert_eq!(spaced("// a \\uu000D b", Language::Java), "b");
        assert_eq!(spaced("// a \\\\u000a b", Language::Java), "");
    }

    #[test]
    fn one_line_joins_wrapped_calls_and_drops_comments() {
        let text = "a\n    .b() // why\n    && c";
        assert_eq!(one_line(text, Language::Rust), "a.b() && c");
    }
}
