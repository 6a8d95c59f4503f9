//! What a call of a Rust macro may do, judged by the project's own macros and a list of well-known ones.

use super::{Facts, Kind, Node, Role, is_among, tokens};
use crate::language::Language;

/// Macros of the standard library and of common crates that own no state and declare nothing.
const PLAIN_MACROS: &str = "addr_of addr_of_mut anyhow assert assert_eq assert_ne bail cfg concat debug debug_assert \
    debug_assert_eq debug_assert_ne ensure env eprint eprintln error format format_args format_err include_bytes \
    include_str info json matches option_env panic print println quote quote_spanned ready stringify todo trace try \
    unimplemented unreachable vec warn write writeln";
const EXITING_MACROS: [&str; 5] = ["panic", "unreachable", "todo", "unimplemented", "bail"];
const ITEM_WORDS: [&str; 9] = [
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
const MACRO_DEPTH: usize = 6;

impl Facts {
    /// Why two expansions of this macro call might differ from one, if they might.
    pub fn state_in_macro(&self, call: Node<'_>) -> Option<String> {
        let after_attributes = call
            .child(Role::Name)
            .map_or(call.span().start, |name| name.span().start);
        self.state_in_tokens(
            &call.tree.text[after_attributes..call.span().end],
            &mut Vec::new(),
        )
    }

    fn state_in_tokens<'f>(&'f self, text: &'f str, open: &mut Vec<&'f str>) -> Option<String> {
        let words: Vec<&str> = tokens(text, Language::Rust).collect();
        for (at, &word) in words.iter().enumerate() {
            let is_lifetime = at > 0 && words[at - 1] == "'";
            if ITEM_WORDS.contains(&word) && !is_lifetime {
                return Some(format!("a macro that declares an item (`{word}`)"));
            }
            let is_call = matches!(words.get(at + 1..at + 3), Some(["!", "(" | "[" | "{"]));
            let is_keyword = matches!(word, "if" | "while" | "return" | "match" | "in" | "break");
            if !is_call
                || is_keyword
                || !word.starts_with(super::is_word_part)
                || open.contains(&word)
            {
                continue;
            }
            let found = match self.macros.get(word) {
                Some(bodies) if open.len() < MACRO_DEPTH => {
                    open.push(word);
                    let found = bodies
                        .iter()
                        .find_map(|body| self.state_in_tokens(body, open));
                    open.pop();
                    found
                }
                None if is_among(word, PLAIN_MACROS) => None,
                _ => Some(format!("the macro `{word}!`, which may own state")),
            };
            if found.is_some() {
                return found;
            }
        }
        None
    }

    /// Whether this macro call may declare or change a local.
    pub fn macro_may_bind(&self, call: Node<'_>) -> bool {
        let name = macro_name(call);
        match self.macros.get(name) {
            Some(bodies) => bodies
                .iter()
                .any(|body| !expansions(body).all(|expansion| is_closed(&expansion))),
            None => !is_among(name, PLAIN_MACROS),
        }
    }

    pub fn macro_may_break(&self, call: Node<'_>) -> bool {
        let name = macro_name(call);
        call.mentions("break") || self.macros.contains_key(name) || !is_among(name, PLAIN_MACROS)
    }

    /// Whether the macro's arguments are only read, as those of `println!` are.
    pub fn macro_only_reads(&self, call: Node<'_>) -> bool {
        let writes = |word: &str| matches!(word, "mut" | "=" | ".");
        !self.macros.contains_key(macro_name(call))
            && !self.macro_may_bind(call)
            && !call.tokens().any(writes)
    }

    /// Whether this Rust call, of a function or a macro, never returns.
    pub fn never_returns(&self, call: Node<'_>) -> bool {
        let name = macro_name(call);
        if call.is(Kind::Macro) {
            let exits = |expansion: Vec<&str>| {
                let mut words = expansion
                    .into_iter()
                    .skip_while(|word| matches!(*word, "{" | "(" | "["));
                let (first, second) = (words.next().unwrap_or_default(), words.next());
                first == "return" || EXITING_MACROS.contains(&first) && second == Some("!")
            };
            return match self.macros.get(name) {
                Some(bodies) => bodies.iter().all(|body| expansions(body).all(exits)),
                None => EXITING_MACROS.contains(&name),
            };
        }
        let path = call.name().unwrap_or_default();
        let known = [
            "process::exit",
            "process::abort",
            "unreachable_unchecked",
            "resume_unwind",
            "handle_alloc_error",
        ];
        let own = self
            .types
            .get(name)
            .is_some_and(|types| types.iter().all(|returned| returned == "!"));
        let is_ours = path == name
            || path
                .split("::")
                .next()
                .is_some_and(|first| is_among(first, "crate self super Self"));
        own && is_ours
            && call.look_up(name).is_none()
            && call
                .child(Role::Receiver)
                .is_none_or(|receiver| receiver.text() == "self")
            || known.iter().any(|known| path.ends_with(known))
    }
}

fn macro_name<'t>(call: Node<'t>) -> &'t str {
    call.name()
        .and_then(|path| path.rsplit("::").next())
        .unwrap_or_default()
        .trim()
}

/// The tokens that each rule of a `macro_rules!` body expands to, without their outer brackets.
fn expansions(body: &str) -> impl Iterator<Item = Vec<&str>> {
    let (mut groups, mut depth) = (Vec::<Vec<&str>>::new(), 0usize);
    for word in tokens(body, Language::Rust) {
        depth = depth.saturating_sub(usize::from(matches!(word, ")" | "]" | "}")));
        let opens = matches!(word, "(" | "[" | "{");
        match groups.last_mut() {
            Some(group) if depth > 1 => group.push(word),
            _ if depth == 1 && opens => groups.push(Vec::new()),
            _ => {}
        }
        depth += usize::from(opens);
    }
    groups.into_iter().skip(1).step_by(2)
}

/// Whether an expansion leaves no name behind: no `let`, item, statement or macro call outside its blocks.
fn is_closed(expansion: &[&str]) -> bool {
    let mut depth = 0usize;
    expansion.iter().enumerate().all(|(at, &word)| {
        depth = (depth + usize::from(word == "{")).saturating_sub(usize::from(word == "}"));
        let before = at.checked_sub(1).map_or(";", |before| expansion[before]);
        let begins =
            matches!(before, ";" | "}") || before == "(" && at > 1 && expansion[at - 2] == "$";
        let is_call = expansion.get(at + 1) == Some(&"!")
            && !matches!(word, "if" | "while" | "return" | "match");
        let opaque = word.starts_with('$') || is_call && !is_among(word, PLAIN_MACROS);
        depth > 0 || !begins || !(opaque || matches!(word, "let" | "use" | "const"))
    })
}
