//! Source text without its layout and comments, so that code can be recognised after it has moved.

use std::collections::{HashMap, HashSet};

use similar::{Algorithm, DiffOp, capture_diff_slices};

use crate::coverage::{MeasuredFile, Place};
use crate::language::Language;
use crate::syntax::{Token, TokenKind, tokens_and_comments};

/// The operators of two characters that matter here. The lexer gives each character apart.
const OPERATORS: [&str; 13] = [
    "+=", "-=", "*=", "/=", "&&", "||", "==", "!=", "<=", ">=", "=>", "->", "::",
];

/// Renames aren't looked for among more tokens than this, since the search is quadratic.
const MOST_COMPARED: usize = 20_000;

/// Brackets nested deeper than this are taken as one operand.
const DEEPEST: usize = 64;

/// The tokens of one stretch of a file.
pub(super) struct Tokens<'a> {
    pub words: Vec<&'a str>,
    starts: Vec<u32>,
}

impl<'a> Tokens<'a> {
    pub fn of(file: &'a MeasuredFile, place: Place) -> Self {
        let text = file
            .text
            .get(place.start as usize..place.end as usize)
            .unwrap_or_default();
        let language = Language::of_file(&file.path).unwrap_or(Language::Rust);
        let (mut tokens, mut end) = (
            Self {
                words: Vec::new(),
                starts: Vec::new(),
            },
            0,
        );
        for Token {
            kind,
            text: word,
            span,
        } in tokens_and_comments(text, language)
        {
            if kind != TokenKind::Comment && span.start >= end {
                let operator = OPERATORS
                    .into_iter()
                    .find(|operator| text[span.start..].starts_with(operator));
                let word = operator.unwrap_or(word);
                tokens.words.push(word);
                tokens.starts.push(place.start + span.start as u32);
                end = span.start + word.len();
            }
        }
        tokens
    }

    /// Those that begin between two byte offsets of the file.
    pub fn between(&self, start: u32, end: u32) -> &[&'a str] {
        let at = |offset: u32| self.starts.partition_point(|&start| start < offset);
        &self.words[at(start)..at(end.max(start))]
    }

    /// Takes over the names of `later`, where one that only this has stands in the place of one that only that has.
    pub fn follow_renames(&mut self, later: &Self) {
        let (old_words, new_words): (HashSet<_>, HashSet<_>) =
            (self.words.iter().collect(), later.words.iter().collect());
        if self.words.len().max(later.words.len()) > MOST_COMPARED {
            return;
        }
        let mut renames: HashMap<&str, &str> = HashMap::new();
        for step in capture_diff_slices(Algorithm::Myers, &self.words, &later.words) {
            if let DiffOp::Replace {
                old_index,
                new_index,
                old_len: 1,
                new_len: 1,
            } = step
            {
                let (old, new) = (self.words[old_index], later.words[new_index]);
                // A call of another function, or another constant, is no rename.
                let is_variable = |name: &str| {
                    name.starts_with(char::is_lowercase) && !["true", "false"].contains(&name)
                };
                let is_member = self.words.get(old_index + 1) == Some(&"(")
                    || self.words[..old_index].ends_with(&["."]);
                if is_variable(old)
                    && is_variable(new)
                    && !is_member
                    && !new_words.contains(&old)
                    && !old_words.contains(&new)
                {
                    renames.entry(old).or_insert(new);
                }
            }
        }
        self.words
            .iter_mut()
            .for_each(|word| *word = renames.get(word).unwrap_or(word));
    }
}

/// The parts of `words` between those of `separators` that no bracket encloses.
pub(super) fn split<'w, 'a>(words: &'w [&'a str], separators: &[&str]) -> Vec<&'w [&'a str]> {
    let mut depth = 0;
    let is_separator = |word: &&str| {
        depth += nesting(word);
        depth == 0 && separators.contains(word)
    };
    words.split(is_separator).collect()
}

fn nesting(word: &str) -> i32 {
    match word {
        "(" | "[" | "{" => 1,
        ")" | "]" | "}" => -1,
        _ => 0,
    }
}

/// What is inside, if one pair of parentheses encloses all of `words`.
fn unwrapped<'w, 'a>(words: &'w [&'a str]) -> Option<&'w [&'a str]> {
    let ["(", inside @ .., ")"] = words else {
        return None;
    };
    let mut depth = 0;
    inside
        .iter()
        .all(|word| {
            depth += nesting(word);
            depth >= 0
        })
        .then_some(inside)
}

/// A boolean expression in a normal form: `!(x >= 2)` and `x < 2` are equal.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Test {
    pub text: String,
    /// Whether the expression is true when `text` is false.
    pub negated: bool,
}

const JOINERS: [&str; 4] = ["&&", "||", "&", "|"];

impl Test {
    pub fn of(mut words: &[&str]) -> Self {
        let mut negated = false;
        let is_joined = |words: &[&str]| split(words, &JOINERS).len() > 1;
        for _ in 0..DEEPEST {
            match words {
                ["!", rest @ ..] if !is_joined(rest) => (words, negated) = (rest, !negated),
                _ => match unwrapped(words) {
                    Some(inside) => words = inside,
                    None => break,
                },
            }
        }
        for (operator, opposite) in [("!=", "=="), (">=", "<"), (">", "<=")] {
            if let [left, right] = split(words, &[operator])[..]
                && !is_joined(words)
            {
                return Self {
                    text: [left, &[opposite], right].concat().join(" "),
                    negated: !negated,
                };
            }
        }
        Self {
            text: words.join(" "),
            negated,
        }
    }
}

/// The operands that boolean operators join in `words`, through parentheses and negations.
pub(super) fn operands<'w, 'a>(words: &'w [&'a str]) -> Vec<&'w [&'a str]> {
    let (mut found, mut pending) = (Vec::new(), vec![(words, 0)]);
    while let Some((words, depth)) = pending.pop() {
        for part in split(words, &JOINERS) {
            let bare = &part[part.iter().take_while(|&&word| word == "!").count()..];
            match unwrapped(bare).filter(|_| depth < DEEPEST) {
                Some(inside) => pending.push((inside, depth + 1)),
                None => found.extend((!bare.is_empty()).then_some(bare)),
            }
        }
    }
    found
}

/// Tokens that were joined by spaces, spaced as people write them.
pub(super) fn readable(code: &str) -> String {
    let tight = [
        (" . ", "."),
        (" :: ", "::"),
        (" (", "("),
        ("( ", "("),
        (" )", ")"),
        (" ,", ","),
        (" :", ":"),
        (" [", "["),
        ("[ ", "["),
        (" ]", "]"),
        ("! ", "!"),
    ];
    tight.iter().fold(code.to_owned(), |code, (loose, tight)| {
        code.replace(loose, tight)
    })
}

/// Each bound that `operands` spell in two parts, as `x >= 2` is `x == 2` and `x > 2`, and those parts.
pub(super) fn split_bounds(operands: &HashSet<&str>) -> Vec<(String, [String; 2])> {
    let equalities = operands
        .iter()
        .filter_map(|operand| operand.split_once(" == "));
    // In the normal form, `x > 2` reads `x <= 2`, and `x >= 2` reads `x < 2`.
    let bounds = equalities.flat_map(|(x, bound)| {
        let with = move |operator: &str| format!("{x} {operator} {bound}");
        [("<", "<="), ("<=", "<")].map(|(whole, strict)| (with(whole), [with("=="), with(strict)]))
    });
    bounds
        .filter(|(whole, [_, strict])| {
            operands.contains(strict.as_str()) && !operands.contains(whole.as_str())
        })
        .collect()
}
