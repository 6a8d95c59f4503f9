//! `firmcov: ignore` comments, and the sites that they keep from being rewritten.

use super::ignored_code::TargetCode;
use crate::syntax::{Node, Role, Span, Token, TokenKind, Tree, tokens_and_comments};

const MARK: &str = "firmcov: ignore";

pub(crate) struct Ignore {
    pub line: u32,
    /// The line that it speaks of: its own if it follows code, else the next with code.
    pub target_line: u32,
    /// If this is empty, the comment sets nothing aside.
    pub reason: String,
    pub target: TargetCode,
}

impl Ignore {
    /// Whether it sets aside `site`. It does where the site lies in its code, and where it stands
    /// at the site's head, or at that of a guarded statement that the site takes in.
    pub fn covers(&self, tree: &Tree, site: Span) -> bool {
        if self.reason.is_empty() {
            return false;
        }
        if self.target.surely_holds(site.start) || self.is_at_head(tree, site) {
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

    /// Whether it speaks of any part of `expression`, which a rule would copy elsewhere.
    pub fn touches(&self, tree: &Tree, expression: Span) -> bool {
        let lines = tree.line_of(expression.start)..=tree.line_of(expression.end);
        !self.reason.is_empty()
            && (self.target.surely_holds(expression.start) || lines.contains(&self.target_line))
    }

    /// The head of some code is all before its first brace or semicolon, and all of its guard.
    fn is_at_head(&self, tree: &Tree, code: Span) -> bool {
        let head_length = code.of(&tree.text).find(['{', ';']).unwrap_or(code.len());
        let guard = tree
            .node_at(code.start)
            .lineage()
            .take_while(|node| node.span().start == code.start)
            .find_map(|node| node.child(Role::Then)?.previous_sibling());
        let head_end = guard.map_or(0, |it| it.span().end);
        let head_end = head_end.max(code.start + head_length);
        (tree.line_of(code.start)..=tree.line_of(head_end)).contains(&self.target_line)
    }
}

fn has_guard(statement: Node<'_>) -> bool {
    statement.subtree().any(|inner| inner.role() == Role::Guard)
}

pub(crate) fn ignores(tree: &Tree) -> Vec<Ignore> {
    if !tree.text.contains(MARK) {
        return Vec::new();
    }

    let (comments, code): (Vec<Token<'_>>, Vec<Token<'_>>) =
        tokens_and_comments(&tree.text, tree.language)
            .partition(|token| token.kind == TokenKind::Comment);
    let mut found = Vec::new();
    for comment in comments {
        let Some(reason) = reason_in(comment.text) else {
            continue;
        };
        let target_line = target_line(tree, &code, comment);
        let on_that_line = tokens_on(tree, &code, target_line);
        let line_span = match (on_that_line.first(), on_that_line.last()) {
            (Some(first), Some(last)) => Span::new(first.span.start, last.span.end),
            _ => Span::at(comment.span.start),
        };
        found.push(Ignore {
            line: tree.line_of(comment.span.start),
            target_line,
            reason: reason.into(),
            target: TargetCode::on_line(tree, line_span),
        });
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

/// The tokens of `code` that begin on `line`.
fn tokens_on<'c, 't>(tree: &Tree, code: &'c [Token<'t>], line: u32) -> &'c [Token<'t>] {
    let first = code.partition_point(|token| tree.line_of(token.span.start) < line);
    let past = code.partition_point(|token| tree.line_of(token.span.start) <= line);
    &code[first..past]
}

/// The line that `comment` speaks of. A line that only closes something is none.
fn target_line(tree: &Tree, code: &[Token<'_>], comment: Token<'_>) -> u32 {
    let own_line = tree.line_of(comment.span.start);
    let only_closes = tokens_on(tree, code, own_line)
        .iter()
        .all(|token| matches!(token.text, "}" | ")" | "]" | ";" | ","));
    if !only_closes {
        return own_line;
    }
    let next = code.partition_point(|token| tree.line_of(token.span.start) <= own_line);
    code.get(next)
        .map_or(own_line, |token| tree.line_of(token.span.start))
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

    #[test]
    fn a_brace_in_a_guard_does_not_end_its_head() {
        let site = "if c == '{'\n&& b // firmcov: ignore why\n{}";
        let tree = rust(&format!("fn f() {{\n{site}\n}}"));
        assert!(ignores(&tree)[0].covers(&tree, last_with_text(&tree, site).span()));
    }

    #[test]
    fn a_comment_at_the_end_of_a_file_speaks_of_no_code() {
        let tree = rust("fn f() {}\n// firmcov: ignore why");
        assert!(!ignores(&tree)[0].target.surely_holds(0));
    }
}
