//! Tells of each condition whether the other revision asks it too, in whatever words.

use std::cmp::Reverse;

use super::rewording;
use crate::fragility::audit::outline::{Condition, Form, Outline, Statement};
use crate::fragility::audit::suites::Suite;
use crate::syntax::{Node, Span};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fate {
    /// The other revision asks the same fact.
    Same,
    /// It asks it in words that can't be matched one to one, or passes it on without a case.
    Reworded,
    /// It only sums up conditions that the other revision has, as a flag or a helper's call does.
    Restates,
    /// It was deleted, or added.
    Own,
}

/// One revision, seen beside the other.
#[derive(Clone, Copy)]
pub(super) struct View<'v, 'a, 't> {
    pub here: &'v Outline<'a, 't>,
    pub other: &'v Outline<'a, 't>,
    /// Parallel to the conditions of `here`.
    pub fates: &'v [Fate],
    pub other_fates: &'v [Fate],
}

/// Where one condition was reworded into one other, the head's takes on the fact of the base's.
pub(super) fn fates(outlines: &mut [Outline; 2], suite: &Suite) -> [Vec<Fate>; 2] {
    let unmatched = [0, 1].map(|side| {
        let (here, other) = (&outlines[side], &outlines[1 - side]);
        let positions = 0..here.conditions.len();
        let unmatched = positions.filter(|&at| may_be_reworded(&here.conditions[at], here, other));
        unmatched.collect::<Vec<usize>>()
    });
    let reworded = rewording::find(outlines, &unmatched, suite);
    [0, 1].map(|side| fates_of(&outlines[side], &outlines[1 - side], &reworded[side]))
}

fn may_be_reworded(condition: &Condition, here: &Outline, other: &Outline) -> bool {
    condition.decides()
        && other.asking(&condition.fact).next().is_none()
        && !is_among_known_arms(condition, other)
        && (condition.is_arm() || summed_up_by(condition, here).is_empty())
}

fn fates_of(here: &Outline, other: &Outline, reworded: &[usize]) -> Vec<Fate> {
    let mut fates = Vec::new();
    for (index, condition) in here.conditions.iter().enumerate() {
        let twins = other.asking(&condition.fact).count();
        let is_surplus = has_fewer_twins(condition, here, other)
            && condition.decides()
            && (has_own_body(condition, here, other) || is_spare_repeat(condition, here, other));
        fates.push(if twins > 0 && !is_surplus {
            Fate::Same
        } else if reworded.contains(&index) || twins == 0 && lives_on(condition, here, other) {
            Fate::Reworded
        } else {
            Fate::Own
        });
    }

    // A flag may sum up other flags, so this goes on until nothing changes.
    let mut is_settled = false;
    while !is_settled {
        is_settled = true;
        for (index, condition) in here.conditions.iter().enumerate() {
            if fates[index] != Fate::Own || other.asking(&condition.fact).next().is_some() {
                continue;
            }
            if condition.decides() && has_own_body(condition, here, other) {
                continue;
            }
            let parts = summed_up_by(condition, here);
            if parts.iter().any(|&part| fates[part] != Fate::Own) {
                fates[index] = match condition.form {
                    Form::Bound => Fate::Reworded,
                    _ => Fate::Restates,
                };
                is_settled = false;
            }
        }
    }
    fates
}

/// It goes by cases, since one operand has as many as the two arms that it may replace.
fn has_fewer_twins(condition: &Condition, here: &Outline, other: &Outline) -> bool {
    let count = |outline: &Outline, value: usize| {
        let askers = outline.asking(&condition.fact);
        askers.filter(|it| it.cases[value].is_some()).count()
    };
    let mut own_values = (0..2).filter(|&value| condition.cases[value].is_some());
    own_values.all(|value| count(other, value) < count(here, value))
}

/// Whether its whole `if` stands more often in its block than in the other revision, as when a
/// repeated check is deleted. Those that tests try least are taken for the spare ones.
fn is_spare_repeat(condition: &Condition, here: &Outline, other: &Outline) -> bool {
    let Some(own) = guarded_by(condition) else {
        return false;
    };
    let is_repeat = |it: &&Condition| guarded_by(it).is_some_and(|it| it.tokens().eq(own.tokens()));
    let is_sibling = |it: &&Condition| {
        it.member == condition.member && guarded_by(it).and_then(Node::parent) == own.parent()
    };
    let repeats = here.asking(&condition.fact).filter(is_repeat);
    let mut repeats: Vec<&Condition> = repeats.filter(is_sibling).collect();
    repeats.sort_by_key(|it| Reverse(it.cases_tried()));
    let staying = other.asking(&condition.fact).filter(is_repeat).count();
    staying > 0
        && repeats
            .iter()
            .skip(staying)
            .any(|it| it.node == condition.node)
}

/// The positions of the conditions that settle this one.
fn summed_up_by(condition: &Condition, outline: &Outline) -> Vec<usize> {
    let is_part = |part: &Condition| {
        if part.member != condition.member {
            let name_of = |it: &Condition| outline.members[it.member].unit.bare_name();
            let calls_helper = part.member > 0 && condition.node.mentions(name_of(part));
            let is_parameter = condition.node.tokens().count() == 1;
            let reads_argument = is_parameter && part.is_argument_of(name_of(condition));
            return condition.form == Form::Operand && (calls_helper || reads_argument);
        }
        let start = part.node.span().start;
        match condition.form {
            Form::Operand => {
                let is_inside = condition.node.contains(part.node) && condition.node != part.node;
                let is_in_else = condition.reach.holds(start);
                is_inside && !is_in_else || condition.sources.iter().any(|it| it.holds(start))
            }
            Form::LastResort => part.form == Form::Arm && part.subject == condition.subject,
            Form::Bound => part.node.contains(condition.node),
            Form::Arm | Form::Exit | Form::Entry => false,
        }
    };
    let conditions = outline.conditions.iter().enumerate();
    let parts = conditions.filter(|(_, part)| part.decides() && is_part(part));
    parts.map(|(index, _)| index).collect()
}

/// Whether it is an arm of a value that the other revision matches too.
fn is_among_known_arms(condition: &Condition, other: &Outline) -> bool {
    let is_sibling = |it: &Condition| it.is_arm() && it.subject == condition.subject;
    condition.is_arm() && other.conditions.iter().any(is_sibling)
}

/// Whether the other revision does the same without this condition: it has the arm's body under
/// other patterns, or passes the examined value on, as `return x.is_valid()` does.
fn lives_on(condition: &Condition, here: &Outline, other: &Outline) -> bool {
    let Some(subject) = &condition.subject else {
        return false;
    };
    let has_same_subject = |it: &&Condition| it.subject == condition.subject;
    let mut on_subject = other.conditions.iter().filter(has_same_subject);
    let is_exit = |it: &Condition| it.form == Form::Exit;
    if on_subject
        .clone()
        .any(|it| is_exit(it) != is_exit(condition))
    {
        // A `?` has taken the place of a `match`, or the reverse.
        return here.expression_lives_on(subject, other);
    }
    if is_among_known_arms(condition, other) {
        return on_subject.any(|arm| arm.body == condition.body);
    }
    if condition.is_arm()
        && here
            .conditions
            .iter()
            .filter(has_same_subject)
            .any(|sibling| other.asking(&sibling.fact).next().is_some())
    {
        // An `if` with its `else` has become a `match`, or the reverse.
        return !has_own_body(condition, here, other);
    }
    on_subject.next().is_none() && here.expression_lives_on(subject, other)
}

/// Whether the branch that it leads into has code, and none that the other revision has.
pub(super) fn has_own_body(condition: &Condition, here: &Outline, other: &Outline) -> bool {
    let Some(branch) = branch_of(condition) else {
        return false;
    };
    let is_in_branch = |it: &&Statement| {
        it.is_leaf && it.member == condition.member && branch.holds(it.node.span().start)
    };
    let mut leaves = here.statements.iter().filter(is_in_branch).peekable();
    leaves.peek().is_some() && !leaves.any(|leaf| leaf_lives_on(leaf, here, other))
}

fn branch_of(condition: &Condition) -> Option<Span> {
    if condition.is_arm() {
        return condition.owner;
    }
    guarded_by(condition).map(Node::span)
}

/// The `if` or the loop whose guard has this operand.
fn guarded_by<'t>(condition: &Condition<'_, 't>) -> Option<Node<'t>> {
    let guard = condition.node.guard_of_condition()?;
    guard.parent().filter(|_| condition.form == Form::Operand)
}

/// A `return true` goes when its guard is returned instead.
fn leaf_lives_on(leaf: &Statement, here: &Outline, other: &Outline) -> bool {
    other.copies_of(&leaf.text).next().is_some()
        || here.expression_lives_on(&leaf.value, other)
        || matches!(leaf.value.as_str(), "true" | "false")
}
