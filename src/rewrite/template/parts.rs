//! Splits the text of a template into what is copied and what is filled in.

use crate::language::Language;
use crate::rewrite::pattern::{RuleCode, variable};
use crate::rewrite::precedence::precedence_beside;
use crate::syntax::Precedence;

/// Every name that firmcov adds begins with this.
pub(crate) const TEMPORARY: &str = "__fc_";

pub(super) enum TemplatePart {
    Text(String),
    /// `$[`
    BeginScaffolding,
    /// `]$`
    EndScaffolding,
    /// `$$name`
    Temporary(String),
    /// `$NAME`
    Variable {
        name: String,
        place: HolePlace,
    },
    /// `{ $$$NAME }`
    Braced {
        name: String,
        /// It is left out where the source has no such branch.
        optional: bool,
    },
    /// `else $NAME`, with or without braces.
    Else {
        name: String,
        /// Another `else` follows.
        before_else: bool,
    },
    /// The part that `repeat` names.
    Repeat(Vec<TemplatePart>),
}

/// Where in a template a variable stands.
#[derive(Clone, Copy)]
pub(super) struct HolePlace {
    /// How tightly the operators beside it bind.
    pub beside: Precedence,
    /// It begins a guard that has no parentheses.
    pub in_bare_guard: bool,
}

/// `text` as plain code with variables: without the marks of scaffolding and temporaries.
pub(in crate::rewrite) fn as_code(text: &str) -> String {
    let unmarked = text.replace("$[", "").replace("]$", "");
    // The `$$$` of a run must survive, though it begins like a temporary.
    let between_runs: Vec<String> = unmarked
        .split("$$$")
        .map(|piece| piece.replace("$$", TEMPORARY))
        .collect();
    between_runs.join("$$$")
}

pub(super) fn parse_parts(text: &str, language: Language) -> Vec<TemplatePart> {
    let code = RuleCode::new(text, language);
    let mut parts = Vec::new();
    let mut copied_until = 0;
    let mut index = 0;
    while index < code.tokens.len() {
        let Some(found) = special_part_at(&code, index) else {
            index += 1;
            continue;
        };

        let start = code.tokens[index].span.start;
        if copied_until < start {
            parts.push(TemplatePart::Text(text[copied_until..start].into()));
        }
        parts.push(found.part);
        index += found.tokens;
        copied_until = code.tokens[index - 1].span.end;
    }

    if copied_until < text.len() {
        parts.push(TemplatePart::Text(text[copied_until..].into()));
    }
    parts
}

struct Found {
    part: TemplatePart,
    /// How many tokens it takes up.
    tokens: usize,
}

/// The part that begins at `index`, unless that is plain text.
fn special_part_at(code: &RuleCode<'_>, index: usize) -> Option<Found> {
    match code.word(index) {
        "$" if code.word(index + 1) == "[" => Some(Found {
            part: TemplatePart::BeginScaffolding,
            tokens: 2,
        }),
        "]" if code.word(index + 1) == "$" => Some(Found {
            part: TemplatePart::EndScaffolding,
            tokens: 2,
        }),
        "else" => else_at(code, index),
        "{" => {
            let name = braced_run_at(code, index)?.into();
            let optional = code.word_before(index) == "{";
            Some(Found {
                part: TemplatePart::Braced { name, optional },
                tokens: 3,
            })
        }
        word => {
            let part = match variable(word) {
                Some((name, _)) => TemplatePart::Variable {
                    name: name.into(),
                    place: place_at(code, index),
                },
                None => TemplatePart::Temporary(word.strip_prefix("$$")?.into()),
            };
            Some(Found { part, tokens: 1 })
        }
    }
}

fn else_at(code: &RuleCode<'_>, index: usize) -> Option<Found> {
    let (name, tokens) = match braced_run_at(code, index + 1) {
        Some(name) => (name, 4),
        None => (variable(code.word(index + 1))?.0, 2),
    };
    let part = TemplatePart::Else {
        name: name.into(),
        before_else: code.word(index + tokens) == "else",
    };
    Some(Found { part, tokens })
}

/// The name in the `{ $$$NAME }` that begins at `index`, if one does.
fn braced_run_at<'c>(code: &RuleCode<'c>, index: usize) -> Option<&'c str> {
    let (name, is_run) = variable(code.word(index + 1))?;
    let is_braced = code.word(index) == "{" && code.word(index + 2) == "}";
    (is_run && is_braced).then_some(name)
}

fn place_at(code: &RuleCode<'_>, index: usize) -> HolePlace {
    let follows_keyword = matches!(code.word_before(index), "if" | "while" | "match");
    HolePlace {
        beside: precedence_beside(code, index),
        in_bare_guard: follows_keyword && code.language.syntax().has_bare_guards(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn plain_code_keeps_runs_and_names_temporaries() {
        assert_eq!(
            as_code("$[let $$x = $X;]$ $$$REST"),
            "let __fc_x = $X; $$$REST"
        );
    }
}
