//! The switches in Rust. Each operator stays where it is, so the code compiles for any type that it
//! compiled for, and the runtime finds out whether it has met numbers.
//!
//! A value is named by a `match`, which keeps its temporaries as long as the statement did.

use super::characters_of;
use crate::cases::{Constant, FaultKind, FaultSite, ResultType, Typing};
use crate::edit::{Edit, Piece};
use crate::probe::prober::Prober;
use crate::probe::rust_cases::{declare_key, integer_literal, lend_side};
use crate::syntax::{Condition, Kind, Next, Node, Span};

pub(super) fn plant(prober: &mut Prober<'_>, site: FaultSite, slot: u32) -> Option<()> {
    let mut node = prober.tree.node(site.node);
    let runtime = prober.dialect.runtime();
    let call = |function: &str, node: Node<'_>| {
        let open = format!(" {runtime}{function}(");
        Edit::around(node.span_without_attributes(), open, format!(", {slot})"))
    };
    let edit = match site.kind {
        FaultKind::Value(constant) => other_result(node, constant, runtime, slot)?,
        FaultKind::Call => {
            let open = format!("if !{runtime}strikes(true, {slot}) {{ ");
            Edit::around(node.span_without_attributes(), open, "; }")
        }
        FaultKind::Negate(Typing::Boolean) => {
            let next = [Next::Outcome(false), Next::Outcome(true)];
            (node, _) = Condition { node, next }.boolean();
            call("negate", node)
        }
        FaultKind::Negate(_) => call("negate_if_boolean", node),
        FaultKind::Sign => call("sign", node),
        FaultKind::Bound => return plant_bound(prober, node, slot),
        FaultKind::Operation => other_operation(node, runtime, slot)?,
        FaultKind::Compound => other_compound(node, runtime, slot)?,
        FaultKind::Increment => return None,
    };
    prober.insertions.edit(node, edit);
    Some(())
}

/// The value is still evaluated, with all its effects.
fn other_result(value: Node<'_>, constant: Constant, runtime: &str, slot: u32) -> Option<Edit> {
    let result = ResultType::of(value.frame())?;
    let plain = result.spell_plainly(constant);
    let differs = match constant {
        Constant::False | Constant::True | Constant::Zero => format!("*__fcp != {plain}"),
        Constant::Empty => "!__fcp.is_empty()".into(),
        Constant::Nothing => "__fcp.is_some()".into(),
        Constant::Unit => "false".into(),
    };
    let arms = if result.is_result {
        format!("Ok(__fcp) => {differs}, _ => true")
    } else {
        format!("__fcp => {differs}")
    };
    // An `impl Trait` can't be named.
    let has_name = !result.written.contains("impl ");
    let written = if has_name { &result.written } else { "_" };

    let constant = result.spell(constant);
    let open = format!("(match {runtime}returned::<{written}>(");
    let close = format!(
        ") {{ __fcp => if {runtime}strikes(match &__fcp {{ {arms} }}, {slot}) \
         {{ {constant} }} else {{ __fcp }} }})"
    );
    Some(Edit::around(value.span_without_attributes(), open, close))
}

/// `a < b` becomes `bound(*left_side(&a, &mut key) < *right_side(&b, &mut key), key)`.
fn plant_bound(prober: &mut Prober<'_>, comparison: Node<'_>, slot: u32) -> Option<()> {
    let (left, _, right) = comparison.operation()?;
    let key = declare_key(prober, comparison, comparison);
    let open = format!(" {}bound(", prober.dialect.runtime());
    let span = comparison.span_without_attributes();
    let edit = Edit::around(span, open, format!(", {key})"));
    prober.insertions.edit(comparison, edit);

    let arguments = format!("&mut {key}, {slot}");
    for (side, other) in [(left, right), (right, left)] {
        if let Some(literal) = integer_literal(other) {
            let arguments = format!("{literal} as i128, {arguments}");
            lend_side(prober, side, "only_side", &arguments);
            return Some(());
        }
    }
    lend_side(prober, left, "left_side", &arguments);
    lend_side(prober, right, "right_side", &arguments);
    Some(())
}

fn other_operation(operation: Node<'_>, runtime: &str, slot: u32) -> Option<Edit> {
    let (left, operator, right) = operation.operation()?;
    let (own, other) = characters_of(&operator)?;
    let sides = "&__fcp_l, &__fcp_r";
    let close = format!(
        ") {{ (__fcp_l, __fcp_r) => if {runtime}keeps({sides}, b'{own}', b'{other}', {slot}) \
         {{ __fcp_l {operator} __fcp_r }} else {{ {runtime}faulty({sides}, b'{other}') }} }})"
    );
    let sides = [left.span_without_attributes(), right.span()];
    let text = &operation.tree.text;
    Some(Edit::as_arguments(sides, text, "(match (".into(), close))
}

/// On primitives the right side is evaluated before the place, and on other types after it. The
/// switch keeps the first order, so where that could matter the compiler must vouch for the types.
fn other_compound(assignment: Node<'_>, runtime: &str, slot: u32) -> Option<Edit> {
    let (place, operator, amount) = assignment.operation()?;
    let (own, other) = characters_of(operator.strip_suffix('=')?)?;
    let is_of_path = |part: Node<'_>| {
        use Kind::{Attribute, Member, Name, Paren, Unary, Word};
        matches!(
            part.kind(),
            Attribute | Member | Name | Paren | Unary | Word
        )
    };
    let proof = if amount.is(Kind::Literal) || place.subtree().all(is_of_path) {
        String::new()
    } else {
        format!("{runtime}are_primitive(&*__fcp_l, &__fcp_r); ")
    };

    let place = place.span_without_attributes();
    let between = Span::new(place.end, amount.span().start);
    let line_breaks = "\n".repeat(between.of(&amount.tree.text).matches('\n').count());
    let close = format!(
        ")) {{ (__fcp_r, __fcp_l) => {{ {proof}\
         if {runtime}keeps_place(__fcp_l, &__fcp_r, b'{own}', b'{other}', {slot}) \
         {{ *__fcp_l {operator} __fcp_r; }} }} }})"
    );
    let pieces = vec![
        Piece::scaffolding(format!("(match ({line_breaks}")),
        Piece::Copy(amount.span()),
        Piece::scaffolding(", &mut ("),
        Piece::Copy(place),
        Piece::scaffolding(close),
    ];
    Some(Edit::new(Span::new(place.start, amount.span().end), pieces))
}
