//! The alternatives and the ranges of Rust's patterns.

use std::collections::HashSet;

use crate::syntax::{Kind, Node, Role, Span, one_line};

/// A pattern, and the value that it is tried on.
#[derive(Clone, Copy)]
pub(crate) struct Matcher<'t> {
    pub pattern: Node<'t>,
    pub value: Node<'t>,
}

impl<'t> Matcher<'t> {
    /// Of an arm, a `matches!`, a `let` in a guard, or a `let ... else`.
    pub fn of(owner: Node<'t>) -> Option<Self> {
        let holder = match owner.kind() {
            Kind::Arm => owner.parent()?,
            Kind::Macro | Kind::LetTest | Kind::Let => owner,
            _ => return None,
        };
        Some(Self {
            pattern: owner.child(Role::Pattern)?,
            value: holder.child(Role::Value)?,
        })
    }

    /// Those at any depth. Where one has alternatives of its own, they stand for it.
    pub(super) fn alternatives(self) -> impl Iterator<Item = Node<'t>> {
        self.pattern.subtree().filter(|part| {
            part.is_in(Kind::Alternatives) && !part.subtree().any(|it| it.is(Kind::Alternatives))
        })
    }

    pub(super) fn ranges(self) -> impl Iterator<Item = Node<'t>> {
        self.pattern.subtree().filter(|part| part.is(Kind::Range))
    }
}

/// A `matches!`.
pub(super) fn is_pattern_test(node: Node<'_>) -> bool {
    node.is(Kind::Macro) && node.child(Role::Pattern).is_some()
}

/// The pattern, on one line, that matches only where `part` of `pattern` does. `part` is an
/// alternative, or an end of a range, which then stands in place of the range.
pub(crate) fn pattern_with(pattern: Node<'_>, part: Node<'_>) -> String {
    let source = &pattern.tree.text;
    let mut text = part.text().to_owned();
    let mut span = part.span();
    for outer in part
        .ancestors()
        .take_while(|outer| pattern.contains(*outer))
    {
        if !matches!(outer.kind(), Kind::Alternatives | Kind::Range) {
            let before = Span::new(outer.span().start, span.start).of(source);
            let after = Span::new(span.end, outer.span().end).of(source);
            text = format!("{before}{text}{after}");
        }
        span = outer.span();
    }
    if text.contains(['\n', '\r']) {
        one_line(&text, pattern.tree.language)
    } else {
        text
    }
}

/// Whether one value may match two of these alternatives, as `(0, 0)` does in `(0, _) | (_, 0)`.
pub(crate) fn may_overlap(alternatives: Node<'_>) -> bool {
    let mut heads = HashSet::new();
    let mut has_range = false;
    for alternative in alternatives.children() {
        let text = alternative.text();
        let head = match alternative.kind() {
            Kind::Range => {
                has_range = true;
                text
            }
            _ if text.ends_with(['\'', '"']) => text,
            _ => text.split(['(', '{', '[']).next().unwrap_or(text).trim(),
        };
        if matches!(head, "" | "_" | "&") || !heads.insert(head) {
            return true;
        }
    }
    has_range
}
