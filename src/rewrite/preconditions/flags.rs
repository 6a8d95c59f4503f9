//! Preconditions on flags: locals that carry a boolean expression to a guard.

use super::trial::{Trial, Verdict, require};
use crate::edit::{Edit, Piece};
use crate::ids::NodeId;
use crate::rewrite::template::TEMPORARY;
use crate::rewrite::values::Value;
use crate::syntax::{Facts, Kind, Node, Span, Tree, one_line};

const NO_FLAG: &str = "it is no flag";

pub(super) fn flag<'t>(_: &mut Trial<'t>, values: &[Value<'t>]) -> Verdict<'t> {
    let Value::Node(read) = values[0] else {
        return Err(NO_FLAG.into());
    };
    let is_condition = read
        .guard_of_condition()
        .is_some_and(|guard| guard.is_in(Kind::If));
    require(is_condition && !read.text().starts_with(TEMPORARY), NO_FLAG)?;

    let value = last_value(read).ok_or(NO_FLAG)?.without_parens();
    require(
        matches!(value.kind(), Kind::And | Kind::Or | Kind::Not),
        NO_FLAG,
    )?;
    Ok(vec![Value::Node(value)])
}

pub(super) fn current<'t>(trial: &mut Trial<'t>, values: &[Value<'t>]) -> Verdict<'t> {
    let read = values[0].node()?;
    let value = values[1].node()?;
    let binding = read.resolve().ok_or(NO_FLAG)?;
    let statement = defining_statement(value)
        .filter(|&statement| always_runs_before(statement, read))
        .ok_or("the flag may get its value elsewhere")?;

    require(
        statement.frame() == read.frame(),
        "the flag is read inside a closure",
    )?;
    require(!statement.has_attributes(), "it has attributes")?;
    require(!trial.facts().is_constant(value), "the flag is constant")?;
    require(
        !may_change(binding, statement.past(), read, trial.facts()),
        "the flag may change before it is read",
    )?;

    trial.flag_value = Some(value.id);
    if let Some(dummy_read) = read.syntax().dummy_read(read.text()) {
        trial
            .side_edits
            .push(Edit::around(statement.span(), "", dummy_read));
    }
    Ok(Vec::new())
}

pub(super) fn unchanged_between<'t>(trial: &mut Trial<'t>, values: &[Value<'t>]) -> Verdict<'t> {
    let value = values[0].node()?;
    let read = values[1].node()?;
    require(
        value.is_pure(trial.facts()),
        "the flag's value may have side effects",
    )?;

    let statement = defining_statement(value).ok_or(NO_FLAG)?;
    let mut operands = value.subtree().filter(|node| node.is(Kind::Name));
    require(
        operands.all(|operand| stays_the_same(operand, statement, read, trial.facts())),
        "an operand may change before the flag is read",
    )
}

/// For `flag = a() || b()` this saves the two results in `c1` and `c2`, and binds `c1 || c2`.
pub(super) fn recorded<'t>(trial: &mut Trial<'t>, values: &[Value<'t>]) -> Verdict<'t> {
    let value = values[0].node()?;
    let statement = defining_statement(value).ok_or(NO_FLAG)?;
    let suffix = trial.suffix(value);

    let mut record = Vec::new();
    let mut declarations = String::new();
    let mut previous_end = value.span().start;
    for (index, condition) in value.conditions().into_iter().enumerate() {
        let name = format!("{TEMPORARY}c{}{suffix}", index + 1);
        let (boolean, negated) = condition.boolean();
        let recording = value.syntax().recording(&name, negated);
        declarations.push_str(&recording.declaration);
        trial.side_edits.push(Edit::around(
            boolean.span(),
            recording.before,
            recording.after,
        ));

        record.push(operators_between(
            value.tree,
            previous_end,
            boolean.span().start,
        ));
        record.push(Piece::text(if negated { " !" } else { " " }));
        record.push(Piece::Text {
            text: name,
            scaffolding: false,
            stands_for: Some(condition.node.span()),
        });
        record.push(Piece::text(" "));
        previous_end = boolean.span().end;
    }
    record.push(operators_between(
        value.tree,
        previous_end,
        value.span().end,
    ));

    trial
        .side_edits
        .push(Edit::around(statement.span(), declarations, ""));
    Ok(vec![Value::Made(record)])
}

fn operators_between(tree: &Tree, start: usize, end: usize) -> Piece {
    Piece::text(one_line(
        Span::new(start, end).of(&tree.text),
        tree.language,
    ))
}

/// The value that a local was last given, in the order of the text, before this read of it.
fn last_value(read: Node<'_>) -> Option<Node<'_>> {
    let binding = read.resolve().filter(|binding| !binding.is_field())?;
    let Some(assignment) = binding.assignments_among(binding.id..read.id).next_back() else {
        return binding.initial_value();
    };
    let (_, operator, value) = assignment.operation()?;
    (operator == "=").then_some(value)
}

/// The statement that gives a flag this value.
fn defining_statement(value: Node<'_>) -> Option<Node<'_>> {
    let mut statement = value
        .ancestors()
        .find(|outer| !matches!(outer.kind(), Kind::Paren | Kind::Declarator))?;
    if statement.is(Kind::Assign) {
        statement = statement.parent()?;
    }
    let is_plain = statement.is_listed() && matches!(statement.kind(), Kind::Let | Kind::Statement);
    is_plain.then_some(statement)
}

/// Whether `read` lies in a later statement of the same list.
fn always_runs_before(statement: Node<'_>, read: Node<'_>) -> bool {
    statement.past() <= read.id && statement.parent().is_some_and(|list| list.contains(read))
}

/// Whether the name `operand` means the same local at `read`, with the value it had in `statement`.
fn stays_the_same(operand: Node<'_>, statement: Node<'_>, read: Node<'_>, facts: &Facts) -> bool {
    let Some(binding) = operand.resolve() else {
        return false;
    };
    !binding.is_field()
        && read.look_up(operand.text()) == Some(binding)
        && !may_change(binding, statement.id, read, facts)
}

/// Whether a local may change between the node with the id `from` and `read`.
fn may_change(binding: Node<'_>, from: NodeId, read: Node<'_>, facts: &Facts) -> bool {
    // In a loop that begins after `from`, what follows the read can also run before it.
    let outermost_loop = read
        .ancestors()
        .filter(|outer| outer.is_loop() && outer.id >= from)
        .last();
    let until = outermost_loop.map_or(read.id, Node::past);
    read.syntax().may_change(binding, from..until, read, facts)
}
