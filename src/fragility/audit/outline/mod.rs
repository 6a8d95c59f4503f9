//! A function and its helpers at one revision, described so that their code and their cases can be
//! found again after a refactoring.

mod conditions;
mod facts;
mod naming;
mod reach;
mod statements;

use std::collections::{HashMap, HashSet};

pub(super) use conditions::{Condition, Form};
pub(super) use naming::{Naming, declared_names, parameter_names};
pub(super) use statements::Statement;

use super::functions::Unit;
use super::suites::Suite;
use crate::coverage::Place;
use crate::syntax::{Kind, Node, Role, Tree};

/// Longer code isn't looked for among expressions, since each would be spelled out again in every
/// expression round it.
const LONGEST_EXPRESSION: usize = 400;

/// A function or one of its helpers.
#[derive(Clone, Copy)]
pub(super) struct Member<'a, 't> {
    /// Among the units of its revision.
    pub index: usize,
    pub unit: &'a Unit<'a>,
    pub tree: &'t Tree,
}

impl<'t> Member<'_, 't> {
    /// The innermost node that holds all of `place`.
    pub fn node_at(&self, place: Place) -> Node<'t> {
        let innermost = self.tree.node_at(place.start as usize);
        let holds_place = |node: &Node| node.span().end >= place.end as usize;
        innermost.lineage().find(holds_place).unwrap_or(innermost)
    }

    /// All the nodes of its own code.
    pub fn nodes(&self) -> Vec<Node<'t>> {
        let places = self.unit.own_places().into_iter();
        places.flat_map(|it| self.node_at(it).subtree()).collect()
    }
}

/// Each `member` within it is a position in `members`.
#[derive(Default)]
pub(super) struct Outline<'a, 't> {
    /// The function, and then its helpers.
    pub members: Vec<Member<'a, 't>>,
    pub conditions: Vec<Condition<'a, 't>>,
    pub statements: Vec<Statement<'t>>,
    /// How often each expression stands in it.
    expressions: HashMap<String, usize>,
    /// The heads of its `if`s, loops and arms.
    pub branch_heads: HashSet<String>,
}

impl<'a, 't> Outline<'a, 't> {
    pub fn of(member: Member<'a, 't>, naming: &Naming<'t>, suite: &Suite) -> Self {
        let mut outline = Self {
            members: vec![member],
            conditions: conditions::read(member, naming, suite),
            statements: statements::read(member, naming),
            ..Self::default()
        };
        for node in member.nodes() {
            outline
                .branch_heads
                .extend(statements::head_of(node, naming));
            if is_expression(node) && node.text().len() <= LONGEST_EXPRESSION {
                *outline.expressions.entry(naming.of(node)).or_default() += 1;
            }
        }
        outline
    }

    pub fn add_helper(&mut self, mut helper: Self) {
        let member = self.members.len();
        for condition in &mut helper.conditions {
            condition.member = member;
            if condition.form == Form::Entry {
                condition.fact += helper.members[0].unit.name;
            }
        }
        for statement in &mut helper.statements {
            statement.member = member;
        }
        self.members.append(&mut helper.members);
        self.conditions.append(&mut helper.conditions);
        self.statements.append(&mut helper.statements);
        self.branch_heads.extend(helper.branch_heads);
        for (text, count) in helper.expressions {
            *self.expressions.entry(text).or_default() += count;
        }
    }

    /// Whether `other` has this expression of its own at least as often.
    pub fn expression_lives_on(&self, text: &str, other: &Self) -> bool {
        let there = other.expressions.get(text);
        there.is_some() && there >= self.expressions.get(text)
    }

    pub fn copies_of<'s>(&'s self, text: &'s str) -> impl Iterator<Item = &'s Statement<'t>> {
        self.statements.iter().filter(move |it| it.text == text)
    }

    pub fn asking<'s>(&'s self, fact: &'s str) -> impl Iterator<Item = &'s Condition<'a, 't>> {
        self.conditions.iter().filter(move |it| it.fact == fact)
    }

    /// The operands of a guard, or the alternatives of an arm, with their positions.
    pub fn conditions_of(
        &self,
        member: usize,
        branching: Place,
    ) -> impl Iterator<Item = (usize, &Condition<'a, 't>)> {
        let is_own = move |condition: &Condition| {
            let owner = condition.owner.filter(|_| condition.member == member);
            owner.is_some_and(|it| {
                it.start == branching.start as usize && it.end <= branching.end as usize
            })
        };
        (self.conditions.iter().enumerate()).filter(move |(_, it)| is_own(it))
    }

    /// The operands, arms and exits in a statement and in no statement inside it, by position.
    pub fn conditions_in(&self, statement: &Statement) -> Vec<usize> {
        let holds = |outer: &Statement, inner: &Condition| {
            outer.member == inner.member && outer.node.contains(inner.node)
        };
        let mut own = Vec::new();
        for (index, condition) in self.conditions.iter().enumerate() {
            if condition.decides() && holds(statement, condition) {
                let innermost = self.statements.iter().rfind(|it| holds(it, condition));
                if innermost.is_some_and(|it| it.index == statement.index) {
                    own.push(index);
                }
            }
        }
        own
    }
}

fn is_expression(node: Node) -> bool {
    use Kind::{Binary, Call, Cast, Index, Literal, Macro, Member, Name, New, Question};
    let is_value = matches!(
        node.kind(),
        Binary | Call | Cast | Index | Literal | Macro | Member | Name | New | Question
    );
    is_value && node.role() != Role::Name
}
