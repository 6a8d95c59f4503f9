//! A function's cases, gathered by what they ask.

use std::collections::BTreeSet;

use super::Member;
use super::facts::Fact;
use super::naming::Naming;
use super::reach::reach_of;
use crate::coverage::{Case, CaseKind};
use crate::fragility::audit::suites::{Suite, TestSet};
use crate::syntax::{Kind, Node, Role, Span};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Form {
    Operand,
    Bound,
    Arm,
    /// The arm that takes whatever the others leave.
    LastResort,
    Exit,
    Entry,
}

/// An operand with its two cases, or any other case on its own.
pub(crate) struct Condition<'a, 't> {
    pub member: usize,
    pub node: Node<'t>,
    pub form: Form,
    /// In the normal form.
    pub fact: String,
    /// The case in which the fact is false, and that in which it is true.
    pub cases: [Option<&'a Case>; 2],
    /// The tests that try each of them.
    pub tests: [TestSet; 2],
    /// See [`Fact::subject`].
    pub subject: Option<String>,
    pub variables: BTreeSet<String>,
    /// The boolean expression that it is an operand of, or the arm that it is an alternative of.
    pub owner: Option<Span>,
    /// The code that it can keep from running.
    pub reach: Span,
    /// For a variable: the code that gives it its value.
    pub sources: Vec<Span>,
    /// For an arm: all after its pattern.
    pub body: Option<String>,
}

impl Condition<'_, '_> {
    /// Whether it chooses which code runs.
    pub fn decides(&self) -> bool {
        !matches!(self.form, Form::Bound | Form::Entry)
    }

    pub fn cases_tried(&self) -> usize {
        self.tests.iter().filter(|tests| !tests.is_empty()).count()
    }

    pub fn is_arm(&self) -> bool {
        matches!(self.form, Form::Arm | Form::LastResort) && self.body.is_some()
    }

    pub fn is_argument_of(&self, function: &str) -> bool {
        let calls = self
            .node
            .ancestors()
            .filter(|it| it.is(Kind::Call) || it.is(Kind::Macro));
        let mut paths = calls.filter_map(Node::name);
        paths.any(|path| path.rsplit(':').next() == Some(function))
    }

    pub fn is_in_guard(&self) -> bool {
        self.form == Form::Operand
            && (self.node.is(Kind::Let) || self.node.guard_of_condition().is_some())
    }
}

pub(super) fn read<'a, 't>(
    member: Member<'a, 't>,
    naming: &Naming<'t>,
    suite: &Suite,
) -> Vec<Condition<'a, 't>> {
    let mut conditions: Vec<Condition> = Vec::new();
    for &case in &member.unit.cases {
        let node = member.node_at(case.place);
        let Some((form, fact)) = ask(case, node, naming) else {
            continue;
        };
        if !case.is_present(&suite.hits) {
            continue;
        }
        let is_other_half =
            |last: &Condition| form == Form::Operand && last.form == form && last.node == node;
        if !conditions.last().is_some_and(is_other_half) {
            conditions.push(describe(case, node, form, &fact, naming));
        }

        let is_code_true = !matches!(case.kind, CaseKind::Operand { value: false, .. });
        let value = usize::from(is_code_true != fact.is_negated);
        if let Some(condition) = conditions.last_mut() {
            condition.cases[value] = Some(case);
            condition.tests[value] = suite.tests_that_hit(&case.tried);
        }
    }
    conditions
}

fn ask(case: &Case, node: Node, naming: &Naming) -> Option<(Form, Fact)> {
    Some(match &case.kind {
        CaseKind::Operand { .. } => (Form::Operand, Fact::of_operand(node, naming)),
        CaseKind::AtBound { .. } => (Form::Bound, Fact::of_bound(node, naming)?),
        CaseKind::RangeEnd { subject, end, .. } => {
            let fact = Fact::equality(naming.of_code(subject), naming.of_code(end));
            (Form::Bound, fact)
        }
        CaseKind::Arm { alternative } => {
            let subject = naming.of(matcher_of(node)?.child(Role::Value)?);
            match Fact::of_pattern(subject.clone(), alternative, naming) {
                Some(fact) => (Form::Arm, fact),
                None => {
                    let mut fact = Fact::named(format!("{subject} == _"));
                    fact.subject = Some(subject);
                    (Form::LastResort, fact)
                }
            }
        }
        CaseKind::Exit { .. } => (Form::Exit, Fact::of_exit(node.child(Role::Value)?, naming)),
        CaseKind::Entry { function: Some(_) } => (Form::Entry, Fact::named("-> ".into())),
        CaseKind::Entry { function: None } => {
            let closure = node.lineage().find(|outer| outer.is(Kind::Closure))?;
            let code = naming.of(closure);
            (Form::Entry, Fact::named(format!("-> {code}")))
        }
        _ => return None,
    })
}

fn describe<'a, 't>(
    case: &Case,
    node: Node<'t>,
    form: Form,
    fact: &Fact,
    naming: &Naming<'t>,
) -> Condition<'a, 't> {
    let arm = match form {
        Form::Arm | Form::LastResort => arm_of(node),
        _ => None,
    };
    let expression = case.within.unwrap_or(case.place);
    let expression = Span::new(expression.start as usize, expression.end as usize);
    Condition {
        member: 0,
        node,
        form,
        fact: fact.text.clone(),
        cases: [None; 2],
        tests: Default::default(),
        subject: fact.subject.clone(),
        variables: naming.variables_in(&fact.text),
        owner: match form {
            Form::Operand => Some(expression),
            _ => arm.map(Node::span),
        },
        reach: reach_of(node),
        sources: sources_of(node, naming),
        body: arm.map(|arm| body_of(arm, naming)),
    }
}

/// The `match`, `switch` or `matches!` that a pattern belongs to.
fn matcher_of(pattern: Node<'_>) -> Option<Node<'_>> {
    let is_matcher = |node: &Node| {
        node.is(Kind::Switch) || node.is(Kind::Macro) && node.child(Role::Pattern).is_some()
    };
    pattern.ancestors().find(is_matcher)
}

/// `None` in a `matches!`.
fn arm_of(pattern: Node<'_>) -> Option<Node<'_>> {
    let switch = matcher_of(pattern).filter(|it| it.is(Kind::Switch))?;
    pattern.lineage().find(|it| it.parent() == Some(switch))
}

fn body_of(arm: Node, naming: &Naming) -> String {
    let is_head = |part: &Node| part.is(Kind::CaseLabel) || part.role() == Role::Pattern;
    let parts = arm.children().filter(|part| !is_head(part));
    let spelled: Vec<String> = parts.map(|part| naming.of(part)).collect();
    spelled.join(" ")
}

/// The values of a flag, and the guards under which it is given them.
fn sources_of<'t>(read: Node<'t>, naming: &Naming<'t>) -> Vec<Span> {
    let mut sources = Vec::new();
    if read.is(Kind::Name) {
        for value in naming.values_of(read.text()) {
            sources.push(value.span());
            let apart_from_read = value.ancestors().take_while(|it| !it.contains(read));
            let guards = apart_from_read.filter_map(|outer| outer.child(Role::Guard));
            sources.extend(guards.map(Node::span));
        }
    }
    sources
}
