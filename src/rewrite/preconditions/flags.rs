//! Flags: locals that carry a boolean expression to a guard.

use super::numbers::is_pure;
use super::{Trial, Value, Verdict, require};
use crate::rewrite::edit::{Edit, Piece};
use crate::rewrite::template::TEMPORARY;
use crate::syntax::{Facts, Kind, Node, Role, Span};

pub(super) fn flag<'t>(_: &mut Trial<'t>, values: &[Value<'t>]) -> Verdict<'t> {
    let found = if let Value::Node(name) = values[0] {
        last_value(name)
    } else {
        None
    };
    found
        .map(|value| vec![Value::Node(value)])
        .ok_or_else(|| "it is no flag".into())
}

fn last_value(name: Node<'_>) -> Option<Node<'_>> {
    let is_read = name.is(Kind::Name)
        && name.guard_of_condition()?.is_in(Kind::If)
        && !name.text().starts_with(TEMPORARY);
    let binding = is_read
        .then(|| name.resolve())?
        .filter(|binding| !binding.is_field())?;
    let value = match binding.assignments_among(binding.id..name.id).next_back() {
        Some(assignment) => {
            assignment
                .operation()
                .filter(|(_, operator, _)| operator == "=")?
                .2
        }
        None => binding.initial_value()?,
    };
    Some(value.without_parens())
        .filter(|value| matches!(value.kind(), Kind::And | Kind::Or | Kind::Not))
}

/// The statement that gives a flag this value.
fn definition(value: Node<'_>) -> Option<Node<'_>> {
    let holder = value
        .lineage()
        .skip(1)
        .find(|node| !matches!(node.kind(), Kind::Paren | Kind::Declarator))?;
    let statement = if holder.is(Kind::Assign) {
        holder.parent()?
    } else {
        holder
    };
    Some(statement).filter(|statement| {
        statement.is_listed() && matches!(statement.kind(), Kind::Let | Kind::Statement)
    })
}

/// Whether the local may be written, or its name taken over, between the node with id `from` and a read at `read`.
fn may_change(binding: Node<'_>, from: usize, read: Node<'_>, facts: &Facts) -> bool {
    let (name, tree) = (binding.text(), read.tree);
    let outermost_loop = read
        .lineage()
        .filter(|node| node.is_loop() && node.id >= from)
        .last();
    let ids = from..outermost_loop.map_or(read.id, Node::past);
    if !read.is_rust() {
        return binding.assignments_among(ids).next().is_some();
    }
    let mut between = ids.map(|id| tree.node(id));
    let declaration = binding.declaration();
    let is_mutable = binding
        .parent()
        .is_some_and(|pattern| pattern.mentions("mut"))
        || declaration.is(Kind::Let) && binding.initial_value().is_none();
    let is_named = |node: Node<'_>| node.is(Kind::Name) && node.text() == name;
    let only_reads = |node: Node<'_>| {
        let user = node.lineage().skip(1).find(|outer| !outer.is(Kind::Paren));
        let is_copied = |user: Node<'_>| {
            user.role() == Role::Arguments || user.is(Kind::Let) && !user.mentions("ref")
        };
        node.role() == Role::Guard
            || user.is_some_and(is_copied)
            || user.is_some_and(|user| {
                matches!(
                    user.kind(),
                    Kind::And | Kind::Or | Kind::Not | Kind::Binary | Kind::Cast
                )
            })
    };
    let mut whole = binding.member().subtree();
    let hidden = |node: Node<'_>| {
        node.is(Kind::MacroRules) && node.mentions(name)
            || node.is(Kind::Borrow) && node.mentions("mut") && node.children().any(is_named)
    };
    // An item is in scope throughout its block, even before it is declared.
    let shadows = |item: Node<'_>| match item.without_semicolon().kind() {
        Kind::Item | Kind::Function => {
            item.mentions(name) || item.mentions("use") && item.text().contains('*')
        }
        Kind::Macro => item.mentions(name) && facts.macro_may_bind(item.without_semicolon()),
        _ => false,
    };
    let inner_blocks = read
        .lineage()
        .take_while(|outer| outer.id >= from)
        .filter(|outer| outer.is(Kind::Block));
    declaration.attributes().next().is_some()
        || inner_blocks.flat_map(Node::children).any(shadows)
        || is_mutable && whole.any(hidden)
        || between.any(|node| match node.kind() {
            Kind::Macro => {
                node.mentions(name)
                    && (facts.macro_may_bind(node) || is_mutable && !facts.macro_only_reads(node))
            }
            _ => is_mutable && is_named(node) && !only_reads(node),
        })
}

pub(super) fn current<'t>(trial: &mut Trial<'t>, values: &[Value<'t>]) -> Verdict<'t> {
    let (name, value) = (values[0].node()?, values[1].node()?);
    let binding = name.resolve().ok_or("it is no flag")?;
    let dominates = |statement: &Node<'_>| {
        statement.past() <= name.id && statement.parent().is_some_and(|list| list.contains(name))
    };
    let statement = definition(value)
        .filter(dominates)
        .ok_or("the flag may get its value elsewhere")?;
    require(
        statement.frame() == name.frame(),
        "the flag is read inside a closure",
    )?;
    require(statement.attributes().next().is_none(), "it has attributes")?;
    require(!trial.facts().is_constant(value), "the flag is constant")?;
    require(
        !may_change(binding, statement.past(), name, trial.facts()),
        "the flag may change before it is read",
    )?;
    trial.flag_value = Some(value.id);
    if name.is_rust() {
        // Else the compiler would warn of a flag that is never read.
        trial.side_edits.push(Edit::around(
            statement.span(),
            "",
            format!(" let _ = &{};", name.text()),
        ));
    }
    Ok(Vec::new())
}

pub(super) fn unchanged_between<'t>(trial: &mut Trial<'t>, values: &[Value<'t>]) -> Verdict<'t> {
    let (value, read) = (values[0].node()?, values[1].node()?);
    require(
        is_pure(value, trial.facts()),
        "the flag's value may have side effects",
    )?;
    let from = definition(value).ok_or("it is no flag")?.id;
    let stays = |operand: Node<'_>| {
        let binding = operand.resolve().filter(|binding| {
            !binding.is_field() && read.look_up(operand.text()) == Some(*binding)
        });
        binding.is_some_and(|binding| !may_change(binding, from, read, trial.facts()))
    };
    require(
        value
            .subtree()
            .filter(|node| node.is(Kind::Name))
            .all(stays),
        "an operand may change before the flag is read",
    )
}

pub(super) fn recorded<'t>(trial: &mut Trial<'t>, values: &[Value<'t>]) -> Verdict<'t> {
    let value = values[0].node()?;
    let statement = definition(value).ok_or("it is no flag")?;
    let (source, suffix) = (&value.tree.text, trial.suffix(value));
    let (mut record, mut declarations, mut done) = (Vec::new(), String::new(), value.span().start);
    let operators = |span: Span| {
        Piece::text(crate::syntax::one_line(
            span.of(source),
            value.tree.language,
        ))
    };
    for (index, condition) in value.conditions().into_iter().enumerate() {
        let name = format!("{TEMPORARY}c{}{suffix}", index + 1);
        let (boolean, negated) = condition.boolean();
        let not = if negated { "!" } else { "" };
        let (declaration, before, after) = match value.is_rust() {
            true => (
                format!("let mut {name} = false; "),
                format!("({{ {name} = {not}"),
                format!("; {not}{name} }})"),
            ),
            // This form keeps the names that the condition binds.
            false => (
                format!("boolean {name} = false; "),
                "((".into(),
                format!(") && ({name} = true))"),
            ),
        };
        declarations += &declaration;
        trial
            .side_edits
            .push(Edit::around(boolean.span(), before, after));
        record.extend([
            operators(Span::new(done, boolean.span().start)),
            Piece::text(format!(" {not}")),
        ]);
        record.extend([
            Piece::Text {
                text: name,
                scaffolding: false,
                stands_for: Some(condition.node.span()),
            },
            Piece::text(" "),
        ]);
        done = boolean.span().end;
    }
    record.push(operators(Span::new(done, value.span().end)));
    trial
        .side_edits
        .push(Edit::around(statement.span(), declarations, ""));
    Ok(vec![Value::Made(record)])
}
