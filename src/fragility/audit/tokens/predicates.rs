//! Boolean expressions in a normal form, in which two spellings of one condition are equal.

use std::collections::HashSet;

use super::words::{inside_parentheses, split};

/// Brackets nested deeper than this are taken as one operand.
const DEEPEST: usize = 64;

const BOOLEAN_OPERATORS: [&str; 4] = ["&&", "||", "&", "|"];

/// The normal form has only the second of each pair.
const OPPOSITES: [(&str, &str); 3] = [("!=", "=="), (">=", "<"), (">", "<=")];

/// A boolean expression in the normal form: `!(x >= 2)` and `x < 2` are equal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Predicate {
    pub text: String,
    /// Whether the expression is true when `text` is false.
    pub negated: bool,
}

impl Predicate {
    pub fn of(mut words: &[&str]) -> Self {
        let mut negated = false;
        for _ in 0..DEEPEST {
            if let ["!", rest @ ..] = words
                && !is_compound(rest)
            {
                words = rest;
                negated = !negated;
            } else if let Some(inside) = inside_parentheses(words) {
                words = inside;
            } else {
                break;
            }
        }

        if !is_compound(words) {
            for (operator, opposite) in OPPOSITES {
                if let [left, right] = split(words, &[operator])[..] {
                    let text = [left, &[opposite], right].concat().join(" ");
                    return Self {
                        text,
                        negated: !negated,
                    };
                }
            }
        }
        Self {
            text: words.join(" "),
            negated,
        }
    }
}

fn is_compound(words: &[&str]) -> bool {
    split(words, &BOOLEAN_OPERATORS).len() > 1
}

/// The operands that boolean operators join in `words`, through parentheses and negations.
pub(crate) fn operands<'w, 'a>(words: &'w [&'a str]) -> Vec<&'w [&'a str]> {
    let mut found = Vec::new();
    add_operands(words, 0, &mut found);
    found
}

fn add_operands<'w, 'a>(words: &'w [&'a str], depth: usize, found: &mut Vec<&'w [&'a str]>) {
    for mut part in split(words, &BOOLEAN_OPERATORS) {
        while let ["!", rest @ ..] = part {
            part = rest;
        }
        if let Some(inside) = inside_parentheses(part)
            && depth < DEEPEST
        {
            add_operands(inside, depth + 1, found);
        } else if !part.is_empty() {
            found.push(part);
        }
    }
}

/// A bound that is tested in two parts, as `x >= 2` is by `x == 2` and `x > 2`. All three are in
/// the normal form, where `x >= 2` reads `x < 2`, and `x > 2` reads `x <= 2`.
#[derive(Debug, PartialEq)]
pub(crate) struct SplitBound {
    pub whole: String,
    pub equality: String,
    pub strict: String,
}

impl SplitBound {
    pub fn parts(&self) -> [&str; 2] {
        [&self.equality, &self.strict]
    }
}

/// The bounds that `operands` have in two parts, and not as a whole.
pub(crate) fn split_bounds(operands: &HashSet<&str>) -> Vec<SplitBound> {
    // Sorted, so that the answer doesn't depend on the order of a hash set.
    let mut sorted: Vec<&str> = operands.iter().copied().collect();
    sorted.sort_unstable();

    let mut bounds = Vec::new();
    for operand in sorted {
        let Some((left, right)) = operand.split_once(" == ") else {
            continue;
        };
        for (whole, strict) in [("<", "<="), ("<=", "<")] {
            let whole = format!("{left} {whole} {right}");
            let strict = format!("{left} {strict} {right}");
            if operands.contains(strict.as_str()) && !operands.contains(whole.as_str()) {
                bounds.push(SplitBound {
                    whole,
                    equality: operand.to_owned(),
                    strict,
                });
            }
        }
    }
    bounds
}

#[cfg(test)]
mod tests {
    use super::*;

    fn words(text: &str) -> Vec<&str> {
        text.split(' ').collect()
    }

    #[test]
    fn spellings_of_one_comparison_are_equal() {
        assert_eq!(
            Predicate::of(&words("! ( x >= 2 )")),
            Predicate::of(&words("x < 2"))
        );
        assert!(Predicate::of(&words("x != 2")).negated);
        assert!(!Predicate::of(&words("! a && b")).negated);
    }

    #[test]
    fn operands_are_found_through_parentheses_and_negations() {
        let words = words("a && ! ( b || f ( c && d ) )");
        let found: Vec<String> = operands(&words)
            .iter()
            .map(|operand| operand.join(" "))
            .collect();
        assert_eq!(found, ["a", "b", "f ( c && d )"]);
    }

    #[test]
    fn a_bound_is_split_only_while_the_whole_is_absent() {
        assert_eq!(split_bounds(&["x == 2", "x <= 2"].into())[0].whole, "x < 2");
        assert_eq!(split_bounds(&["x == 2", "x <= 2", "x < 2"].into()), []);
    }
}
