//! The kinds of token, and the parts of a lexer that the languages share.

use super::words::is_word_part;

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

/// The token that a text begins with. One that is never closed runs to the end of the text.
pub(crate) struct Lexeme {
    pub kind: TokenKind,
    /// In bytes.
    pub length: usize,
}

impl Lexeme {
    pub(super) fn new(kind: TokenKind, length: usize) -> Self {
        Self { kind, length }
    }

    pub(super) fn word_or_mark(text: &str) -> Self {
        let word_length = text.find(|c| !is_word_part(c)).unwrap_or(text.len());
        if word_length > 0 {
            return Self::new(TokenKind::Word, word_length);
        }
        let mark_length = text.chars().next().map_or(1, char::len_utf8);
        Self::new(TokenKind::Mark, mark_length)
    }

    /// A literal between two of `quote`, in which a backslash escapes the next character.
    pub(super) fn quoted(text: &str, quote: &str) -> Self {
        let bytes = text.as_bytes();
        let mut offset = quote.len();
        while offset < bytes.len() {
            if bytes[offset..].starts_with(quote.as_bytes()) {
                return Self::new(TokenKind::Quoted, offset + quote.len());
            }
            if bytes[offset] == b'\\' {
                offset += 1;
            }
            offset += 1;
        }
        Self::new(TokenKind::Quoted, text.len())
    }
}
