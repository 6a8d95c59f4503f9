//! Cases that the author has declared impossible, and those within a check for debugging.

use super::effects::{branch_after, unwrapped};
use crate::coverage::{CaseKind, Doubt};
use crate::syntax::{Facts, Kind, Node, Role, is_among};

/// What Java code throws where its author holds that it never runs.
const IMPOSSIBLE_ERRORS: &str =
    "AssertionError IncompatibleClassChangeError InternalError MatchException";
const DEBUG_ASSERTIONS: &str = "debug_assert debug_assert_eq debug_assert_ne";

fn is_standard(call: Node<'_>, names: &str, facts: &Facts) -> bool {
    let name = call.called_name();
    call.is(Kind::Macro) && is_among(name, names) && !facts.declares_macro(name)
}

/// For any code within a check for debugging.
pub(super) fn of_code(node: Node<'_>, facts: &Facts) -> Option<Doubt> {
    let mut round_it = node.lineage().take_while(|it| !it.is(Kind::Function));
    let is_check = |it: Node<'_>| it.is(Kind::Assert) || is_standard(it, DEBUG_ASSERTIONS, facts);
    round_it.any(is_check).then_some(Doubt::InAssertion)
}

pub(super) fn doubt(kind: &CaseKind, node: Node<'_>, facts: &Facts) -> Option<Doubt> {
    if let Some(doubt) = of_code(node, facts) {
        return Some(doubt);
    }

    let next = match *kind {
        CaseKind::Operand { value, .. } => branch_after(node, value)?,
        CaseKind::Arm { .. } | CaseKind::RangeEnd { .. } => body_of_arm(kind, node)?,
        CaseKind::Entry { function: None } => node.child(Role::Body)?,
        _ => return None,
    };
    let next = unwrapped(next);
    let code = match next.kind() {
        Kind::Macro if is_standard(next, "unreachable", facts) => "unreachable!()".into(),
        Kind::Call if next.called_name() == "unreachable_unchecked" => next.one_line(),
        Kind::Throw => {
            let thrown = next.child_of_kind(Kind::New)?.child(Role::Type)?.text();
            let is_impossible = is_among(thrown, IMPOSSIBLE_ERRORS) && !facts.declares_type(thrown);
            is_impossible.then(|| format!("throw new {thrown}()"))?
        }
        _ => return None,
    };
    Some(Doubt::DeclaredUnreachable { code })
}

/// The first thing that runs when `part`, an arm or a part of its pattern, matches.
fn body_of_arm<'t>(kind: &CaseKind, part: Node<'t>) -> Option<Node<'t>> {
    if matches!(
        kind,
        CaseKind::RangeEnd {
            is_inclusive: false,
            ..
        }
    ) {
        return None;
    }
    let is_in_head = |it: &Node<'_>| it.is_pattern() || it.is(Kind::CaseLabel) || *it == part;
    let top = part.lineage().take_while(is_in_head).last()?;
    let arm = if matches!(part.kind(), Kind::Arm | Kind::Group) {
        part
    } else {
        top.parent()
            .filter(|it| matches!(it.kind(), Kind::Arm | Kind::Group))?
    };
    if arm != part && arm.child(Role::Guard).is_some() {
        return None;
    }
    arm.child(Role::Body).or_else(|| arm.statements().next())
}
