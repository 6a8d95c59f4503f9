//! The switches in Java. Overloads in `F.java` pick the type that an operator would work in.
//!
//! Each begins with a space, since none need follow `return`.

use super::characters_of;
use crate::cases::{Constant, FaultKind, FaultSite, ResultType, Typing};
use crate::edit::{Edit, Piece};
use crate::probe::prober::Prober;
use crate::syntax::{Kind, Node};

const RUNTIME: &str = "__firmcov.F.";
/// Hands on a value of any type, and makes a statement of it where one is needed.
const AS_CALL: &str = "__firmcov.P.second(true, ";

pub(super) fn plant(prober: &mut Prober<'_>, site: FaultSite, slot: u32) -> Option<()> {
    let mut node = prober.tree.node(site.node);
    let call = |function: &str| {
        let open = format!(" {RUNTIME}{function}(");
        Edit::around(node.span(), open, format!(", {slot})"))
    };
    let edit = match site.kind {
        FaultKind::Value(constant) => other_result(node, constant, slot)?,
        FaultKind::Negate(Typing::Boolean) => call("not"),
        FaultKind::Negate(_) => call("notIfBoolean"),
        FaultKind::Sign => call("sign"),
        FaultKind::Bound => other_bound(node, slot)?,
        FaultKind::Operation => other_operation(node, slot)?,
        FaultKind::Compound => other_compound(node, site, slot)?,
        FaultKind::Increment => choice(node, site, &format!("on({slot})"), vec![whole(node)]),
        FaultKind::Call => {
            node = node.parent()?;
            let open = format!("{{ if (!{RUNTIME}on({slot})) ");
            Edit::around(node.span(), open, " }")
        }
    };
    prober.insertions.edit(node, edit);
    Some(())
}

fn whole(node: Node<'_>) -> Piece {
    Piece::Copy(node.span())
}

/// The value is still evaluated, with all its effects.
fn other_result(value: Node<'_>, constant: Constant, slot: u32) -> Option<Edit> {
    let result = ResultType::of(value.frame())?;
    let written = result.written.as_str();
    let constant = result.spell(constant);
    let with_constant = format!(", {constant}, {slot})");
    let alone = format!(", {slot})");
    let (open, close) = match written {
        "boolean" => (format!("{RUNTIME}returnBoolean("), with_constant),
        "int" => (format!("{RUNTIME}returnInt("), alone),
        "long" => (format!("{RUNTIME}returnLong("), alone),
        "float" => (format!("{RUNTIME}returnFloat("), alone),
        "double" => (format!("{RUNTIME}returnDouble("), alone),
        "byte" | "char" | "short" => (
            format!("({written}) {RUNTIME}returnInt(({written}) ("),
            format!("){alone}"),
        ),
        _ => (format!("{RUNTIME}<{written}>returnObject("), with_constant),
    };
    Some(Edit::around(value.span(), format!(" {open}"), close))
}

fn other_bound(comparison: Node<'_>, slot: u32) -> Option<Edit> {
    let (left, operator, right) = comparison.operation()?;
    let holds = match operator.as_str() {
        "<" => 0b001,
        "<=" => 0b011,
        ">" => 0b100,
        _ => 0b110,
    };
    let open = format!(" {RUNTIME}bound(__firmcov.P.order(");
    let close = format!("), {holds}, {slot})");
    let sides = [left.span(), right.span()];
    Some(Edit::as_arguments(sides, &left.tree.text, open, close))
}

fn other_operation(operation: Node<'_>, slot: u32) -> Option<Edit> {
    let (left, operator, right) = operation.operation()?;
    let (own, other) = characters_of(&operator)?;
    let function = if operator.len() > 1 { "shift" } else { "math" };
    let open = format!(" {RUNTIME}{function}(");
    let close = format!(", '{own}', '{other}', {slot})");
    let sides = [left.span(), right.span()];
    Some(Edit::as_arguments(sides, &left.tree.text, open, close))
}

/// Where the place can be read twice, the runtime sees both sides and tells whether the fault
/// would change the result. Otherwise it is taken to.
fn other_compound(assignment: Node<'_>, site: FaultSite, slot: u32) -> Option<Edit> {
    let (place, operator, amount) = assignment.operation()?;
    let has_effect = |it: Node<'_>| matches!(it.kind(), Kind::Call | Kind::New | Kind::Assign);
    if place.subtree().any(has_effect) {
        let switch = format!("on({slot})");
        return Some(choice(assignment, site, &switch, vec![whole(assignment)]));
    }

    let (own, other) = characters_of(operator.strip_suffix('=')?)?;
    let mut before_amount = assignment.span();
    before_amount.end = amount.span().start;
    let as_written = vec![
        Piece::Copy(before_amount),
        Piece::scaffolding(format!("{RUNTIME}amount({}, ", place.one_line())),
        whole(amount),
        Piece::scaffolding(format!(", '{own}', '{other}', {slot})")),
    ];
    Some(choice(assignment, site, &format!("is({slot})"), as_written))
}

/// The faulty code is a copy without switches, since no other fault is on when it runs.
fn choice(node: Node<'_>, site: FaultSite, switch: &str, as_written: Vec<Piece>) -> Edit {
    let faulty = site.replacement(node.tree);
    let open = format!(" {AS_CALL}{RUNTIME}{switch} ? ({faulty}) : (");
    let mut pieces = vec![Piece::scaffolding(open)];
    pieces.extend(as_written);
    pieces.push(Piece::scaffolding("))"));
    Edit::new(node.span(), pieces)
}
