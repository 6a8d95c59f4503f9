//! What the declarations of a whole project tell about a name.

use std::collections::{HashMap, HashSet};

use super::{Kind, Node, Role, Tree, is_among, tokens};
use crate::language::Language;

/// Names are simple ones: where several declarations share a name, a fact must hold for them all.
#[derive(Default)]
pub(crate) struct Facts {
    /// The bodies of the project's own macros.
    macros: HashMap<String, Vec<String>>,
    /// The types that fields and functions of each name are declared with.
    types: HashMap<String, HashSet<String>>,
    /// Whether each field or static of a name is a constant. A Java field is also here as `Class.NAME`.
    constants: HashMap<String, bool>,
    /// Names such as `u32` that the project gives to types of its own.
    false_primitives: HashSet<String>,
}

const PRIMITIVES: &str = "bool char f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize \
    boolean byte short int long float double";

/// Macros of the standard library and of common crates that own no state and declare nothing.
const PLAIN_MACROS: &str = "addr_of addr_of_mut anyhow assert assert_eq assert_ne bail cfg concat debug debug_assert \
    debug_assert_eq debug_assert_ne ensure env eprint eprintln error format format_args format_err include_bytes \
    include_str info json matches option_env panic print println quote quote_spanned ready stringify todo trace try \
    unimplemented unreachable vec warn write writeln";
const EXITING_MACROS: [&str; 5] = ["panic", "unreachable", "todo", "unimplemented", "bail"];
const ITEM_WORDS: [&str; 9] = ["static", "impl", "fn", "struct", "enum", "trait", "mod", "union", "macro_rules"];
/// How far macros that call macros are followed.
const MACRO_DEPTH: usize = 6;
const CONSTANT_ROUNDS: usize = 3;

impl Facts {
    pub fn of<'t>(trees: impl IntoIterator<Item = &'t Tree>) -> Self {
        let (mut facts, mut fields) = (Self::default(), Vec::new());
        for node in trees.into_iter().flat_map(|tree| tree.root().subtree()) {
            facts.learn(node);
            fields.extend(Some(node).filter(|node| node.is(Kind::Binding) && !node.is_rust() && node.is_field()));
        }
        // A constant may rest on those of other classes, which each round knows better than the last.
        for _ in 0..CONSTANT_ROUNDS {
            let mut constants = HashMap::new();
            for &field in &fields {
                let class =
                    field.lineage().find(|outer| outer.is(Kind::Class)).and_then(Node::name).unwrap_or_default();
                for name in [field.text().to_owned(), format!("{class}.{}", field.text())] {
                    *constants.entry(name).or_insert(true) &= facts.is_constant_variable(field, 0);
                }
            }
            facts.constants.extend(constants);
        }
        facts
    }

    fn learn(&mut self, node: Node<'_>) {
        let (name, declared) = match node.kind() {
            Kind::MacroRules => {
                let Some(name) = node.child(Role::Name) else { return };
                let body = &node.tree.text[name.span().end..node.span().end];
                return self.macros.entry(name.text().into()).or_default().push(body.into());
            }
            Kind::Function => (node.name(), Some(node.child(Role::Type).map_or("", Node::text))),
            Kind::Item => {
                let words: Vec<&str> = node.tokens().collect();
                let is_import = words.contains(&"use");
                let declares = |word: &str| matches!(word, "struct" | "enum" | "type") || is_import && word == "as";
                let named = words.windows(2).filter(|pair| declares(pair[0]) && is_among(pair[1], PRIMITIVES));
                self.false_primitives.extend(named.map(|pair| pair[1].to_owned()));
                let Some(name) = node.child(Role::Name) else { return };
                let is_mutable = node.tree.text[..name.span().start].trim_end().ends_with("mut");
                *self.constants.entry(name.text().into()).or_insert(true) &= !is_mutable;
                return;
            }
            Kind::Binding if !node.is_rust() && node.is_field() => (Some(node.text()), node.declared_type()),
            _ => return,
        };
        if let (Some(name), Some(declared)) = (name, declared) {
            self.types.entry(name.into()).or_default().insert(declared.into());
        }
    }

    /// The types of the project's fields and functions of that name.
    pub fn types_named(&self, name: &str) -> impl Iterator<Item = &str> {
        self.types.get(name).into_iter().flatten().map(String::as_str)
    }

    pub fn is_primitive(&self, declared: &str) -> bool {
        is_among(declared, PRIMITIVES) && !self.false_primitives.contains(declared)
    }

    /// Whether the compiler knows its value.
    pub fn is_constant(&self, expression: Node<'_>) -> bool {
        self.is_constant_within(expression, 0)
    }

    fn is_constant_within(&self, expression: Node<'_>, depth: usize) -> bool {
        let by_name = |name: &str| {
            let shouts = name.len() > 1 && !name.contains(char::is_lowercase);
            self.constants.get(name).copied().unwrap_or(shouts)
        };
        match expression.kind() {
            Kind::Literal => expression.text() != "null" && !expression.text().ends_with("class"),
            Kind::Type => true,
            Kind::Macro => expression.name() == Some("cfg"),
            Kind::Name if expression.is_rust() => {
                let (first, last) = (expression.tokens().next(), expression.tokens().last());
                // A constant of a type parameter differs from one use of the function to the next.
                let is_generic = first.is_some_and(|first| first.len() == 1 || first == "Self");
                let declares_it = |outer: Node<'_>| {
                    let head =
                        outer.text().split('{').next().filter(|_| matches!(outer.kind(), Kind::Function | Kind::Class));
                    head.is_some_and(|head| head.contains(&format!("const {}", expression.text())))
                };
                !is_generic
                    && expression.resolve().is_none()
                    && last.is_some_and(by_name)
                    && !expression.lineage().any(declares_it)
            }
            Kind::Name => match expression.resolve() {
                Some(binding) => self.is_constant_variable(binding, depth),
                None => by_name(expression.text()),
            },
            Kind::Member if !expression.is_rust() => {
                let is_qualified = |receiver: Node<'_>| {
                    let first = receiver.subtree().find(|node| !node.is(Kind::Member));
                    first.is_some_and(|first| first.is(Kind::Name) && first.resolve().is_none())
                };
                let (Some(receiver), Some(name)) = (expression.child(Role::Receiver), expression.name()) else {
                    return false;
                };
                let of_class = self.constants.get(&format!("{}.{name}", receiver.name().unwrap_or(receiver.text())));
                is_qualified(receiver) && of_class.copied().unwrap_or_else(|| by_name(name))
            }
            Kind::Unary if expression.text().starts_with('*') => false,
            Kind::Paren
            | Kind::Not
            | Kind::Unary
            | Kind::Binary
            | Kind::And
            | Kind::Or
            | Kind::Cast
            | Kind::Ternary => expression.children().all(|part| self.is_constant_within(part, depth)),
            _ => false,
        }
    }

    fn is_constant_variable(&self, binding: Node<'_>, depth: usize) -> bool {
        const TYPES: [&str; 10] =
            ["boolean", "byte", "char", "short", "int", "long", "float", "double", "String", "var"];
        let declaration = binding.declaration();
        let in_interface = declaration.is(Kind::Field)
            && declaration.lineage().nth(2).is_some_and(|class| {
                let before_name = class.child(Role::Name).map_or("", |name| &class.tree.text[..name.span().start]);
                before_name.trim_end().ends_with("interface")
            });
        (declaration.has_modifier("final") || in_interface)
            && depth < 8
            && binding.declared_type().is_some_and(|declared| TYPES.contains(&declared))
            && binding.initial_value().is_some_and(|value| self.is_constant_within(value, depth + 1))
    }

    /// Why two expansions of this macro call might differ from one, if they might.
    pub fn state_in_macro(&self, call: Node<'_>) -> Option<String> {
        let after_attributes = call.child(Role::Name).map_or(call.span().start, |name| name.span().start);
        self.state_in_tokens(&call.tree.text[after_attributes..call.span().end], &mut Vec::new())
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
            if !is_call || is_keyword || !word.starts_with(super::is_word_part) || open.contains(&word) {
                continue;
            }
            let found = match self.macros.get(word) {
                Some(bodies) if open.len() < MACRO_DEPTH => {
                    open.push(word);
                    let found = bodies.iter().find_map(|body| self.state_in_tokens(body, open));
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
            Some(bodies) => bodies.iter().any(|body| !expansions(body).all(|expansion| is_closed(&expansion))),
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
        !self.macros.contains_key(macro_name(call)) && !self.macro_may_bind(call) && !call.tokens().any(writes)
    }

    /// Whether this Rust call, of a function or a macro, never returns.
    pub fn never_returns(&self, call: Node<'_>) -> bool {
        let name = macro_name(call);
        if call.is(Kind::Macro) {
            let exits = |expansion: Vec<&str>| {
                let mut words = expansion.into_iter().skip_while(|word| matches!(*word, "{" | "(" | "["));
                let (first, second) = (words.next().unwrap_or_default(), words.next());
                first == "return" || EXITING_MACROS.contains(&first) && second == Some("!")
            };
            return match self.macros.get(name) {
                Some(bodies) => bodies.iter().all(|body| expansions(body).all(exits)),
                None => EXITING_MACROS.contains(&name),
            };
        }
        let path = call.name().unwrap_or_default();
        let known = ["process::exit", "process::abort", "unreachable_unchecked", "resume_unwind", "handle_alloc_error"];
        let own = self.types.get(name).is_some_and(|types| types.iter().all(|returned| returned == "!"));
        let is_ours =
            path == name || path.split("::").next().is_some_and(|first| is_among(first, "crate self super Self"));
        own && is_ours
            && call.look_up(name).is_none()
            && call.child(Role::Receiver).is_none_or(|receiver| receiver.text() == "self")
            || known.iter().any(|known| path.ends_with(known))
    }
}

fn macro_name<'t>(call: Node<'t>) -> &'t str {
    call.name().and_then(|path| path.rsplit("::").next()).unwrap_or_default().trim()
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
        let begins = matches!(before, ";" | "}") || before == "(" && at > 1 && expansion[at - 2] == "$";
        let is_call = expansion.get(at + 1) == Some(&"!") && !matches!(word, "if" | "while" | "return" | "match");
        let opaque = word.starts_with('$') || is_call && !is_among(word, PLAIN_MACROS);
        depth > 0 || !begins || !(opaque || matches!(word, "let" | "use" | "const"))
    })
}
