//! Reads `macro_rules!` macros as far as an audit needs, which treats each as a function.

use crate::coverage::Place;
use crate::language::Language;
use crate::syntax::{Token, code_tokens, tokens};

/// The name and the place of each macro that a file defines.
pub(super) fn macro_definitions(text: &str) -> Vec<(&str, Place)> {
    if !text.contains("macro_rules") {
        return Vec::new();
    }
    let all: Vec<Token> = code_tokens(text, Language::Rust).collect();
    let line_at = |offset: usize| text[..offset].matches('\n').count() as u32 + 1;
    let mut definitions = Vec::new();
    for index in 0..all.len() {
        let [keyword, bang, name, rest @ ..] = &all[index..] else {
            break;
        };
        if (keyword.text, bang.text) != ("macro_rules", "!") || name.text.starts_with('$') {
            continue;
        }
        let mut depth = 0;
        let closing = rest.iter().find(|token| {
            depth += change_of_depth(token.text);
            depth == 0
        });
        if let Some(closing) = closing {
            let place = Place {
                start: keyword.span.start as u32,
                end: closing.span.end as u32,
                line: line_at(keyword.span.start),
                last_line: line_at(closing.span.start),
            };
            definitions.push((name.text, place));
        }
    }
    definitions
}

/// The variables of a definition's first rule, each with its `$`.
pub(super) fn macro_parameters(definition: &str) -> Vec<&str> {
    let matcher = definition.split("=>").next().unwrap_or_default();
    let words: Vec<&str> = tokens(matcher, Language::Rust).collect();
    let variables = words
        .windows(2)
        .filter(|it| it[0].starts_with('$') && it[1] == ":");
    variables.map(|it| it[0]).collect()
}

/// The code between the commas of a call.
pub(super) fn macro_arguments(call: &str) -> Vec<&str> {
    let mut arguments = Vec::new();
    let mut depth = 0;
    let mut start = 0;
    for token in code_tokens(call, Language::Rust) {
        let depth_before = depth;
        depth += change_of_depth(token.text);
        let ends_argument = depth_before == 1 && (depth == 0 || token.text == ",");
        if ends_argument {
            arguments.push(call[start..token.span.start].trim());
        }
        if ends_argument || depth_before == 0 {
            start = token.span.end;
        }
    }
    arguments.retain(|argument| !argument.is_empty());
    arguments
}

fn change_of_depth(word: &str) -> i32 {
    match word {
        "(" | "[" | "{" => 1,
        ")" | "]" | "}" => -1,
        _ => 0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_macro_has_a_name_parameters_and_arguments() {
        let definition = "macro_rules! both { ($p:expr, $q:expr) => { $p && $q }; }";
        let text = format!("// macro_rules! not {{}}\n{definition}\nfn f() {{}}");
        let [(name, place)] = macro_definitions(&text)[..] else {
            panic!("one definition");
        };
        assert_eq!((name, place.line, place.of(&text)), ("both", 2, definition));
        assert_eq!(macro_parameters(definition), ["$p", "$q"]);
        assert_eq!(macro_arguments("both!(f(a, b), c,)"), ["f(a, b)", "c"]);
    }
}
