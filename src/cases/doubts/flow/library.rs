//! Calls, and what the standard libraries promise of a few of them.

use std::cmp::Ordering::{Equal, Greater, Less};

use super::arithmetic::{Side, common_limits};
use super::types::{INT, USIZE};
use super::values::{Ground, Limits, Range, Sequence, Sort, Term, Typed, Value};
use super::variables::is_reading_macro;
use super::walk::{Path, Walk};
use crate::language::Language;
use crate::syntax::{Kind, Node, Role, completes};

impl<'t> Walk<'t> {
    pub(super) fn call(&mut self, call: Node<'t>, path: &mut Path) -> Typed {
        let receiver = call.child(Role::Receiver);
        let receiver = receiver.map(|it| (self.evaluate(it, path), it));
        if let Some(callee) = call.child(Role::Name).filter(|it| !it.is(Kind::Word)) {
            self.evaluate(callee, path);
        }
        let written = call.arguments();
        let arguments: Vec<Side<'t>> = written.map(|it| (self.evaluate(it, path), it)).collect();

        let standard = receiver.and_then(|receiver| match call.tree.language {
            Language::Java => self.java_method(call, receiver, &arguments, path),
            Language::Rust => self.rust_method(call, receiver, &arguments, path),
        });
        if let Some(result) = standard {
            return result;
        }
        self.forget_heap(path);
        self.end_if_diverging(call, path);
        self.unknown()
    }

    fn java_method(
        &mut self,
        call: Node<'t>,
        (object, receiver): Side<'t>,
        arguments: &[Side<'t>],
        path: &mut Path,
    ) -> Option<Typed> {
        let name = call.name()?;
        if self.variables.followed(receiver).is_some() {
            self.note_null(object.value, false, call, path);
        }
        let class = Some(receiver.text()).filter(|it| !self.context.facts.declares_type(it));
        match (class, name, arguments) {
            (Some("Math"), "min" | "max", &[one, other]) => {
                return self.extreme(call, [one, other], path);
            }
            (Some("Objects"), "requireNonNull", [(checked, _), ..]) => {
                self.note_null(checked.value, false, call, path);
                self.forget_heap(path);
                return Some(*checked);
            }
            _ => {}
        }
        let Sort::Sequence(sequence) = object.sort else {
            return None;
        };
        if sequence != Sequence::Fixed {
            // A user's class may stand behind the interface.
            self.forget_heap(path);
        }
        match (name, arguments.len()) {
            ("length" | "size", 0) => Some(self.length(object, call, path)),
            ("isEmpty", 0) => Some(self.is_empty(object, call, path)),
            ("charAt", 1) => Some(self.fresh(Sort::Integer(Limits::new(0, 0xFFFF)))),
            ("indexOf" | "lastIndexOf", _) => {
                self.forget_heap(path);
                let index = self.fresh(Sort::Integer(INT));
                let range = Range::inherent(Limits::new(-1, INT.greatest), call.id);
                path.known.narrow(index.value, range);
                Some(index)
            }
            _ => None,
        }
    }

    fn rust_method(
        &mut self,
        call: Node<'t>,
        receiver: Side<'t>,
        arguments: &[Side<'t>],
        path: &mut Path,
    ) -> Option<Typed> {
        let object = receiver.0;
        let mut own_lengths = self.context.facts.types_named("len");
        match (object.sort, call.name()?, arguments) {
            (Sort::Sequence(_), "len", []) => Some(self.length(object, call, path)),
            (Sort::Sequence(_), "is_empty", []) => Some(self.is_empty(object, call, path)),
            (Sort::Unknown, "len", []) if own_lengths.all(|it| it == "usize") => {
                self.forget_heap(path);
                // Only the sign is taken for granted: another crate's `len` may have another width.
                let length = self.fresh(Sort::Unknown);
                let range = Range::inherent(Limits::new(0, i128::MAX), call.id);
                path.known.narrow(length.value, range);
                Some(length)
            }
            (Sort::Integer(_), "min" | "max", &[other]) => {
                self.extreme(call, [receiver, other], path)
            }
            _ => None,
        }
    }

    pub(super) fn length(&mut self, of: Typed, node: Node<'t>, path: &mut Path) -> Typed {
        let value = match of.sort {
            Sort::Sequence(Sequence::Fixed) => self.values.of(Term::Length(of.value, None)),
            Sort::Sequence(Sequence::Growable) => {
                self.values.of(Term::Length(of.value, Some(path.heap)))
            }
            _ => self.values.fresh(),
        };
        let limits = match node.tree.language {
            Language::Java => INT,
            Language::Rust => USIZE,
        };
        let range = Range::inherent(Limits::new(0, limits.greatest), node.id);
        path.known.narrow(value, range);
        let sort = Sort::Integer(limits);
        Typed { value, sort }
    }

    fn is_empty(&mut self, sequence: Typed, call: Node<'t>, path: &mut Path) -> Typed {
        let length = self.length(sequence, call, path);
        let zero = Typed {
            value: Value::Number(0),
            ..length
        };
        let outcomes = self.order(call, [(length, call), (zero, call)], &[Equal], path.clone());
        self.flag_of(outcomes, path)
    }

    /// `min` or `max` of two integers.
    fn extreme(&mut self, call: Node<'t>, sides: [Side<'t>; 2], path: &mut Path) -> Option<Typed> {
        let limits = common_limits(sides[0].0.sort, sides[1].0.sort, call.tree.language)?;
        let result = self.fresh(Sort::Integer(limits));
        let ground = Ground::Code(call.id);
        let [one, other] = sides.map(|(typed, side)| path.ranged(typed, side));
        path.known.narrow(
            result.value,
            one.range.widened(other.range).grounded(ground),
        );

        let direction = if call.name() == Some("min") {
            Less
        } else {
            Greater
        };
        for side in [one, other] {
            let ranged = path.ranged(result, call);
            path.known.order(ranged, &[direction, Equal], side, ground);
        }
        Some(result)
    }

    pub(super) fn macro_call(&mut self, call: Node<'t>, path: &mut Path) -> Typed {
        if let Some(truth) = call.value_of_cfg(self.context.builds) {
            let flag = self.fresh(Sort::Boolean);
            let range = Range::only(truth.into(), Ground::Build(call.id));
            path.known.narrow(flag.value, range);
            return flag;
        }
        self.forget_heap(path);
        if is_reading_macro(call, self.context.facts) {
            let is_argument = |it: &Node<'_>| !matches!(it.kind(), Kind::Word | Kind::Attribute);
            let mut arguments = call
                .children()
                .filter(is_argument)
                .filter(|it| !it.is_pattern());
            if call.called_name() == "assert"
                && let Some(condition) = arguments.next()
            {
                let mut outcomes = self.branch(condition, path.clone());
                // Its message is evaluated only if it fails.
                self.evaluate_each_apart(arguments, &mut outcomes.if_false);
                *path = outcomes.if_true;
            } else {
                self.evaluate_each_apart(arguments, path);
            }
        }
        self.end_if_diverging(call, path);
        self.unknown()
    }

    /// A macro may evaluate its arguments in any order, or not at all.
    fn evaluate_each_apart(&mut self, arguments: impl Iterator<Item = Node<'t>>, path: &mut Path) {
        for argument in arguments {
            self.forget_heap(path);
            self.evaluate(argument, &mut path.clone());
        }
        self.forget_heap(path);
    }

    fn end_if_diverging(&self, call: Node<'t>, path: &mut Path) {
        if !completes(call, self.context.facts) {
            path.known.end(None);
        }
    }
}
