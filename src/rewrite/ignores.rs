//! `firmcov: ignore` comments.

use crate::syntax::{Node, Role, Span, Token, TokenKind, Tree, tokens_and_comments};

const MARK: &str = "firmcov: ignore";

pub(crate) struct Ignore {
    pub line: u32,
    /// The line that it speaks of: its own if a site may stand there, else the next with code.
    target_line: u32,
    /// If this is empty, the comment sets nothing aside.
    pub reason: String,
}

impl Ignore {
    /// Whether it sets aside `site`. It must stand where the site's findings point: at the site's
    /// head, or at that of a guarded statement that the site takes in.
    pub fn covers(&self, tree: &Tree, site: Span) -> bool {
        if self.reason.is_empty() {
            return false;
        }
        if self.is_at_head(tree, site) {
            return true;
        }

        let first = tree
            .node_at(site.start)
            .lineage()
            .find(|node| node.is_listed());
        first
            .into_iter()
            .flat_map(Node::later_siblings)
            .take_while(|statement| site.covers(statement.span()))
            .any(|statement| has_guard(statement) && self.is_at_head(tree, statement.span()))
    }

    /// The head of some code is all before its first brace or semicolon.
    fn is_at_head(&self, tree: &Tree, code: Span) -> bool {
        let head_length = code.of(&tree.text).find(['{', ';']).unwrap_or(code.len());
        let lines = tree.line_of(code.start)..=tree.line_of(code.start + head_length);
        lines.contains(&self.line) || lines.contains(&self.target_line)
    }
}

fn has_guard(statement: Node<'_>) -> bool {
    statement.subtree().any(|inner| inner.role() == Role::Guard)
}

pub(crate) fn ignores(tree: &Tree) -> Vec<Ignore> {
    if !tree.text.contains(MARK) {
        return Vec::new();
    }

    let tokens: Vec<Token<'_>> = tokens_and_comments(&tree.text, tree.language).collect();
    let mut found = Vec::new();
    for (index, token) in tokens.iter().enumerate() {
        if token.kind == TokenKind::Comment
            && let Some(reason) = reason_in(token.text)
        {
            found.push(Ignore {
                line: tree.line_of(token.span.start),
                target_line: target_line(tree, &tokens, index),
                reason: reason.into(),
            });
        }
    }
    found
}

/// The reason that a comment gives; `None` if it is no `firmcov: ignore`.
fn reason_in(comment: &str) -> Option<&str> {
    let content = comment.trim_start_matches(['/', '*']).trim_start();
    let after_mark = content.strip_prefix(MARK)?;

    // After `ignored` or `ignore-file` stands no reason, so such a comment draws a warning.
    if !after_mark.starts_with(is_separator) {
        return Some("");
    }
    let reason = after_mark.trim_end_matches("*/");
    Some(reason.trim_matches(|c| is_separator(c) || c == '-'))
}

fn is_separator(character: char) -> bool {
    character.is_whitespace() || matches!(character, ':' | ',' | '—')
}

/// The line that the comment at `index` speaks of.
fn target_line(tree: &Tree, tokens: &[Token<'_>], index: usize) -> u32 {
    let own_line = tree.line_of(tokens[index].span.start);
    let follows_site = tokens[..index]
        .iter()
        .rev()
        .take_while(|token| tree.line_of(token.span.start) == own_line)
        .any(|token| {
            matches!(
                token.text,
                "if" | "while" | "return" | "case" | "=" | "&" | "|"
            )
        });
    if follows_site {
        return own_line;
    }

    let next_code = tokens[index..]
        .iter()
        .find(|token| token.kind != TokenKind::Comment);
    next_code.map_or(own_line, |token| tree.line_of(token.span.start))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::testing::{last_with_text, rust};

    #[test]
    fn a_reason_follows_the_whole_mark() {
        assert_eq!(
            reason_in("/* firmcov: ignore - a cache */"),
            Some("a cache")
        );
        assert_eq!(reason_in("// firmcov: ignored by us"), Some(""));
        assert_eq!(reason_in("// see firmcov: ignore"), None);
    }

    #[test]
    fn a_comment_after_a_site_leaves_the_next_line_alone() {
        let tree = rust("fn f() {\nif a {} // firmcov: ignore why\nif b {}\n}");
        let ignore = &ignores(&tree)[0];

        assert!(ignore.covers(&tree, last_with_text(&tree, "if a {}").span()));
        assert!(!ignore.covers(&tree, last_with_text(&tree, "if b {}").span()));
    }
}
