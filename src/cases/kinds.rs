//! What the cases of a site are, in the user's own code.

use super::patterns::{Matcher, pattern_with};
use super::ranges::NamedRange;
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
        Subject::SoughtEnd { call } => sought_end(node, tree.node(call)),
        Subject::NamedEnd { call, is_upper } => {
            let call = tree.node(call);
            let end = NamedRange::asked_by(call).and_then(|named| named.end(is_upper));
            end.and_then(|end| sought_end(end, call))
        }
        Subject::MatchedEnd { owner } => {
            Matcher::of(tree.node(owner)).and_then(|matcher| matched_end(node, matcher))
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

fn sought_end(end: Node<'_>, call: Node<'_>) -> Option<CaseKind> {
    range_end(end, end.one_line(), call.arguments().next()?)
}

/// Where the range is only a part of the value, as in `Some(1..=9)`, the end is `Some(1)`.
fn matched_end(end: Node<'_>, matcher: Matcher<'_>) -> Option<CaseKind> {
    let narrowed = pattern_with(matcher.pattern, end);
    let is_whole = narrowed.ends_with(end.text());
    let text = if is_whole { end.one_line() } else { narrowed };
    range_end(end, text, matcher.value)
}

fn range_end(end: Node<'_>, text: String, value: Node<'_>) -> Option<CaseKind> {
    let range = end.parent()?;
    let is_upper = end.role() == Role::Right;
    let before_end = range.tree.text[range.span().start..end.span().start].trim_end();
    let borrowed = value.child(Role::Value).filter(|_| value.is(Kind::Borrow));
    Some(CaseKind::RangeEnd {
        subject: borrowed.unwrap_or(value).one_line(),
        range: range.one_line(),
        end: text,
        is_upper,
        is_inclusive: !is_upper || before_end.ends_with("..=") || before_end.ends_with("..."),
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cases::find_case_sites;
    use crate::syntax::Facts;
    use crate::syntax::testing::rust;

    #[test]
    fn the_end_of_a_range_within_a_pattern_is_a_whole_value() {
        let tree = rust("fn f() { match v { n @ 1.. => {} Some(2..) | None => {} } }");
        let sites = find_case_sites(&tree, &Facts::of([&tree]), &|_| false);
        let kinds = sites.into_iter().flat_map(|site| kinds_at(site, &tree));
        let ends = kinds.filter_map(|kind| match kind {
            CaseKind::RangeEnd { end, .. } => Some(end),
            _ => None,
        });
        assert_eq!(ends.collect::<Vec<_>>(), ["1", "Some(2)"]);
    }
}
