//! A function's statements and arms as plain text, with how they nest.

use std::collections::BTreeSet;

use crate::coverage::{Place, Point};
use crate::fragility::audit::tokens::{Tokens, split};

/// A statement's position among those of its function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct StatementIndex(pub usize);

pub(crate) struct Statement {
    /// Up to the first statement inside it.
    pub text: String,
    /// How many statements enclose it.
    pub depth: usize,
    /// Whether it has no statement inside it.
    pub is_leaf: bool,
    pub parent: Option<StatementIndex>,
}

pub(super) fn encloses(outer: Place, inner: Place) -> bool {
    outer.start <= inner.start && inner.end <= outer.end
}

pub(super) fn describe_statements(points: &[Point], tokens: &Tokens) -> Vec<Statement> {
    let mut statements = Vec::new();
    let mut enclosing: Vec<StatementIndex> = Vec::new();
    for (index, point) in points.iter().enumerate() {
        enclosing.retain(|outer| encloses(points[outer.0].place, point.place));

        let first_inside = points
            .get(index + 1)
            .filter(|next| encloses(point.place, next.place));
        let end = first_inside.map_or(point.place.end, |inner| inner.place.start);
        let text = tokens.between(point.place.start, end).join(" ");
        statements.push(Statement {
            text: text.trim_end_matches([';', '{', ' ']).to_owned(),
            depth: enclosing.len(),
            is_leaf: first_inside.is_none(),
            parent: enclosing.last().copied(),
        });

        enclosing.push(StatementIndex(index));
    }
    statements
}

/// The patterns of an arm: `1 | 2 => x` has `case 1` and `case 2`.
pub(super) fn alternatives(arm: &[&str]) -> BTreeSet<String> {
    let pattern = split(arm, &["=>", "->", ":", "if", "when"])[0];
    let pattern = pattern.strip_prefix(&["case"]).unwrap_or(pattern);
    split(pattern, &["|", ","])
        .into_iter()
        .filter(|words| !words.is_empty())
        .map(|words| format!("case {}", words.join(" ")))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn arms_of_both_languages_have_the_same_alternatives() {
        let expected = BTreeSet::from(["case 1".to_owned(), "case 2".to_owned()]);
        assert_eq!(
            alternatives(&["1", "|", "2", "if", "ready", "=>", "x"]),
            expected
        );
        assert_eq!(alternatives(&["case", "1", ",", "2", "->", "x"]), expected);
    }
}
