//! The value of an expression, and its effects on a path.

use super::names::number_of;
use super::types::{INT, LONG, sort_of};
use super::values::{Limits, Sequence, Sort, Typed, Value};
use super::walk::{Path, Walk};
use crate::language::Language;
use crate::syntax::{Kind, Node, Role};

impl<'t> Walk<'t> {
    /// Takes `path` from before `node`, a statement or an expression, to after it.
    pub(super) fn evaluate(&mut self, node: Node<'t>, path: &mut Path) -> Typed {
        if !self.enter(node, path) {
            return self.unknown();
        }
        let typed = self.expression(node, path);
        self.leave();
        typed
    }

    /// Evaluates the child with this role, if there is one.
    pub(super) fn part(&mut self, node: Node<'t>, role: Role, path: &mut Path) -> Typed {
        match node.child(role) {
            Some(part) => self.evaluate(part, path),
            None => self.unknown(),
        }
    }

    fn expression(&mut self, node: Node<'t>, path: &mut Path) -> Typed {
        match node.kind() {
            _ if is_boolean_by_form(node) => self.flag(node, path),
            Kind::Literal => self.literal(node, path),
            Kind::Name => self.name(node, path),
            Kind::Member => self.member(node, path),
            Kind::Paren => self.part(node, Role::Value, path),
            Kind::Unary if number_of(node).is_some() => self.literal(node, path),
            Kind::Binary => self.binary(node, path),
            Kind::Cast => self.cast(node, path),
            Kind::Assign => self.assignment(node, path),
            Kind::Call => self.call(node, path),
            Kind::Macro => self.macro_call(node, path),
            Kind::New => {
                let made = self.effects_of(node, path);
                self.note_null(made.value, false, node, path);
                made
            }
            Kind::Closure => {
                // It runs at any later time, and what it captures is never assigned.
                let mut later = path.clone();
                self.forget_heap(&mut later);
                self.part(node, Role::Body, &mut later);
                self.unknown()
            }
            Kind::If | Kind::Ternary => self.choice(node, path),
            Kind::Block => self.block(node, path),
            _ => {
                self.statement(node, path);
                self.unknown()
            }
        }
    }

    /// For a node that evaluates each of its parts in turn, and may then do anything to fields.
    pub(super) fn effects_of(&mut self, node: Node<'t>, path: &mut Path) -> Typed {
        for part in node.children() {
            self.evaluate(part, path);
        }
        self.forget_heap(path);
        self.unknown()
    }

    fn literal(&mut self, literal: Node<'t>, path: &mut Path) -> Typed {
        let text = literal.text();
        if let Ok(truth) = text.parse::<bool>() {
            let (value, sort) = (Value::Number(truth.into()), Sort::Boolean);
            return Typed { value, sort };
        }
        if let Some(number) = number_of(literal) {
            let limits = match literal.tree.language {
                Language::Rust => Limits::UNKNOWN,
                Language::Java if text.trim_end_matches(')').ends_with(['l', 'L']) => LONG,
                Language::Java => INT,
            };
            let (value, sort) = (Value::Number(number), Sort::Integer(limits));
            return Typed { value, sort };
        }
        let is_string = text.starts_with('"');
        let sort = if is_string {
            Sort::Sequence(Sequence::Fixed)
        } else {
            Sort::Unknown
        };
        let typed = self.fresh(sort);
        if is_string || text == "null" {
            self.note_null(typed.value, !is_string, literal, path);
        }
        typed
    }

    fn cast(&mut self, cast: Node<'t>, path: &mut Path) -> Typed {
        let (Some(source), Some(written)) = (cast.child(Role::Value), cast.child(Role::Type))
        else {
            return self.effects_of(cast, path);
        };
        let given = self.evaluate(source, path);
        let sort = sort_of(written.text(), cast.tree.language, self.context.facts);
        self.converted(given, source, sort, path)
    }

    fn assignment(&mut self, assignment: Node<'t>, path: &mut Path) -> Typed {
        let target = assignment.child(Role::Left);
        let Some((target, binding)) =
            target.and_then(|it| Some((it, self.variables.followed(it)?)))
        else {
            return self.effects_of(assignment, path);
        };
        let old = self.read(binding, path);
        let Some((_, operator, source)) = assignment.operation() else {
            return self.increment(assignment, binding, old, path);
        };
        let mut given = (self.evaluate(source, path), source);
        if let Some(operator) = operator.strip_suffix('=').filter(|it| !it.is_empty()) {
            // The languages differ in which side comes first, which matters if one assigns the other.
            let is_undisturbed = self.read(binding, path) == old;
            let result = self.arithmetic(assignment, [(old, target), given], operator, path);
            let result = if is_undisturbed {
                result
            } else {
                self.unknown()
            };
            given = (result, target);
        }
        self.write(binding, given, assignment, path)
    }

    /// Java's `++` and `--`.
    fn increment(
        &mut self,
        node: Node<'t>,
        binding: Node<'t>,
        old: Typed,
        path: &mut Path,
    ) -> Typed {
        let target = node.child(Role::Left).unwrap_or(node);
        let operator = if node.tokens().any(|it| it == "+") {
            "+"
        } else {
            "-"
        };
        let one = Typed {
            value: Value::Number(1),
            sort: Sort::Integer(INT),
        };
        let result = self.arithmetic(node, [(old, target), (one, node)], operator, path);
        let new = self.write(binding, (result, target), node, path);
        if node.text().starts_with(operator) {
            new
        } else {
            old
        }
    }
}

/// Rust's `!` also takes integers.
fn is_boolean_by_form(node: Node<'_>) -> bool {
    match node.kind() {
        Kind::And | Kind::Or | Kind::InstanceOf => true,
        Kind::Not if node.tree.language == Language::Java => true,
        Kind::Not => node
            .child(Role::Value)
            .map(Node::without_parens)
            .is_some_and(|inner| {
                matches!(inner.kind(), Kind::And | Kind::Or) || inner.is_comparison()
            }),
        _ => node.is_comparison(),
    }
}
