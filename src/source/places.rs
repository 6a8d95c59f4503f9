//! Between offsets, lines and the places that a measurement keeps.

use crate::coverage::Place;
use crate::language::Language;
use crate::syntax::{Kind, Node, Role, Span, Tree};

pub(crate) fn place(tree: &Tree, span: Span) -> Place {
    let last_byte = span.end.saturating_sub(1).max(span.start);
    Place {
        start: span.start as u32,
        end: span.end as u32,
        line: tree.line_of(span.start),
        last_line: tree.line_of(last_byte),
    }
}

/// Its lines begin after its attributes, and end where its first block or branch begins.
pub(crate) fn place_of_head(node: Node<'_>) -> Place {
    let tree = node.tree;
    let mut head = place(tree, node.span());
    if let Some(attribute) = node.attributes().last() {
        let rest = tree.text[attribute.span().end..].trim_start();
        head.line = tree
            .line_of(tree.text.len() - rest.len())
            .min(head.last_line);
    }
    if let Some(body) = node.subtree().skip(1).find(|part| begins_body(*part)) {
        let head_end = tree.text[..body.span().start].trim_end().len();
        head.last_line = tree.line_of(head_end).max(head.line);
    }
    head
}

fn begins_body(node: Node<'_>) -> bool {
    let has_branches =
        |owner: Node<'_>| matches!(owner.kind(), Kind::If | Kind::Arm) || owner.is_loop();
    let is_branch =
        matches!(node.role(), Role::Then | Role::Body) && node.parent().is_some_and(has_branches);
    is_branch
        || node.is_listed()
        || matches!(
            node.kind(),
            Kind::Block | Kind::Members | Kind::Arm | Kind::Group
        )
}

/// The offset in `text` that a compiler's message names. Without a column, the line's first token.
pub(crate) fn offset_at(text: &str, language: Language, line: u32, column: Option<u32>) -> usize {
    let starts = language.syntax().line_starts(text);
    let index = line.saturating_sub(1) as usize;
    let start = starts.get(index).copied().unwrap_or(0);
    let end = starts.get(index + 1).copied().unwrap_or(text.len());
    let mut letters = text[start..end].trim_end().char_indices();
    let found = match column {
        Some(column) => letters.nth(column.saturating_sub(1) as usize),
        None => letters.find(|(_, letter)| !letter.is_whitespace()),
    };
    start + found.map_or(0, |(offset, _)| offset)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_head_has_neither_attributes_nor_branches() {
        let source = "fn f() {\n#[allow(x)]\nif a\n&& b {\nc();\n}\n}";
        let tree = crate::syntax::parse(source.into(), Language::Rust, 2021).unwrap();
        let head = place_of_head(
            tree.root()
                .subtree()
                .find(|node| node.is(Kind::If))
                .unwrap(),
        );
        assert_eq!((head.line, head.last_line), (3, 4));
    }

    #[test]
    fn columns_count_characters() {
        assert_eq!(offset_at("a\n é b", Language::Rust, 2, Some(4)), 6);
        assert_eq!(offset_at("a\n é b", Language::Rust, 2, None), 3);
    }
}
