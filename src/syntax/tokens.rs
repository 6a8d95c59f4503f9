//! A small lexer for both languages, for the questions that need no tree.

use super::Span;
use crate::language::Language;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TokenKind {
    /// A name, a keyword or a number.
    Word,
    /// A string or a character.
    Quoted,
    /// One character of punctuation.
    Mark,
    Comment,
}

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
    let mut end = 0;
    std::iter::from_fn(move || {
        let rest = text[end..].trim_start();
        if rest.is_empty() {
            return None;
        }
        let start = text.len() - rest.len();
        let (kind, length) = first_token(rest, language);
        end = start + length;
        Some(Token {
            kind,
            text: &text[start..end],
            span: Span::new(start, end),
        })
    })
}

/// The text of each token but comments.
pub(crate) fn tokens(text: &str, language: Language) -> impl Iterator<Item = &str> {
    tokens_and_comments(text, language)
        .filter(|token| token.kind != TokenKind::Comment)
        .map(|token| token.text)
}

/// `text` on one line, without its comments.
pub(crate) fn one_line(text: &str, language: Language) -> String {
    let mut line = String::new();
    let mut end = 0;
    for token in
        tokens_and_comments(text, language).filter(|token| token.kind != TokenKind::Comment)
    {
        let wrapped_call = token.text == "." && text[end..token.span.start].contains('\n');
        if token.span.start > end && !line.is_empty() && !wrapped_call {
            line.push(' ');
        }
        line.extend(
            token
                .text
                .chars()
                .map(|c| if c == '\n' || c == '\r' { ' ' } else { c }),
        );
        end = token.span.end;
    }
    line
}

pub(crate) fn is_word_part(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

/// Whether `word` is one of the space-separated `words`.
pub(crate) fn is_among(word: &str, words: &str) -> bool {
    words.split_ascii_whitespace().any(|listed| listed == word)
}

fn first_token(text: &str, language: Language) -> (TokenKind, usize) {
    let rust = language == Language::Rust;
    let bytes = text.as_bytes();
    match bytes {
        [b'/', b'/', ..] => (
            TokenKind::Comment,
            text.find(['\n', '\r']).unwrap_or(text.len()),
        ),
        [b'/', b'*', ..] => (TokenKind::Comment, block_comment(bytes, rust)),
        [b'"', b'"', b'"', ..] if !rust => (TokenKind::Quoted, quoted(bytes, b"\"\"\"")),
        [b'"', ..] => (TokenKind::Quoted, quoted(bytes, b"\"")),
        [b'\'', ..] if !rust || is_character(text) => (TokenKind::Quoted, quoted(bytes, b"'")),
        _ => match text.find(|c| !is_word_part(c)).unwrap_or(text.len()) {
            0 => (
                TokenKind::Mark,
                text.chars().next().map_or(1, char::len_utf8),
            ),
            length => match raw_string(text, length).filter(|_| rust) {
                Some(length) => (TokenKind::Quoted, length),
                None => (TokenKind::Word, length),
            },
        },
    }
}

/// Tells a Rust character from a lifetime.
fn is_character(text: &str) -> bool {
    let mut rest = text.chars().skip(1);
    rest.next() == Some('\\') || rest.next() == Some('\'')
}

fn quoted(bytes: &[u8], quote: &[u8]) -> usize {
    let mut at = quote.len();
    while at < bytes.len() {
        if bytes[at..].starts_with(quote) {
            return at + quote.len();
        }
        at += if bytes[at] == b'\\' { 2 } else { 1 };
    }
    bytes.len()
}

fn raw_string(text: &str, prefix: usize) -> Option<usize> {
    if !matches!(&text[..prefix], "r" | "br" | "cr") {
        return None;
    }
    let after_hashes = text[prefix..].trim_start_matches('#');
    let body = after_hashes.strip_prefix('"')?;
    let close = format!("\"{}", "#".repeat(text.len() - prefix - after_hashes.len()));
    Some(
        body.find(&close)
            .map_or(text.len(), |at| text.len() - body.len() + at + close.len()),
    )
}

fn block_comment(bytes: &[u8], nests: bool) -> usize {
    let (mut at, mut depth) = (2, 1);
    while at < bytes.len() && depth > 0 {
        match &bytes[at..] {
            [b'*', b'/', ..] => (at, depth) = (at + 2, depth - 1),
            [b'/', b'*', ..] if nests => (at, depth) = (at + 2, depth + 1),
            _ => at += 1,
        }
    }
    at
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn strings_and_comments_hide_their_brackets() {
        let rust = r####"f::<'a>('(', r#"")"#, "\")") /* ( /* ( */ */ // ("####;
        let expected = [
            "f",
            ":",
            ":",
            "<",
            "'",
            "a",
            ">",
            "(",
            "'('",
            ",",
            r##"r#"")"#"##,
            ",",
            r#""\")""#,
            ")",
        ];
        assert_eq!(tokens(rust, Language::Rust).collect::<Vec<_>>(), expected);
        let java = "\"\"\"\n \" ( \"\"\" /* /* */ x";
        assert_eq!(
            tokens(java, Language::Java).collect::<Vec<_>>(),
            ["\"\"\"\n \" ( \"\"\"", "x"]
        );
    }
}
