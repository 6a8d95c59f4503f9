//! What a macro call may do, judged by the project's own macros and a list of well-known ones.

use crate::language::Language;
use crate::syntax::facts::Facts;
use crate::syntax::kinds::Role;
use crate::syntax::tokens::tokens;
use crate::syntax::tree::Node;
use crate::syntax::words::{is_among, is_word_part};

/// Macros of the standard library and of common crates that own no state and declare nothing.
const PLAIN_MACROS: &str = "addr_of addr_of_mut anyhow assert assert_eq assert_ne bail cfg concat \
    debug debug_assert debug_assert_eq debug_assert_ne ensure env eprint eprintln error format \
    format_args format_err include_bytes include_str info json matches option_env panic print \
    println quote quote_spanned ready stringify todo trace try unimplemented unreachable vec warn \
    write writeln";
const EXITING_MACROS: [&str; 5] = ["panic", "unreachable", "todo", "unimplemented", "bail"];
const ITEM_KEYWORDS: [&str; 9] = [
    "static",
    "impl",
    "fn",
    "struct",
    "enum",
    "trait",
    "mod",
    "union",
    "macro_rules",
];
/// How far macros that call macros are followed.
const MOST_DEPTH: usize = 6;

pub(super) fn is_plain_macro(name: &str) -> bool {
    is_among(name, PLAIN_MACROS)
}

/// The last part of the path of the macro or function that is called.
pub(super) fn called_name(call: Node<'_>) -> &str {
    let path = call.name().unwrap_or_default();
    path.rsplit("::").next().unwrap_or_default().trim()
}

/// The name of the macro whose call `words` begin with, if they do.
pub(super) fn called_macro<'w>(words: &[&'w str]) -> Option<&'w str> {
    match *words {
        // In `if !(a && b)` the `!` is a negation.
        ["if" | "while" | "return" | "match" | "in" | "break", ..] => None,
        [name, "!", "(" | "[" | "{", ..] if name.starts_with(is_word_part) => Some(name),
        _ => None,
    }
}

/// Why two expansions of this call might differ from one, if they might.
pub(super) fn state_in(call: Node<'_>, facts: &Facts) -> Option<String> {
    let after_attributes = call.child(Role::Name).unwrap_or(call).span().start;
    let text = &call.tree.text[after_attributes..call.span().end];
    state_in_text(text, facts, &mut Vec::new())
}

/// `expanding` names the macros whose bodies are being searched.
fn state_in_text<'f>(
    text: &'f str,
    facts: &'f Facts,
    expanding: &mut Vec<&'f str>,
) -> Option<String> {
    let words: Vec<&str> = tokens(text, Language::Rust).collect();
    for (index, word) in words.iter().enumerate() {
        let is_lifetime = words[..index].last() == Some(&"'");
        if ITEM_KEYWORDS.contains(word) && !is_lifetime {
            return Some(format!("a macro that declares an item (`{word}`)"));
        }

        if let Some(name) = called_macro(&words[index..])
            && !expanding.contains(&name)
            && let Some(state) = state_in_macro(name, facts, expanding)
        {
            return Some(state);
        }
    }
    None
}

fn state_in_macro<'f>(
    name: &'f str,
    facts: &'f Facts,
    expanding: &mut Vec<&'f str>,
) -> Option<String> {
    match facts.macros.get(name) {
        Some(bodies) if expanding.len() < MOST_DEPTH => {
            expanding.push(name);
            let state = bodies
                .iter()
                .find_map(|body| state_in_text(body, facts, expanding));
            expanding.pop();
            state
        }
        None if is_plain_macro(name) => None,
        _ => Some(format!("the macro `{name}!`, which may own state")),
    }
}

/// Whether this call may declare or change a local.
pub(super) fn may_bind(call: Node<'_>, facts: &Facts) -> bool {
    let name = called_name(call);
    match facts.macros.get(name) {
        Some(bodies) => expansions(bodies).any(|expansion| may_leave_name(&expansion)),
        None => !is_plain_macro(name),
    }
}

/// Whether this call may hide a `break`.
pub(super) fn may_break(call: Node<'_>, facts: &Facts) -> bool {
    call.mentions("break") || !is_plain_call(call, facts)
}

/// Whether the call's arguments are only read, as those of `println!` are.
pub(super) fn only_reads(call: Node<'_>, facts: &Facts) -> bool {
    is_plain_call(call, facts) && !call.tokens().any(|word| matches!(word, "mut" | "=" | "."))
}

/// Whether it calls a plain macro, and not one of the project's with the same name.
fn is_plain_call(call: Node<'_>, facts: &Facts) -> bool {
    let name = called_name(call);
    is_plain_macro(name) && !facts.macros.contains_key(name)
}

/// Whether this call always returns from its function or panics.
pub(super) fn always_exits(call: Node<'_>, facts: &Facts) -> bool {
    let name = called_name(call);
    match facts.macros.get(name) {
        Some(bodies) => expansions(bodies).all(|expansion| begins_with_exit(&expansion)),
        None => EXITING_MACROS.contains(&name),
    }
}

fn begins_with_exit(expansion: &[&str]) -> bool {
    match expansion {
        ["{" | "(" | "[", rest @ ..] => begins_with_exit(rest),
        ["return", ..] => true,
        [name, "!", ..] => EXITING_MACROS.contains(name),
        _ => false,
    }
}

/// The tokens that each rule of these `macro_rules!` bodies expands to.
fn expansions(bodies: &[String]) -> impl Iterator<Item = Vec<&str>> {
    // A rule is two groups: what it matches, and what it expands to.
    bodies
        .iter()
        .flat_map(|body| inner_groups(body).into_iter().skip(1).step_by(2))
}

/// The tokens of each bracketed group that stands directly inside the brackets of `body`.
fn inner_groups(body: &str) -> Vec<Vec<&str>> {
    let mut groups: Vec<Vec<&str>> = Vec::new();
    let mut depth: usize = 0;
    for word in tokens(body, Language::Rust) {
        if matches!(word, ")" | "]" | "}") {
            depth = depth.saturating_sub(1);
        }
        if depth > 1
            && let Some(group) = groups.last_mut()
        {
            group.push(word);
        }
        if matches!(word, "(" | "[" | "{") {
            if depth == 1 {
                groups.push(Vec::new());
            }
            depth += 1;
        }
    }
    groups
}

/// Whether a statement of the expansion, outside its blocks, may declare a name.
fn may_leave_name(expansion: &[&str]) -> bool {
    let mut depth: usize = 0;
    for (index, &word) in expansion.iter().enumerate() {
        match word {
            "{" => depth += 1,
            "}" => depth = depth.saturating_sub(1),
            _ => {}
        }
        let begins_statement = matches!(expansion[..index], [] | [.., ";" | "}"] | [.., "$", "("]);
        if depth == 0 && begins_statement && may_declare(&expansion[index..]) {
            return true;
        }
    }
    false
}

fn may_declare(statement: &[&str]) -> bool {
    match statement {
        ["let" | "use" | "const", ..] => true,
        ["if" | "while" | "return" | "match", ..] => false,
        [variable, ..] if variable.starts_with('$') => true,
        [name, "!", ..] => !is_plain_macro(name),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::kinds::Kind;
    use crate::syntax::testing::{first, rust};
    use crate::syntax::tree::Tree;

    fn calling(expansion: &str) -> Tree {
        rust(&format!(
            "macro_rules! m {{ ($a:ident) => {{ {expansion} }} }} fn f() {{ m!(a); }}"
        ))
    }

    #[test]
    fn a_let_binds_only_outside_the_expansions_blocks() {
        let open = calling("let $a = 1;");
        assert!(may_bind(first(&open, Kind::Macro), &Facts::of([&open])));

        let closed = calling("{ let $a = 1; }");
        assert!(!may_bind(
            first(&closed, Kind::Macro),
            &Facts::of([&closed])
        ));
    }

    #[test]
    fn a_static_is_state_and_a_lifetime_is_not() {
        let item = calling("static N: u8 = 0;");
        assert!(state_in(first(&item, Kind::Macro), &Facts::of([&item])).is_some());

        let lifetime = calling("g::<&'static str>()");
        assert!(state_in(first(&lifetime, Kind::Macro), &Facts::of([&lifetime])).is_none());
    }
}
