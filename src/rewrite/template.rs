//! A rule's `replace`, and how it is filled in at a site with the brackets that the result needs.

use super::edit::Piece;
use super::pattern::{code_tokens, variable};
use super::precedence::{binding_beside, level, tightness};
use super::values::{Bindings, Value};
use crate::language::Language;
use crate::syntax::{Kind, Node, Role};

/// Every name that firmcov adds begins with this.
pub(crate) const TEMPORARY: &str = "__fc_";

enum Part {
    Text(String),
    /// `$[` and `]$`.
    Scaffolding(bool),
    /// `$$name`.
    Temporary(String),
    /// With how tightly the operators beside it bind, and whether it begins a Rust guard.
    Variable {
        name: String,
        binding: u8,
        in_guard: bool,
    },
    /// `{ $$$NAME }`; `optional` if it may be left out when there is nothing in it.
    Braced {
        name: String,
        optional: bool,
    },
    /// `else $NAME`, with or without braces; `before_else` if another `else` follows.
    Else {
        name: String,
        before_else: bool,
    },
    /// The part that `repeat` names.
    Repeat(Vec<Part>),
}

pub(super) struct Template {
    parts: Vec<Part>,
    /// It is one `if` or one block, which can follow an `else` or a label.
    is_single: bool,
}

impl Template {
    pub fn parse(text: &str, repeat: Option<&str>, language: Language) -> Result<Self, String> {
        let text = text.trim();
        let parts = match repeat {
            None => parts(text, language),
            Some(repeat) => {
                let (before, after) = text
                    .split_once(repeat)
                    .ok_or("`repeat` must be a part of `replace`")?;
                let mut all = parts(before, language);
                all.push(Part::Repeat(parts(repeat, language)));
                all.extend(parts(after, language));
                all
            }
        };
        Ok(Self {
            parts,
            is_single: is_single(&as_code(text), language),
        })
    }

    /// What replaces `site`. `suffix` makes its temporaries unique.
    pub fn fill(
        &self,
        site: Node<'_>,
        bindings: &Bindings<'_>,
        suffix: &str,
    ) -> Result<Vec<Piece>, String> {
        let mut filler = Filler {
            template: self,
            bindings,
            suffix,
            pieces: Vec::new(),
            scaffolding: false,
            drops_comma: false,
            strands_let: false,
        };
        let (open, close) = self.brackets(site, bindings);
        filler.text(open);
        filler.parts(&self.parts, 0);
        filler.text(close);
        if filler.strands_let {
            Err("its `let` would stand outside a guard".into())
        } else {
            Ok(filler.pieces)
        }
    }

    fn brackets(&self, site: Node<'_>, bindings: &Bindings<'_>) -> (&'static str, &'static str) {
        let is_statement = match site.kind() {
            Kind::If | Kind::Statement | Kind::Block | Kind::Return | Kind::Throw | Kind::Try => {
                true
            }
            _ => site.is_loop(),
        };
        let is_operand = site.parent().is_some_and(|parent| {
            tightness(parent) > 1 || parent.is(Kind::Ternary) || site.role() == Role::Receiver
        });
        let is_atom = match &self.parts[..] {
            [Part::Variable { name, .. }] => {
                matches!(bindings.get(name), Value::Node(node) if tightness(node.without_parens()) == 0)
            }
            _ => false,
        };
        match () {
            () if site.is_listed() => ("", ""),
            // Java's `if (a) if (b) A; else B;` would hand `B` to the wrong `if`.
            () if is_statement && (!self.is_single || site.role() == Role::Then) => ("{ ", " }"),
            () if !is_statement && is_operand && !is_atom => ("(", ")"),
            () => ("", ""),
        }
    }
}

/// `text` as plain code with variables: without the marks of scaffolding and temporaries.
pub(super) fn as_code(text: &str) -> String {
    text.replace("$[", "")
        .replace("]$", "")
        .replace("$$$", "\0")
        .replace("$$", TEMPORARY)
        .replace('\0', "$$$")
}

fn is_single(code: &str, language: Language) -> bool {
    let tokens = code_tokens(code, language);
    let mut depth = 0;
    let ends_early = tokens.windows(2).any(|pair| {
        depth += i32::from(matches!(pair[0].text, "{" | "("))
            - i32::from(matches!(pair[0].text, "}" | ")"));
        depth == 0 && matches!(pair[0].text, "}" | ";") && pair[1].text != "else"
    });
    !ends_early
        && tokens
            .first()
            .is_some_and(|first| matches!(first.text, "if" | "{" | "while" | "for"))
}

fn parts(text: &str, language: Language) -> Vec<Part> {
    let tokens = code_tokens(text, language);
    let word = |at: usize| tokens.get(at).map_or("", |token| token.text);
    let run_at = |at: usize| {
        variable(word(at + 1))
            .filter(|(_, is_run)| *is_run && word(at) == "{" && word(at + 2) == "}")
    };
    let (mut parts, mut done, mut at) = (Vec::new(), 0, 0);
    while at < tokens.len() {
        let before = word(at.wrapping_sub(1));
        let otherwise = |name: &str, length: usize| {
            (
                Part::Else {
                    name: name.into(),
                    before_else: word(at + length) == "else",
                },
                length,
            )
        };
        let (part, length) = match (word(at), word(at + 1)) {
            ("$", "[") => (Part::Scaffolding(true), 2),
            ("]", "$") => (Part::Scaffolding(false), 2),
            ("else", _) if let Some((name, _)) = run_at(at + 1) => otherwise(name, 4),
            ("else", next) if let Some((name, _)) = variable(next) => otherwise(name, 2),
            ("{", _) if let Some((name, _)) = run_at(at) => (
                Part::Braced {
                    name: name.into(),
                    optional: before == "{",
                },
                3,
            ),
            (token, _) if let Some((name, _)) = variable(token) => {
                let binding = binding_beside(&tokens, at);
                let in_guard =
                    language == Language::Rust && matches!(before, "if" | "while" | "match");
                (
                    Part::Variable {
                        name: name.into(),
                        binding,
                        in_guard,
                    },
                    1,
                )
            }
            (token, _) if let Some(name) = token.strip_prefix("$$") => {
                (Part::Temporary(name.into()), 1)
            }
            _ => {
                at += 1;
                continue;
            }
        };
        parts.extend(
            (done < tokens[at].span.start)
                .then(|| Part::Text(text[done..tokens[at].span.start].into())),
        );
        parts.push(part);
        at += length;
        done = tokens[at - 1].span.end;
    }
    parts.extend((done < text.len()).then(|| Part::Text(text[done..].into())));
    parts
}

struct Filler<'f, 't> {
    template: &'f Template,
    bindings: &'f Bindings<'t>,
    suffix: &'f str,
    pieces: Vec<Piece>,
    scaffolding: bool,
    /// An empty run came last, so no comma may follow.
    drops_comma: bool,
    /// A Rust `let` has landed under an operator that can't take one.
    strands_let: bool,
}

impl<'t> Filler<'_, 't> {
    fn text(&mut self, text: &str) {
        let text = text
            .strip_prefix(',')
            .filter(|_| self.drops_comma)
            .unwrap_or(text);
        self.drops_comma = false;
        if !text.is_empty() {
            self.pieces.push(Piece::Text {
                text: text.into(),
                scaffolding: self.scaffolding,
                stands_for: None,
            });
        }
    }

    /// The value of a variable at this `step` of a chain.
    fn value(&self, name: &str, step: usize) -> Value<'t> {
        match &self.bindings.chain {
            Some(chain) if name == chain.first => Value::Node(chain.items[step]),
            Some(chain) if name == chain.rest => Value::Node(chain.items[step + 1]),
            _ => self.bindings.get(name).clone(),
        }
    }

    fn parts(&mut self, parts: &[Part], step: usize) {
        for part in parts {
            match part {
                Part::Text(text) => self.text(text),
                Part::Scaffolding(on) => self.scaffolding = *on,
                Part::Temporary(name) => self.text(&format!("{TEMPORARY}{name}{}", self.suffix)),
                Part::Variable {
                    name,
                    binding,
                    in_guard,
                } => self.variable(&self.value(name, step), *binding, *in_guard),
                Part::Braced { name, optional } => match self.value(name, step) {
                    Value::Absent if *optional => {}
                    value => self.braced(&value),
                },
                Part::Else { name, before_else } => {
                    self.otherwise(&self.value(name, step), *before_else)
                }
                Part::Repeat(last) => match &self.bindings.chain {
                    Some(chain) if step + 2 < chain.items.len() => {
                        self.parts(&self.template.parts, step + 1)
                    }
                    _ => self.parts(last, step),
                },
            }
        }
    }

    fn variable(&mut self, value: &Value<'_>, binding: u8, in_guard: bool) {
        let is_branch = |node: Node<'_>| {
            matches!(node.role(), Role::Then | Role::Else | Role::Body)
                && node
                    .parent()
                    .is_some_and(|owner| owner.is(Kind::If) || owner.is_loop())
        };
        match value {
            Value::Node(node) if is_branch(*node) => self.braced(value),
            Value::Node(node) if node.is_listed() => self.pieces.push(Piece::Copy(node.span())),
            Value::Node(node) => {
                let node = node.without_parens();
                let has_let = node
                    .operands(Kind::And)
                    .iter()
                    .any(|operand| operand.is(Kind::LetTest));
                self.strands_let |= has_let && !in_guard && binding != level("&&");
                let opens_block = in_guard
                    && node.subtree().any(|inner| inner.is(Kind::New))
                    && !node.is(Kind::LetTest);
                let bracketed = (1..=binding).contains(&tightness(node)) || opens_block;
                self.text(if bracketed { "(" } else { "" });
                self.pieces.push(Piece::Copy(node.span()));
                self.text(if bracketed { ")" } else { "" });
            }
            Value::Made(pieces) => {
                self.pieces
                    .extend(pieces.iter().cloned().map(|piece| match piece {
                        Piece::Text {
                            text,
                            scaffolding,
                            stands_for,
                        } => Piece::Text {
                            text,
                            scaffolding: scaffolding || self.scaffolding,
                            stands_for,
                        },
                        copy => copy,
                    }))
            }
            Value::Absent => self.text("{ }"),
            Value::Run { nodes, .. } if nodes.is_empty() => {
                let before = self
                    .pieces
                    .pop_if(|last| matches!(last, Piece::Text { text, .. } if text.trim() == ","));
                self.drops_comma = before.is_none();
            }
            other => self
                .pieces
                .extend(other.span().filter(|span| span.len() > 0).map(Piece::Copy)),
        }
    }

    fn braced(&mut self, value: &Value<'_>) {
        match (value, value.nodes()) {
            (Value::Run { whole: None, .. }, _) | (_, []) => {}
            (_, [block]) if block.is(Kind::Block) => {
                return self.pieces.push(Piece::Copy(block.span()));
            }
            _ => {}
        }
        self.text("{ ");
        self.pieces.extend(value.span().map(Piece::Copy));
        self.text(" }");
    }

    fn otherwise(&mut self, value: &Value<'_>, before_else: bool) {
        match value.nodes() {
            _ if matches!(value, Value::Absent) => {
                if let Some(Piece::Text { text, .. }) = self.pieces.last_mut() {
                    text.truncate(text.trim_end_matches(' ').len());
                }
            }
            [chained] if chained.is(Kind::If) && !before_else => {
                self.text("else ");
                self.pieces.push(Piece::Copy(chained.span()));
            }
            _ => {
                self.text("else ");
                self.braced(value);
            }
        }
    }
}
