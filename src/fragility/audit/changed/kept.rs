//! The elements whose code both revisions of a function have, in whatever shape.

use std::collections::HashSet;

use super::matching::{Fate, View};
use crate::coverage::Guard;
use crate::fragility::audit::outline::Statement;
use crate::fragility::audit::shares::Kept;

/// By revision, and then by member.
pub(super) fn in_both(views: [View; 2]) -> [Vec<Kept>; 2] {
    let unsettled = unsettled_facts(views);
    views.map(|view| {
        let mut all = Vec::new();
        for (position, member) in view.here.members.iter().enumerate() {
            let elements = &member.unit.elements;
            let statements = view.here.statements.iter();
            let guards = elements.guards.iter();
            let has_kept_pattern = |place| {
                let mut alternatives = view.here.conditions_of(position, place);
                alternatives.any(|(index, _)| view.fates[index] != Fate::Own)
            };
            all.push(Kept {
                statements: statements
                    .filter(|it| it.member == position)
                    .map(|it| is_statement_kept(it, view))
                    .collect(),
                guards: guards
                    .map(|it| is_guard_kept(it, position, view, &unsettled))
                    .collect(),
                arms: (elements.arms.iter())
                    .map(|arm| has_kept_pattern(arm.place))
                    .collect(),
            });
        }
        all
    })
}

fn is_guard_kept(guard: &Guard, member: usize, view: View, unsettled: &HashSet<String>) -> bool {
    let mut operands = view.here.conditions_of(member, guard.place);
    operands.all(|(index, it)| view.fates[index] != Fate::Own && !unsettled.contains(&it.fact))
}

/// A guard that gained or lost a condition is other code. So is whatever the other revision has in
/// its place, or the rest of it would seem to have appeared from nowhere.
fn unsettled_facts(views: [View; 2]) -> HashSet<String> {
    let mut unsettled = HashSet::new();
    loop {
        let known = unsettled.len();
        for view in views {
            for (position, member) in view.here.members.iter().enumerate() {
                for guard in &member.unit.elements.guards {
                    if !is_guard_kept(guard, position, view, &unsettled) {
                        let operands = view.here.conditions_of(position, guard.place);
                        let shared = operands.filter(|&(index, _)| view.fates[index] != Fate::Own);
                        unsettled.extend(shared.map(|(_, operand)| operand.fact.clone()));
                    }
                }
            }
        }
        if unsettled.len() == known {
            return unsettled;
        }
    }
}

fn is_statement_kept(statement: &Statement, view: View) -> bool {
    let View { here, other, .. } = view;
    let conditions = here.conditions_in(statement);
    if !conditions.is_empty() {
        return conditions.iter().any(|&it| view.fates[it] != Fate::Own);
    }

    let copies = other.copies_of(&statement.text).count();
    if copies >= here.copies_of(&statement.text).count() {
        return true;
    }
    // A `return 0` goes with its branch, even if another `return 0` stays.
    if is_in_own_branch(statement, view) {
        return false;
    }
    let is_in_reshaped_branch = (statement.branch.as_ref())
        .is_some_and(|branch| !other.branch_heads.contains(&branch.head));
    if copies > 0 {
        return is_in_reshaped_branch || stays_or_moves(statement, view);
    }
    let is_boolean = matches!(statement.value.as_str(), "true" | "false");
    here.expression_lives_on(&statement.value, other) || is_boolean && is_in_reshaped_branch
}

/// Of a statement that has fewer copies in the other revision: whether its branch has a copy for it
/// there, or a branch that has none here does.
fn stays_or_moves(statement: &Statement, view: View) -> bool {
    let here: Vec<&Statement> = view.here.copies_of(&statement.text).collect();
    let there: Vec<&Statement> = view.other.copies_of(&statement.text).collect();
    let is_beside = |copy: &&&Statement| copy.branch == statement.branch;
    let earlier = here
        .iter()
        .take_while(|copy| !std::ptr::eq(**copy, statement));
    let stays = earlier.filter(is_beside).count() < there.iter().filter(is_beside).count();
    stays || (there.iter()).any(|moved| here.iter().all(|copy| copy.branch != moved.branch))
}

/// Whether the innermost `if` or arm round it is one that the other revision lacks.
fn is_in_own_branch(statement: &Statement, view: View) -> bool {
    let here = view.here;
    let start = statement.node.span().start;
    let is_outer = |outer: &&Statement| {
        let is_before = outer.member == statement.member && outer.index < statement.index;
        is_before && outer.node.contains(statement.node)
    };
    let Some(outer) = here.statements.iter().rfind(is_outer) else {
        return false;
    };
    let mut deciding = here.conditions_in(outer);
    deciding.retain(|&index| {
        let condition = &here.conditions[index];
        !condition.is_arm() || condition.owner.is_some_and(|arm| arm.holds(start))
    });
    !deciding.is_empty() && deciding.iter().all(|&it| view.fates[it] == Fate::Own)
}
