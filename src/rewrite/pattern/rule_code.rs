//! The code in a rule file as tokens, some of which are variables.

use crate::language::Language;
use crate::syntax::{Token, code_tokens};

/// The name of the variable that a token is, and whether it is a run: `$$$NAME`, not `$NAME`.
pub(in crate::rewrite) fn variable(token: &str) -> Option<(&str, bool)> {
    let is_run = token.starts_with("$$$");
    let name = token.strip_prefix(if is_run { "$$$" } else { "$" })?;
    let is_name = name.starts_with(|c: char| c.is_ascii_uppercase()) && !name.contains('$');
    is_name.then_some((name, is_run))
}

/// A pattern or a template. What a variable stands for is told from the words beside it.
pub(in crate::rewrite) struct RuleCode<'c> {
    pub text: &'c str,
    pub language: Language,
    pub tokens: Vec<Token<'c>>,
}

impl<'c> RuleCode<'c> {
    pub fn new(text: &'c str, language: Language) -> Self {
        let tokens = code_tokens(text, language).collect();
        Self {
            text,
            language,
            tokens,
        }
    }

    /// The text of a token; empty past the end.
    pub fn word(&self, index: usize) -> &'c str {
        self.tokens.get(index).map_or("", |token| token.text)
    }

    /// The text of the token before this one; empty at the start.
    pub fn word_before(&self, index: usize) -> &'c str {
        if index == 0 { "" } else { self.word(index - 1) }
    }
}
