//! The constants that a function could return in place of its value, by its written type.

use serde::{Deserialize, Serialize};

use crate::language::Language;
use crate::syntax::{Kind, Node, Role, is_among, tokens};

const RUST_INTEGERS: &str = "u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize";
const RUST_COLLECTIONS: &str = "BTreeMap BTreeSet HashMap HashSet String Vec VecDeque";

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Constant {
    False,
    True,
    Zero,
    Empty,
    /// `null` or `None`.
    Nothing,
    /// The `()` of `Ok(())`.
    Unit,
}

/// What a function is declared to return.
pub(crate) struct ResultType {
    /// On one line.
    pub written: String,
    /// It is a Rust `Result`, and the constants are those of what its `Ok` holds.
    pub is_result: bool,
    /// The one constant of a type that isn't boolean, and how it is written.
    only: Option<(Constant, &'static str)>,
}

impl ResultType {
    /// `None` for a closure, and for a function whose type has no constant.
    pub fn of(function: Node<'_>) -> Option<Self> {
        if !function.is(Kind::Function) {
            return None;
        }
        let written = function.child(Role::Type)?.one_line();
        let language = function.tree.language;
        let words: Vec<&str> = tokens(&written, language).collect();
        let success = success_type(&words).filter(|_| language == Language::Rust);

        let words = success.unwrap_or(&words);
        let only = match (language, words) {
            (Language::Rust, ["bool"]) | (Language::Java, ["boolean" | "Boolean"]) => None,
            (Language::Rust, ["(", ")"]) if success.is_some() => Some((Constant::Unit, "()")),
            (Language::Rust, _) => Some(in_rust(words)?),
            (Language::Java, _) => Some(in_java(words)?),
        };
        Some(Self {
            is_result: success.is_some(),
            only,
            written,
        })
    }

    pub fn constants(&self) -> Vec<Constant> {
        match self.only {
            Some((constant, _)) => vec![constant],
            None => vec![Constant::False, Constant::True],
        }
    }

    pub fn spell(&self, constant: Constant) -> String {
        let plain = self.spell_plainly(constant);
        if self.is_result {
            format!("Ok({plain})")
        } else {
            plain.into()
        }
    }

    /// Without any `Ok`.
    pub fn spell_plainly(&self, constant: Constant) -> &'static str {
        match self.only {
            Some((_, spelling)) => spelling,
            None if constant == Constant::True => "true",
            None => "false",
        }
    }

    /// Whether `value` is that constant already, so that the fault would change nothing.
    pub fn is_spelled_by(&self, constant: Constant, value: Node<'_>) -> bool {
        let code: String = value.without_parens().tokens().collect();
        let code = match code.strip_prefix("Ok(").and_then(|it| it.strip_suffix(')')) {
            Some(inner) if self.is_result => inner,
            _ => &code,
        };
        let makes_empty = |ending: &&str| {
            let path = code.strip_suffix(ending);
            path.is_some_and(|it| it.chars().all(|c| c.is_alphanumeric() || ".:".contains(c)))
        };
        match constant {
            Constant::Zero => {
                code.trim_end_matches(['L', 'l', 'f', 'F', 'd', 'D'])
                    .parse()
                    == Ok(0.0)
            }
            Constant::Empty => {
                let makers = [
                    "::new()",
                    "::default()",
                    ".of()",
                    ".empty()",
                    "emptyList()",
                    "emptySet()",
                    "emptyMap()",
                ];
                matches!(code, "\"\"" | "vec![]" | "&[]") || makers.iter().any(makes_empty)
            }
            _ => code == self.spell_plainly(constant),
        }
    }
}

/// The last part of the path that a type begins with, and what follows the `<` after it.
fn head_of<'w>(words: &'w [&'w str]) -> Option<(&'w str, &'w [&'w str])> {
    let end = words.iter().position(|word| *word == "<");
    let (path, rest) = words.split_at(end.unwrap_or(words.len()));
    let is_of_path =
        |word: &&str| matches!(*word, ":" | ".") || word.starts_with(char::is_alphabetic);
    let is_path = path.iter().all(is_of_path) && !matches!(*path.first()?, "impl" | "dyn");
    is_path.then_some((*path.last()?, rest.get(1..).unwrap_or_default()))
}

/// The `T` of `Result<T, E>` or `io::Result<T>`.
fn success_type<'w>(words: &'w [&'w str]) -> Option<&'w [&'w str]> {
    let ("Result", arguments) = head_of(words)? else {
        return None;
    };
    let mut depth = 0;
    for (index, word) in arguments.iter().enumerate() {
        match *word {
            "," | ">" if depth == 0 => return Some(&arguments[..index]),
            "<" | "(" | "[" => depth += 1,
            ">" | ")" | "]" => depth -= 1,
            _ => {}
        }
    }
    None
}

fn in_rust(words: &[&str]) -> Option<(Constant, &'static str)> {
    if let ["&", "'", _, referent @ ..] | ["&", referent @ ..] = words {
        return match referent {
            ["str"] => Some((Constant::Empty, "\"\"")),
            ["[", .., "]"] if !referent.contains(&";") => Some((Constant::Empty, "&[]")),
            _ => None,
        };
    }
    match head_of(words)?.0 {
        "f32" | "f64" => Some((Constant::Zero, "0.0")),
        "Option" => Some((Constant::Nothing, "None")),
        name if is_among(name, RUST_INTEGERS) => Some((Constant::Zero, "0")),
        name if is_among(name, RUST_COLLECTIONS) => Some((Constant::Empty, "Default::default()")),
        _ => None,
    }
}

fn in_java(words: &[&str]) -> Option<(Constant, &'static str)> {
    let is_array = words.last() == Some(&"]");
    let name = head_of(words).filter(|_| !is_array).map(|(name, _)| name);
    Some(match name.unwrap_or_default() {
        "void" | "Void" => return None,
        "int" | "long" | "short" | "byte" | "char" | "float" | "double" => (Constant::Zero, "0"),
        "Integer" => (Constant::Zero, "0"),
        "Long" => (Constant::Zero, "0L"),
        "Float" => (Constant::Zero, "0f"),
        "Double" => (Constant::Zero, "0d"),
        "Short" => (Constant::Zero, "(short) 0"),
        "Byte" => (Constant::Zero, "(byte) 0"),
        "Character" => (Constant::Zero, "(char) 0"),
        "String" => (Constant::Empty, "\"\""),
        "Optional" => (Constant::Empty, "java.util.Optional.empty()"),
        "Stream" => (Constant::Empty, "java.util.stream.Stream.empty()"),
        "List" | "Collection" | "Iterable" => {
            (Constant::Empty, "java.util.Collections.emptyList()")
        }
        "Set" => (Constant::Empty, "java.util.Collections.emptySet()"),
        "Map" => (Constant::Empty, "java.util.Collections.emptyMap()"),
        _ => (Constant::Nothing, "null"),
    })
}
