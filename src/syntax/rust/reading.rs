//! How Rust text becomes lines, tokens and a tree.

use std::sync::Arc;

use super::Rust;
use super::lowering::Lowering;
use super::macro_rules::ProjectMacros;
use super::old_editions::modernised;
use crate::syntax::kinds::{Kind, Precedence};
use crate::syntax::lexeme::{Lexeme, TokenKind};
use crate::syntax::lines::line_starts;
use crate::syntax::questions::{Frame, ParseError, Reading};
use crate::syntax::tree::{Node, Tree};

const BYTE_ORDER_MARK: char = '\u{feff}';

impl Reading for Rust {
    fn parse(&self, text: String, edition: u16) -> Result<Tree, ParseError> {
        parse_items(text, edition, Arc::default())
    }

    fn first_lexeme(&self, text: &str) -> Lexeme {
        match text.as_bytes() {
            [b'/', b'/', ..] => Lexeme::new(TokenKind::Comment, line_comment_length(text)),
            [b'/', b'*', ..] => Lexeme::new(TokenKind::Comment, block_comment_length(text)),
            [b'"', ..] => Lexeme::quoted(text, "\""),
            [b'\'', ..] if is_character(text) => Lexeme::quoted(text, "'"),
            [b'r', ..] | [b'b' | b'c', b'r', ..] => match raw_string_length(text) {
                Some(length) => Lexeme::new(TokenKind::Quoted, length),
                None => Lexeme::word_or_mark(text),
            },
            _ => Lexeme::word_or_mark(text),
        }
    }

    /// A lone CR is white space, and ends no line.
    fn line_starts(&self, text: &str) -> Vec<usize> {
        line_starts(text)
    }

    fn path_separator(&self) -> &'static str {
        "::"
    }

    fn has_conditional_compilation(&self) -> bool {
        true
    }

    fn has_bare_guards(&self) -> bool {
        true
    }

    fn pattern_frames(&self) -> &'static [Frame] {
        &[Frame {
            before: "fn f() { ",
            after: "\n}",
        }]
    }

    fn example_frames(&self) -> &'static [Frame] {
        &[
            Frame {
                before: "",
                after: "",
            },
            Frame {
                before: "fn run() {\n",
                after: "\n}",
            },
        ]
    }

    fn special_precedence(&self, expression: Node<'_>) -> Option<Precedence> {
        match expression.kind() {
            // rustc takes the `<` of `x as usize < n` for the start of generics.
            Kind::Cast => Some(Precedence::Comparison),
            Kind::Return | Kind::Break => Some(Precedence::Assignment),
            Kind::Range => Some(Precedence::Assignment),
            _ => None,
        }
    }
}

pub(super) fn parse_items(
    text: String,
    edition: u16,
    macros: Arc<ProjectMacros>,
) -> Result<Tree, ParseError> {
    let lowered = lower(&text, edition, macros);
    // proc-macro2 keeps a copy of every text that this thread has parsed.
    proc_macro2::extra::invalidate_current_thread_spans();
    Ok(lowered?.into_tree(text, edition))
}

fn lower(text: &str, edition: u16, macros: Arc<ProjectMacros>) -> Result<Lowering, ParseError> {
    let file = parse_file(text, edition).map_err(|error| ParseError {
        line: error.span().start().line as u32,
        message: error.to_string(),
    })?;

    let mut skipped_bytes = file.shebang.as_ref().map_or(0, String::len);
    if text.starts_with(BYTE_ORDER_MARK) {
        skipped_bytes += BYTE_ORDER_MARK.len_utf8();
    }
    Ok(Lowering::of_file(&file, skipped_bytes, macros))
}

fn parse_file(text: &str, edition: u16) -> syn::Result<syn::File> {
    let parsed = syn::parse_file(text);
    let code = text.trim_start_matches(BYTE_ORDER_MARK);
    if parsed.is_err()
        && edition <= 2018
        && let Ok(tokens) = code.parse()
    {
        return syn::parse2(modernised(tokens, edition));
    }
    parsed
}

fn line_comment_length(text: &str) -> usize {
    text.lines().next().map_or(text.len(), str::len)
}

/// Rust's block comments nest.
fn block_comment_length(text: &str) -> usize {
    let bytes = text.as_bytes();
    let mut offset = "/*".len();
    let mut depth = 1;
    while offset < bytes.len() && depth > 0 {
        match bytes[offset..] {
            [b'*', b'/', ..] => {
                depth -= 1;
                offset += 2;
            }
            [b'/', b'*', ..] => {
                depth += 1;
                offset += 2;
            }
            _ => offset += 1,
        }
    }
    offset
}

/// Tells a character, such as `'a'` or `'\n'`, from a lifetime.
fn is_character(text: &str) -> bool {
    let mut after_quote = text.chars().skip(1);
    let first = after_quote.next();
    let second = after_quote.next();
    first == Some('\\') || second == Some('\'')
}

/// The length of the raw string, such as `br#"..."#`, that `text` begins with, if it does.
fn raw_string_length(text: &str) -> Option<usize> {
    let after_prefix = text
        .strip_prefix(['b', 'c'])
        .unwrap_or(text)
        .strip_prefix('r')?;
    let after_hashes = after_prefix.trim_start_matches('#');
    let content = after_hashes.strip_prefix('"')?;

    let hashes = &after_prefix[..after_prefix.len() - after_hashes.len()];
    let closing = format!("\"{hashes}");
    match content.split_once(&closing) {
        Some((_, rest)) => Some(text.len() - rest.len()),
        None => Some(text.len()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::testing::{first, rust};

    #[test]
    fn a_lone_carriage_return_ends_no_line() {
        let tree = rust("// a\rfn hidden() {}\nfn f() {}");
        let function = first(&tree, Kind::Function);
        assert_eq!(function.name(), Some("f"));
        assert_eq!(tree.line_of(function.span().start), 2);
    }

    #[test]
    fn offsets_count_a_byte_order_mark_and_a_shebang() {
        let tree = rust("\u{feff}#!/bin/run\nfn f() {}");
        assert_eq!(first(&tree, Kind::Function).text(), "fn f() {}");
    }
}
