//! `firmcov: ignore` comments.

use crate::syntax::{Role, Span, TokenKind, Tree, tokens_and_comments};

const MARK: &str = "firmcov: ignore";

pub(crate) struct Ignore {
    pub line: u32,
    /// The next line of code, which it speaks of unless a site stands on its own line.
    next: u32,
    pub reason: String,
}

impl Ignore {
    /// Whether it sets aside `site`: it stands at the site's head, or at that of a guarded statement that the site
    /// takes in, which is where the site's findings point.
    pub fn covers(&self, tree: &Tree, site: Span) -> bool {
        let is_at_head = |span: Span| {
            let head = span.of(&tree.text).find(['{', ';']).unwrap_or(span.len());
            let lines = tree.line_of(span.start)..=tree.line_of(span.start + head);
            lines.contains(&self.line) || lines.contains(&self.next)
        };
        let first = tree
            .node_at(site.start)
            .lineage()
            .find(|node| node.is_listed());
        let later = std::iter::successors(first, |node| node.next_sibling()).skip(1);
        let mut guarded = later
            .take_while(|node| site.covers(node.span()))
            .filter(|node| node.subtree().any(|inner| inner.role() == Role::Guard));
        !self.reason.is_empty() && (is_at_head(site) || guarded.any(|node| is_at_head(node.span())))
    }
}

pub(crate) fn ignores(tree: &Tree) -> Vec<Ignore> {
    let mut found = Vec::new();
    if !tree.text.contains(MARK) {
        return found;
    }
    let tokens: Vec<_> = tokens_and_comments(&tree.text, tree.language).collect();
    for (at, comment) in tokens
        .iter()
        .enumerate()
        .filter(|(_, token)| token.kind == TokenKind::Comment)
    {
        let Some(rest) = comment
            .text
            .trim_start_matches(['/', '*'])
            .trim_start()
            .strip_prefix(MARK)
        else {
            continue;
        };
        // After `ignored` or `ignore-file` stands no reason, so such a comment draws a warning.
        let rest = rest
            .strip_prefix(|c: char| c.is_whitespace() || ":,—".contains(c))
            .unwrap_or_default();
        let reason = rest
            .trim_end_matches("*/")
            .trim_matches(|c: char| c.is_whitespace() || "-:,—".contains(c));
        let line = tree.line_of(comment.span.start);
        let next_code = tokens[at..]
            .iter()
            .find(|token| token.kind != TokenKind::Comment);
        let mut before = tokens[..at]
            .iter()
            .rev()
            .take_while(|token| tree.line_of(token.span.start) == line);
        let has_site = before.any(|token| {
            matches!(
                token.text,
                "if" | "while" | "return" | "case" | "=" | "&" | "|"
            )
        });
        let next = next_code
            .filter(|_| !has_site)
            .map_or(line, |token| tree.line_of(token.span.start));
        found.push(Ignore {
            line,
            next,
            reason: reason.into(),
        });
    }
    found
}
