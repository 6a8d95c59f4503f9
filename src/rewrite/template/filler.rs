//! Writes out the parts of a template with the values of one site.

use super::parts::{HolePlace, TEMPORARY, TemplatePart};
use crate::edit::Piece;
use crate::rewrite::precedence::needs_parentheses;
use crate::rewrite::values::{Bindings, Value};
use crate::syntax::{Kind, Node, Precedence, Role};

pub(super) struct Filler<'f, 't> {
    /// All of the template, which takes the place of its repeated part while a chain goes on.
    whole: &'f [TemplatePart],
    bindings: &'f Bindings<'t>,
    suffix: &'f str,
    pieces: Vec<Piece>,
    in_scaffolding: bool,
    /// An empty run came last, so no comma may follow.
    drops_comma: bool,
}

impl<'f, 't> Filler<'f, 't> {
    pub fn new(whole: &'f [TemplatePart], bindings: &'f Bindings<'t>, suffix: &'f str) -> Self {
        Self {
            whole,
            bindings,
            suffix,
            pieces: Vec::new(),
            in_scaffolding: false,
            drops_comma: false,
        }
    }

    pub fn into_pieces(self) -> Vec<Piece> {
        self.pieces
    }

    pub fn text(&mut self, mut text: &str) {
        if self.drops_comma {
            text = text.strip_prefix(',').unwrap_or(text);
            self.drops_comma = false;
        }
        if text.is_empty() {
            return;
        }
        let piece = if self.in_scaffolding {
            Piece::scaffolding(text)
        } else {
            Piece::text(text)
        };
        self.pieces.push(piece);
    }

    /// `step` counts the items of the chain that are already written.
    pub fn parts(&mut self, parts: &[TemplatePart], step: usize) -> Result<(), String> {
        for part in parts {
            match part {
                TemplatePart::Text(text) => self.text(text),
                TemplatePart::BeginScaffolding => self.in_scaffolding = true,
                TemplatePart::EndScaffolding => self.in_scaffolding = false,
                TemplatePart::Temporary(name) => {
                    self.text(&format!("{TEMPORARY}{name}{}", self.suffix))
                }
                TemplatePart::Variable { name, place } => {
                    self.variable(&self.value(name, step), *place)?
                }
                TemplatePart::Braced { name, optional } => match self.value(name, step) {
                    Value::Absent if *optional => {}
                    value => self.braced(&value),
                },
                TemplatePart::Else { name, before_else } => {
                    self.else_branch(&self.value(name, step), *before_else)
                }
                TemplatePart::Repeat(_) if self.chain_goes_on(step) => {
                    self.parts(self.whole, step + 1)?
                }
                TemplatePart::Repeat(innermost) => self.parts(innermost, step)?,
            }
        }
        Ok(())
    }

    /// Whether more is left than the two items that one step takes.
    fn chain_goes_on(&self, step: usize) -> bool {
        let chain = self.bindings.chain.as_ref();
        chain.is_some_and(|chain| step + 2 < chain.items.len())
    }

    fn value(&self, name: &str, step: usize) -> Value<'t> {
        match &self.bindings.chain {
            Some(chain) if name == chain.first => Value::Node(chain.items[step]),
            Some(chain) if name == chain.rest => Value::Node(chain.items[step + 1]),
            _ => self.bindings.get(name).clone(),
        }
    }

    fn variable(&mut self, value: &Value<'_>, place: HolePlace) -> Result<(), String> {
        match value {
            Value::Node(node) if is_branch(*node) => self.braced(value),
            Value::Node(node) if node.is_listed() => self.copy(*node),
            Value::Node(node) => self.expression(node.without_parens(), place)?,
            Value::Made(pieces) => self.made(pieces),
            Value::Absent => self.text("{ }"),
            Value::Run { nodes, .. } if nodes.is_empty() => self.drop_one_comma(),
            Value::Run { .. } | Value::Part(..) => {
                let span = value.span().filter(|span| span.len() > 0);
                self.pieces.extend(span.map(Piece::Copy));
            }
        }
        Ok(())
    }

    fn copy(&mut self, node: Node<'_>) {
        self.pieces.push(Piece::Copy(node.span()));
    }

    fn expression(&mut self, node: Node<'_>, place: HolePlace) -> Result<(), String> {
        if node.has_let() && !place.in_bare_guard && place.beside != Precedence::And {
            return Err("its `let` would stand outside a guard".into());
        }

        // The brace of a struct literal would be taken for the start of the branch.
        let opens_branch = place.in_bare_guard
            && !node.is(Kind::LetTest)
            && node.subtree().any(|inner| inner.is(Kind::New));
        if opens_branch || needs_parentheses(node, place.beside) {
            self.text("(");
            self.copy(node);
            self.text(")");
        } else {
            self.drops_comma = false;
            self.copy(node);
        }
        Ok(())
    }

    fn made(&mut self, pieces: &[Piece]) {
        for mut piece in pieces.iter().cloned() {
            if let Piece::Text { scaffolding, .. } = &mut piece {
                *scaffolding |= self.in_scaffolding;
            }
            self.pieces.push(piece);
        }
    }

    /// Drops the comma before an empty run, or else the one after it.
    fn drop_one_comma(&mut self) {
        let follows_comma =
            matches!(self.pieces.last(), Some(Piece::Text { text, .. }) if text.trim() == ",");
        if follows_comma {
            self.pieces.pop();
        }
        self.drops_comma = !follows_comma;
    }

    fn braced(&mut self, value: &Value<'_>) {
        let is_part_of_list = matches!(value, Value::Run { whole: None, .. });
        if let [block] = value.nodes()
            && block.is(Kind::Block)
            && !is_part_of_list
        {
            self.copy(*block);
            return;
        }
        self.text("{ ");
        self.pieces.extend(value.span().map(Piece::Copy));
        self.text(" }");
    }

    fn else_branch(&mut self, value: &Value<'_>, before_else: bool) {
        if matches!(value, Value::Absent) {
            // The space before the `else` goes with it.
            if let Some(Piece::Text { text, .. }) = self.pieces.last_mut() {
                text.truncate(text.trim_end_matches(' ').len());
            }
            return;
        }

        self.text("else ");
        match value.nodes() {
            [chained] if chained.is(Kind::If) && !before_else => self.copy(*chained),
            _ => self.braced(value),
        }
    }
}

fn is_branch(node: Node<'_>) -> bool {
    matches!(node.role(), Role::Then | Role::Else | Role::Body)
        && node
            .parent()
            .is_some_and(|owner| owner.is(Kind::If) || owner.is_loop())
}
