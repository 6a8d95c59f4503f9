//! The limits on a source's size and nesting, checked before any parser recurses into it.

use super::tokens::{TokenKind, tokens_and_comments};
use crate::error::{Error, Result};
use crate::language::Language;

pub(crate) const MOST_BYTES: usize = 16 << 20;
const MOST_BRACKETS: usize = 1_000;
/// Operators and `else`s in one expression nest its tree as brackets do.
const MOST_OPERATORS: usize = 10_000;

/// Enough stack for a source at these limits. Pages that are never touched cost nothing.
pub(crate) const STACK_BYTES: usize = 512 << 20;

const ADVICE: &str = "split it up, or leave it out with --exclude";

pub(crate) fn too_large(path: &str) -> Error {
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
    let language = Language::of_file(path).unwrap_or(Language::Java);
    // The count of operators at each open bracket.
    let mut outer: Vec<usize> = Vec::new();
    let (mut operators, mut after_statement) = (0, false);
    for token in
        tokens_and_comments(text, language).filter(|token| token.kind != TokenKind::Comment)
    {
        let goes_on = matches!(token.text, "else" | "as")
            || (token.kind == TokenKind::Mark && token.text != "#");
        if after_statement && !goes_on || token.text == "," {
            operators = outer.last().copied().unwrap_or(0);
        }
        after_statement = matches!(token.text, "}" | ";");
        match token.text {
            "(" | "[" | "{" => outer.push(operators),
            ")" | "]" | "}" => operators = outer.pop().unwrap_or(0) + 1,
            ";" | "," => {}
            "else" | "as" | "return" | "break" | "if" | "match" | "do" => operators += 1,
            _ => operators += usize::from(token.kind == TokenKind::Mark),
        }
        let passed = match () {
            () if outer.len() > MOST_BRACKETS => format!("{MOST_BRACKETS} levels of brackets"),
            () if operators > MOST_OPERATORS => {
                format!("{MOST_OPERATORS} operators in one statement")
            }
            () => continue,
        };
        let line = text[..token.span.start].matches('\n').count() + 1;
        return Err(Error::input(format!(
            "{path}:{line} is nested past the limit of {passed}; {ADVICE}"
        )));
    }
    Ok(())
}
