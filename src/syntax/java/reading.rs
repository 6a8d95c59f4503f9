//! How Java text becomes lines, tokens and a tree.

use std::cell::RefCell;

use tree_sitter::Parser;

use super::Java;
use super::escapes::{Escape, Readable, line_comment_length};
use super::lowering::lower;
use crate::language::Language;
use crate::syntax::kinds::{Kind, Precedence};
use crate::syntax::lexeme::{Lexeme, TokenKind};
use crate::syntax::lines::line_at;
use crate::syntax::questions::{Frame, ParseError, Reading};
use crate::syntax::tree::{Node, Tree};

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new(new_parser());
}

fn new_parser() -> Parser {
    let mut parser = Parser::new();
    parser
        .set_language(&tree_sitter_java_orchard::LANGUAGE.into())
        .expect("the grammar suits the library");
    parser
}

impl Reading for Java {
    fn parse(&self, text: String, _edition: u16) -> Result<Tree, ParseError> {
        let readable = Readable::of(&text);
        let parsed = PARSER.with_borrow_mut(|parser| parser.parse(readable.text.as_bytes(), None));
        let Some(parsed) = parsed else {
            return Err(ParseError {
                line: 1,
                message: "the parser gave up".into(),
            });
        };
        if parsed.root_node().has_error() {
            return Err(first_error(parsed.root_node(), &text));
        }

        let escapes = readable.escapes;
        let mut tree = Tree::new(Language::Java, 0, text, lower(&parsed));
        for escape in escapes {
            if may_change_meaning(&escape, &tree) {
                tree.tables.escapes.push(escape.offset);
            }
        }
        Ok(tree)
    }

    fn first_lexeme(&self, text: &str) -> Lexeme {
        match text.as_bytes() {
            [b'/', b'/', ..] => Lexeme::new(TokenKind::Comment, line_comment_length(text)),
            [b'/', b'*', ..] => Lexeme::new(TokenKind::Comment, block_comment_length(text)),
            [b'"', b'"', b'"', ..] => Lexeme::quoted(text, "\"\"\""),
            [b'"', ..] => Lexeme::quoted(text, "\""),
            [b'\'', ..] => Lexeme::quoted(text, "'"),
            _ => Lexeme::word_or_mark(text),
        }
    }

    /// LF, CR and CR LF each end a line (JLS 3.4). javac doesn't count the escaped ones.
    fn line_starts(&self, text: &str) -> Vec<usize> {
        let bytes = text.as_bytes();
        let mut starts = vec![0];
        for (offset, &byte) in bytes.iter().enumerate() {
            if byte == b'\n' || (byte == b'\r' && bytes.get(offset + 1) != Some(&b'\n')) {
                starts.push(offset + 1);
            }
        }
        starts
    }

    fn path_separator(&self) -> &'static str {
        "."
    }

    fn has_conditional_compilation(&self) -> bool {
        false
    }

    fn has_bare_guards(&self) -> bool {
        false
    }

    fn pattern_frames(&self) -> &'static [Frame] {
        &[
            Frame {
                before: "class C { void f() { ",
                after: "\n} }",
            },
            Frame {
                before: "class C { Object o = ",
                after: "\n; }",
            },
        ]
    }

    fn example_frames(&self) -> &'static [Frame] {
        &[
            Frame {
                before: "class Example {\n",
                after: "\n}",
            },
            Frame {
                before: "class Example { void run() {\n",
                after: "\n} }",
            },
        ]
    }

    fn special_precedence(&self, _expression: Node<'_>) -> Option<Precedence> {
        None
    }
}

fn block_comment_length(text: &str) -> usize {
    match text["/*".len()..].find("*/") {
        Some(content_length) => content_length + "/**/".len(),
        None => text.len(),
    }
}

fn first_error(root: tree_sitter::Node<'_>, text: &str) -> ParseError {
    let mut node = root;
    while let Some(child) = node
        .children(&mut node.walk())
        .find(|child| child.has_error())
    {
        node = child;
    }

    let message = if node.is_missing() {
        format!("expected `{}`", node.kind())
    } else {
        "unexpected syntax".into()
    };
    let line = line_at(&Java.line_starts(text), node.start_byte());
    ParseError { line, message }
}

/// Whether code that is copied or compared as text could be misread because of this escape.
fn may_change_meaning(escape: &Escape, tree: &Tree) -> bool {
    let character = char::from_u32(escape.value);
    match tree.node_at(escape.offset).kind() {
        Kind::Literal => matches!(character, Some('"' | '\'' | '\\')),
        Kind::Name | Kind::Binding => true,
        _ => character.is_some_and(|c| c.is_ascii()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::testing::{first, java};

    fn line_of_class(text: &str) -> u32 {
        let tree = java(text);
        tree.line_of(first(&tree, Kind::Class).span().start)
    }

    #[test]
    fn every_line_end_closes_a_comment_and_counts_once() {
        assert_eq!(line_of_class("// a\rclass A {}"), 2);
        assert_eq!(line_of_class("// a\r\n// b\r// c\n\rclass A {}"), 5);
    }

    #[test]
    fn an_escaped_line_end_closes_a_comment_but_begins_no_line() {
        assert_eq!(line_of_class("// a \\u000a class A {}"), 1);
        assert_eq!(line_of_class("// a \\u000d class A {}"), 1);
    }

    #[test]
    fn form_feeds_and_a_final_control_z_are_skipped() {
        assert_eq!(line_of_class("\u{c}// a\u{c}b\nclass\u{c}A {}\n\u{1a}"), 2);
        assert_eq!(line_of_class("class A {}\\u001a"), 1);
    }

    #[test]
    fn an_error_has_the_line_that_javac_gives() {
        let text = "class A {\r\n// \\u000a\r  int x = 1\r}";
        let error = Java.parse(text.into(), 0).err().unwrap();
        assert_eq!(error.line, 3);
    }
}
