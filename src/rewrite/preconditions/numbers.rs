//! Preconditions on operands: whether they are pure, and what kind of number they are.

use super::proof::Proof;
use super::trial::{Trial, Verdict, require};
use crate::rewrite::values::Value;
use crate::syntax::{ComparisonType, Facts, Node, NumberKind};

pub(super) fn pure<'t>(trial: &mut Trial<'t>, values: &[Value<'t>]) -> Verdict<'t> {
    let operand = values[0].node()?;
    require(
        operand.is_pure(trial.facts()),
        "an operand may have side effects",
    )
}

pub(super) fn primitive<'t>(trial: &mut Trial<'t>, values: &[Value<'t>]) -> Verdict<'t> {
    let sides = sides(values)?;
    if trial.first().syntax().has_operator_overloading() {
        return prove(trial, sides, Proof::Number);
    }

    // One primitive side makes `==` unbox the other.
    let has_primitive_side = sides.iter().any(|side| side.is_primitive(trial.facts()));
    require(has_primitive_side, "both sides may be boxes")
}

pub(super) fn integers<'t>(trial: &mut Trial<'t>, values: &[Value<'t>]) -> Verdict<'t> {
    let sides = sides(values)?;
    for side in sides {
        let likely = side.syntax().likely_number(side, trial.facts());
        if matches!(likely, Some(NumberKind::Float | NumberKind::Double)) {
            return Err("it compares floating-point numbers".into());
        }
    }
    prove(trial, sides, Proof::Integer)
}

pub(super) fn common_type<'t>(trial: &mut Trial<'t>, values: &[Value<'t>]) -> Verdict<'t> {
    let sides = sides(values)?;
    let name = match trial.first().syntax().comparison_type(sides, trial.facts()) {
        ComparisonType::Known(name) => name,
        ComparisonType::IfNumbers(name) => {
            prove(trial, sides, Proof::Number)?;
            name
        }
        ComparisonType::IfIntegers { name, fallback } => match integers(trial, values) {
            Ok(_) => name,
            Err(_) => fallback.ok_or("nothing shows in which type the two sides compare")?,
        },
    };
    Ok(vec![Value::word(name)])
}

fn sides<'t>(values: &[Value<'t>]) -> Result<[Node<'t>; 2], String> {
    Ok([values[0].node()?, values[1].node()?])
}

/// Asks the compiler to confirm `proof` of each side of which the source doesn't show it beyond
/// doubt. Without a compiler, such a side is refused.
fn prove<'t>(trial: &mut Trial<'t>, sides: [Node<'t>; 2], proof: Proof) -> Verdict<'t> {
    let mut asked = Vec::new();
    for side in sides {
        if !is_shown(side, proof, trial.facts()) {
            let origin = trial.surroundings.prove(side.span(), proof)?;
            asked.push((origin, proof));
        }
    }

    // If either side is refused, nothing is asked of the other.
    trial.proofs.extend(asked);
    Ok(Vec::new())
}

fn is_shown(operand: Node<'_>, proof: Proof, facts: &Facts) -> bool {
    let syntax = operand.syntax();
    if syntax.has_operator_overloading() && !operand.is_primitive(facts) {
        return false;
    }
    match proof {
        Proof::Number => true,
        Proof::Integer => syntax.shown_number(operand, facts) == Some(NumberKind::Integer),
    }
}
