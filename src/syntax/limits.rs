//! The limits on a source's size and nesting, checked before any parser recurses into it.

use std::fs;
use std::path::Path;

use super::lexeme::TokenKind;
use super::lines::line_at;
use super::tokens::{Token, code_tokens};
use crate::error::{Error, IoContext, Result};
use crate::files::SourceEncoding;
use crate::language::Language;
use crate::workers::stack_shrinkage;

pub(crate) const MOST_BYTES: usize = 16 << 20;
const MOST_BRACKETS: usize = 1_000;
/// Operators and `else`s in one expression nest its tree as brackets do.
const MOST_OPERATORS: usize = 10_000;

const ADVICE: &str = "split it up, or leave it out with --exclude";

/// The text of the source at `path` in `root`, if it is within the limits. `declared` is the build's
/// name for its encoding.
pub(crate) fn read_source(
    root: &Path,
    path: &str,
    declared: Option<&str>,
) -> Result<(String, SourceEncoding)> {
    let file = root.join(path);
    if fs::metadata(&file).on("read", &file)?.len() > MOST_BYTES as u64 {
        return Err(too_large(path));
    }
    let bytes = fs::read(&file).on("read", &file)?;
    let (text, encoding) = SourceEncoding::decode(&bytes, declared);
    within_limits(path, &text)?;
    Ok((text, encoding))
}

fn too_large(path: &str) -> Error {
    Error::input(format!(
        "{path} is larger than the limit of {} MiB; {ADVICE}",
        MOST_BYTES >> 20
    ))
}

/// Refuses a source that is too large, or nested too deeply.
pub(crate) fn within_limits(path: &str, text: &str) -> Result<()> {
    if text.len() > MOST_BYTES {
        return Err(too_large(path));
    }

    // The path of a rule file names no language. Any lexer counts its brackets well enough.
    let language = Language::of_file(path).unwrap_or(Language::ALL[0]);
    let mut nesting = Nesting::default();
    for token in code_tokens(text, language) {
        nesting.count(token);
        if let Some(limit) = nesting.passed_limit() {
            let line = line_at(&language.syntax().line_starts(text), token.span.start);
            return Err(Error::input(format!(
                "{path}:{line} is nested past the limit of {limit}; {ADVICE}"
            )));
        }
    }
    Ok(())
}

/// An estimate of how deep the tree is at a token.
#[derive(Default)]
struct Nesting {
    /// The operators of the current statement, and of those round it.
    operators: usize,
    /// What `operators` was at each open bracket.
    at_brackets: Vec<usize>,
    /// The last token may have ended a statement.
    after_statement: bool,
}

impl Nesting {
    fn count(&mut self, token: Token<'_>) {
        let is_mark = token.kind == TokenKind::Mark;
        let continues_statement =
            matches!(token.text, "else" | "as") || (is_mark && token.text != "#");
        if (self.after_statement && !continues_statement) || token.text == "," {
            self.operators = self.at_brackets.last().copied().unwrap_or(0);
        }
        self.after_statement = matches!(token.text, "}" | ";");

        match token.text {
            "(" | "[" | "{" => self.at_brackets.push(self.operators),
            ")" | "]" | "}" => self.operators = self.at_brackets.pop().unwrap_or(0) + 1,
            ";" | "," => {}
            "else" | "as" | "return" | "break" | "if" | "match" | "do" => self.operators += 1,
            _ if is_mark => self.operators += 1,
            _ => {}
        }
    }

    fn passed_limit(&self) -> Option<String> {
        // Smaller stacks hold a shallower tree.
        let shrinkage = stack_shrinkage();
        let most_brackets = MOST_BRACKETS / shrinkage;
        let most_operators = MOST_OPERATORS / shrinkage;
        let limit = if self.at_brackets.len() > most_brackets {
            format!("{most_brackets} levels of brackets")
        } else if self.operators > most_operators {
            format!("{most_operators} operators in one statement")
        } else {
            return None;
        };
        if shrinkage > 1 {
            return Some(format!("{limit} that holds under this `ulimit -v`"));
        }
        Some(limit)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn deep_brackets_are_refused_at_their_line() {
        let text = format!("a\rb\r{}", "(".repeat(MOST_BRACKETS + 1));
        let error = within_limits("A.java", &text).unwrap_err();
        assert!(error.to_string().contains("A.java:3 is nested"), "{error}");
    }

    #[test]
    fn operators_are_counted_by_statement() {
        assert!(within_limits("a.rs", &"a + b; ".repeat(MOST_OPERATORS + 1)).is_ok());
        assert!(within_limits("a.rs", &"a + ".repeat(MOST_OPERATORS + 1)).is_err());
    }
}
