//! The tokens of one stretch of a file.

use std::collections::{HashMap, HashSet};

use similar::{Algorithm, DiffOp, capture_diff_slices};

use crate::coverage::{MeasuredFile, Place};
use crate::language::Language;
use crate::syntax::{TokenKind, tokens_and_comments};

/// The operators of two characters that matter here. The lexer gives each character apart.
const OPERATORS: [&str; 13] = [
    "+=", "-=", "*=", "/=", "&&", "||", "==", "!=", "<=", ">=", "=>", "->", "::",
];

/// Renames aren't looked for among more tokens than this, since the search is quadratic.
const MOST_COMPARED: usize = 20_000;

#[derive(Default)]
pub(crate) struct Tokens<'a> {
    pub words: Vec<&'a str>,
    /// The byte offset of each word in the file.
    starts: Vec<u32>,
}

impl<'a> Tokens<'a> {
    pub fn of(file: &'a MeasuredFile, place: Place) -> Self {
        let text = place.of(&file.text);
        let language = Language::of_file(&file.path).unwrap_or(Language::Rust);

        let mut tokens = Self::default();
        let mut end_of_last_word = 0;
        for token in tokens_and_comments(text, language) {
            let start = token.span.start;
            if token.kind == TokenKind::Comment || start < end_of_last_word {
                continue;
            }
            let operator = OPERATORS
                .into_iter()
                .find(|operator| text[start..].starts_with(operator));
            let word = operator.unwrap_or(token.text);
            tokens.words.push(word);
            tokens.starts.push(place.start + start as u32);
            end_of_last_word = start + word.len();
        }
        tokens
    }

    /// The words that begin between two byte offsets of the file.
    pub fn between(&self, start: u32, end: u32) -> &[&'a str] {
        let first = self.starts.partition_point(|&offset| offset < start);
        let after_last = self.starts.partition_point(|&offset| offset < end);
        &self.words[first..after_last.max(first)]
    }

    /// Gives renamed variables the names that they have in `later`. A variable is renamed if a name
    /// that only `later` has stands in the place of one that only this has.
    pub fn follow_renames(&mut self, later: &Self) {
        if self.words.len().max(later.words.len()) > MOST_COMPARED {
            return;
        }
        let old_words: HashSet<&str> = self.words.iter().copied().collect();
        let new_words: HashSet<&str> = later.words.iter().copied().collect();

        let mut renames: HashMap<&str, &str> = HashMap::new();
        for step in capture_diff_slices(Algorithm::Myers, &self.words, &later.words) {
            let DiffOp::Replace {
                old_index,
                new_index,
                old_len: 1,
                new_len: 1,
            } = step
            else {
                continue;
            };
            let old = self.words[old_index];
            let new = later.words[new_index];

            // A call of another function, or another constant, is no rename.
            let are_variables =
                is_variable(old) && is_variable(new) && !self.is_call_or_member(old_index);
            if are_variables && !new_words.contains(old) && !old_words.contains(new) {
                renames.entry(old).or_insert(new);
            }
        }

        for word in &mut self.words {
            if let Some(new) = renames.get(word) {
                *word = new;
            }
        }
    }

    fn is_call_or_member(&self, index: usize) -> bool {
        self.words.get(index + 1) == Some(&"(") || self.words[..index].ends_with(&["."])
    }
}

fn is_variable(word: &str) -> bool {
    word.starts_with(char::is_lowercase) && word != "true" && word != "false"
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tokens(text: &str) -> Tokens<'_> {
        Tokens {
            words: text.split(' ').collect(),
            starts: Vec::new(),
        }
    }

    #[test]
    fn a_variable_is_renamed_but_a_call_is_not() {
        let mut old = tokens("let a = f ( 1 ) ; a");
        old.follow_renames(&tokens("let b = g ( 1 ) ; b"));
        assert_eq!(old.words.join(" "), "let b = f ( 1 ) ; b");
    }
}
