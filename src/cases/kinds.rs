//! What the cases of a site are, in the user's own code.

use super::patterns::Matcher;
use super::site::{CaseSite, Subject};
use crate::coverage::CaseKind;
use crate::syntax::{Kind, Node, Role, Span, Tree, one_line};

/// An operand has two: it is false, and it is true.
pub(crate) fn kinds_at(site: CaseSite, tree: &Tree) -> Vec<CaseKind> {
    let node = tree.node(site.node);
    let kind = match site.subject {
        Subject::Operand { expression, .. } => {
            let kind = |value| CaseKind::Operand {
                expression: quote(tree.node(expression)),
                operand: quote(node),
                value,
            };
            return vec![kind(false), kind(true)];
        }
        Subject::Comparison => node
            .operation()
            .map(|(left, operator, right)| CaseKind::AtBound {
                left: left.one_line(),
                operator,
                right: right.one_line(),
            }),
        Subject::SoughtEnd { call } => {
            let argument = tree
                .node(call)
                .child(Role::Arguments)
                .and_then(Node::first_child);
            argument.and_then(|argument| range_end(node, argument))
        }
        Subject::MatchedEnd { owner } => {
            Matcher::of(tree.node(owner)).and_then(|matcher| range_end(node, matcher.value))
        }
        Subject::Alternative { .. } => Some(CaseKind::Arm {
            alternative: node.one_line(),
        }),
        Subject::Arm => Some(CaseKind::Arm {
            alternative: label_of(node),
        }),
        Subject::Exit => node.child(Role::Value).map(|value| CaseKind::Exit {
            expression: value.one_line(),
        }),
        Subject::Entry => Some(CaseKind::Entry {
            function: node.name().map(String::from),
        }),
    };
    kind.into_iter().collect()
}

/// The code that a case of this site points at.
pub(crate) fn span_of(site: CaseSite, tree: &Tree) -> Span {
    let node = tree.node(site.node);
    match site.subject {
        Subject::Arm => labels_of(node),
        Subject::Entry => match node.child(Role::Name) {
            Some(name) => name.span(),
            None => before(node, Role::Body),
        },
        _ => without_else(node),
    }
}

fn quote(condition: Node<'_>) -> String {
    let tree = condition.tree;
    one_line(without_else(condition).of(&tree.text), tree.language)
}

/// Of a `let ... else`, the part that is the test.
fn without_else(node: Node<'_>) -> Span {
    match node.child(Role::Value).filter(|_| node.is(Kind::Let)) {
        Some(value) => Span::new(node.span().start, value.span().end),
        None => node.span(),
    }
}

fn before(node: Node<'_>, role: Role) -> Span {
    let end = node
        .child(role)
        .map_or(node.span().end, |part| part.span().start);
    let start = node.span().start;
    Span::new(start, start + node.tree.text[start..end].trim_end().len())
}

/// Rust's pattern, or Java's labels.
fn labels_of(arm: Node<'_>) -> Span {
    if let Some(pattern) = arm.child(Role::Pattern) {
        return pattern.span();
    }
    let labels = arm.children().filter(|part| part.is(Kind::CaseLabel));
    let end = labels.last().unwrap_or(arm).span().end;
    Span::new(arm.span().start, end)
}

fn label_of(arm: Node<'_>) -> String {
    let label = one_line(labels_of(arm).of(&arm.tree.text), arm.tree.language);
    label
        .strip_prefix("case ")
        .map_or(label.clone(), String::from)
}

fn range_end(end: Node<'_>, value: Node<'_>) -> Option<CaseKind> {
    let range = end.parent()?;
    let is_upper = end.role() == Role::Right;
    let before_end = range.tree.text[range.span().start..end.span().start].trim_end();
    let borrowed = value.child(Role::Value).filter(|_| value.is(Kind::Borrow));
    Some(CaseKind::RangeEnd {
        subject: borrowed.unwrap_or(value).one_line(),
        range: range.one_line(),
        end: end.one_line(),
        is_upper,
        is_inclusive: !is_upper || before_end.ends_with("..=") || before_end.ends_with("..."),
    })
}
