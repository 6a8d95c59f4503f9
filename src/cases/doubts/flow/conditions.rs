//! What follows from a condition's being false and from its being true.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use super::arithmetic::{Side, common_limits};
use super::knowledge::ORDERINGS;
use super::values::{Ground, Range, Sort, Term, Typed, Value};
use super::walk::{Claim, Outcomes, Path, Walk};
use crate::language::Language;
use crate::syntax::{Kind, Node, Role};

impl<'t> Walk<'t> {
    pub(super) fn branch(&mut self, condition: Node<'t>, path: Path) -> Outcomes {
        if !self.enter(condition, &path) {
            return Outcomes::unknown(path);
        }
        let outcomes = self.outcomes(condition, path);
        for value in [false, true] {
            let contradiction = outcomes.on(value).known.contradiction;
            self.refute(condition, Claim::Is(value), contradiction);
        }
        self.leave();
        outcomes
    }

    /// Branches on the child with this role. One that is missing is true, as in `for (;;)`.
    pub(super) fn branch_on(&mut self, node: Node<'t>, role: Role, path: Path) -> Outcomes {
        if let Some(condition) = node.child(role) {
            return self.branch(condition, path);
        }
        let mut outcomes = Outcomes::unknown(path);
        outcomes.if_false.known.end(None);
        outcomes
    }

    fn outcomes(&mut self, node: Node<'t>, mut path: Path) -> Outcomes {
        match node.kind() {
            Kind::Paren => self.branch_on(node, Role::Value, path),
            Kind::Not => self.branch_on(node, Role::Value, path).negated(),
            Kind::And => {
                let left = self.branch_on(node, Role::Left, path);
                let mut both = self.branch_on(node, Role::Right, left.if_true);
                both.if_false = self.join(left.if_false, both.if_false);
                both
            }
            Kind::Or => {
                let left = self.branch_on(node, Role::Left, path);
                let mut either = self.branch_on(node, Role::Right, left.if_false);
                either.if_true = self.join(left.if_true, either.if_true);
                either
            }
            Kind::InstanceOf => self.instance_test(node, path),
            _ if node.is_comparison() => self.comparison(node, path),
            _ => {
                let typed = self.evaluate(node, &mut path);
                self.split(typed.value, node, path)
            }
        }
    }

    /// A boolean expression as a value, which remembers what follows from it.
    pub(super) fn flag(&mut self, expression: Node<'t>, path: &mut Path) -> Typed {
        let outcomes = self.branch(expression, path.clone());
        self.flag_of(outcomes, path)
    }

    pub(super) fn flag_of(&mut self, outcomes: Outcomes, path: &mut Path) -> Typed {
        let flag = self.fresh(Sort::Boolean);
        let known = [false, true].map(|value| outcomes.on(value).known.clone());
        self.flags.insert(flag.value, known);
        *path = self.join(outcomes.if_false, outcomes.if_true);
        flag
    }

    /// Branches on `boolean`, the value of `condition`.
    fn split(&mut self, boolean: Value, condition: Node<'t>, path: Path) -> Outcomes {
        let [if_false, if_true] = [false, true].map(|value| {
            let mut path = path.clone();
            let range = Range::only(value.into(), Ground::Code(condition.id));
            path.known.narrow(boolean, range);
            if let Some(known) = self.flags.get(&boolean) {
                path.known.learn(&known[usize::from(value)]);
            }
            path
        });
        Outcomes { if_false, if_true }
    }

    fn instance_test(&mut self, test: Node<'t>, mut path: Path) -> Outcomes {
        let object = self.part(test, Role::Left, &mut path).value;
        let boolean = match test.child(Role::Right) {
            Some(written) => self.values.of(Term::IsInstance(object, written.text())),
            None => {
                // A record pattern calls accessors.
                self.forget_heap(&mut path);
                self.values.fresh()
            }
        };
        let mut outcomes = self.split(boolean, test, path);
        self.note_null(object, false, test, &mut outcomes.if_true);
        outcomes
    }

    fn comparison(&mut self, node: Node<'t>, mut path: Path) -> Outcomes {
        let Some((left, operator, right)) = node.operation() else {
            self.effects_of(node, &mut path);
            return Outcomes::unknown(path);
        };
        let sides = [left, right].map(|side| (self.evaluate(side, &mut path), side));
        let [one, other] = sides.map(|(typed, _)| typed);
        let language = node.tree.language;
        if common_limits(one.sort, other.sort, language).is_some() {
            return self.order(node, sides, orderings_of(&operator), path);
        }

        // With NaN, boxes and users' types about, only the very same comparison is known again.
        let is_null = |side: Node<'_>| language == Language::Java && side.text() == "null";
        let (one, other, heap) = (one.value, other.value, path.heap);
        let term = match operator.as_str() {
            _ if is_null(right) => Term::IsNull(one),
            _ if is_null(left) => Term::IsNull(other),
            "<" => Term::Comparison(one, "<", other, heap),
            "<=" => Term::Comparison(one, "<=", other, heap),
            ">" => Term::Comparison(other, "<", one, heap),
            ">=" => Term::Comparison(other, "<=", one, heap),
            _ => Term::Comparison(one, "==", other, heap),
        };
        let boolean = self.values.of(term);
        let outcomes = self.split(boolean, node, path);
        if operator == "!=" {
            outcomes.negated()
        } else {
            outcomes
        }
    }

    /// Branches on whether two integers compare in one of the `allowed` ways.
    pub(super) fn order(
        &mut self,
        node: Node<'t>,
        sides: [Side<'t>; 2],
        allowed: &[Ordering],
        path: Path,
    ) -> Outcomes {
        let [left, right] = sides.map(|(typed, side)| path.ranged(typed, side));
        let ground = Ground::Code(node.id);
        let excluded = path.known.exclusions(left, right, ground);
        for ordering in ORDERINGS {
            self.refute(node, Claim::Compares(ordering), excluded.of(ordering));
        }
        let mut others = ORDERINGS.to_vec();
        others.retain(|it| !allowed.contains(it));

        let mut outcomes = Outcomes::unknown(path);
        outcomes.if_true.known.order(left, allowed, right, ground);
        outcomes.if_false.known.order(left, &others, right, ground);
        outcomes
    }
}

fn orderings_of(operator: &str) -> &'static [Ordering] {
    match operator {
        "<" => &[Less],
        "<=" => &[Less, Equal],
        ">" => &[Greater],
        ">=" => &[Greater, Equal],
        "==" => &[Equal],
        _ => &[Less, Greater],
    }
}
