//! Names the changes of shape that lift coverage, and quotes their code as it is written.

use std::collections::{BTreeMap, BTreeSet};

use super::matching::{Fate, View};
use crate::fragility::audit::outline::{Condition, Form, Outline};
use crate::fragility::audit::results::Refactoring;
use crate::syntax::{Kind, Node, Role, Span, one_line};

/// `head` is the view from the later revision.
pub(super) fn leading_to(head: View) -> BTreeSet<Refactoring> {
    let flags = extracted_flags(head);
    let out_of_guards = if flags.is_empty() {
        moved_out_of_guards(head)
    } else {
        Vec::new()
    };
    let found = [
        ("extracted flag", flags),
        ("joined ifs", joined(head, |it| it.is_in_guard())),
        ("joined arms", joined(head, |it| it.is_arm())),
        ("joined bound", joined_bounds(head)),
        ("hoisted statement", hoisted_statements(head)),
        ("moved into a helper", moved_into_helpers(head)),
        ("moved out of a guard", out_of_guards),
        ("reworded", reworded(head)),
    ];

    let mut refactorings = BTreeSet::new();
    for (name, codes) in found {
        refactorings.extend(codes.into_iter().map(|code| Refactoring { name, code }));
    }
    refactorings
}

/// The whole expression of an operand, or the whole pattern of an arm.
fn quote(condition: &Condition) -> String {
    let tree = condition.node.tree;
    let mut span = condition.owner.unwrap_or(condition.node.span());
    if condition.is_arm()
        && let Some(arm) = condition.node.lineage().find(|it| it.span() == span)
    {
        let is_head = |part: &Node| part.is(Kind::CaseLabel) || part.role() == Role::Pattern;
        let last = arm.children().filter(is_head).last().unwrap_or(arm);
        span = Span::new(span.start, last.span().end);
    }
    one_line(span.of(&tree.text), tree.language)
}

fn kept_conditions<'v, 'a, 't>(
    view: View<'v, 'a, 't>,
) -> impl Iterator<Item = (&'v Condition<'a, 't>, Fate)> {
    let judged = view.here.conditions.iter().zip(view.fates.iter().copied());
    judged.filter(|&(condition, fate)| condition.decides() && fate != Fate::Own)
}

/// The assignments of the flags that now hold what stood in a guard before.
fn extracted_flags(head: View) -> Vec<String> {
    let mut assignments = Vec::new();
    for (flag, _) in kept_conditions(head).filter(|(it, _)| it.is_in_guard()) {
        let was_flag = (head.other.asking(&flag.fact)).any(|old| !old.sources.is_empty());
        if let Some(value) = flag.sources.first().filter(|_| !was_flag) {
            let mut round_value = flag.node.tree.node_at(value.start).lineage();
            let assignment = round_value.find(|it| matches!(it.kind(), Kind::Let | Kind::Assign));
            assignments.extend(assignment.map(Node::one_line));
        }
    }
    assignments
}

/// The guards, or the arms, whose conditions all stood before, but not in one.
fn joined(head: View, is_chosen: fn(&Condition) -> bool) -> Vec<String> {
    let before = facts_by_owner(head.other, is_chosen);
    let mut joined = Vec::new();
    for (code, facts) in facts_by_owner(head.here, is_chosen) {
        let stood = |fact| before.iter().any(|(_, old)| old.contains(fact));
        if facts.iter().all(stood) && !before.iter().any(|(_, old)| facts.is_subset(old)) {
            joined.push(code);
        }
    }
    joined
}

/// Each with the code of its guard or pattern.
fn facts_by_owner<'v>(
    outline: &'v Outline,
    is_chosen: fn(&Condition) -> bool,
) -> Vec<(String, BTreeSet<&'v str>)> {
    let mut owners = BTreeMap::new();
    for condition in outline.conditions.iter().filter(|it| is_chosen(it)) {
        let key = (condition.member, condition.owner.map(|it| it.start));
        let (_, facts) = (owners.entry(key)).or_insert_with(|| (quote(condition), BTreeSet::new()));
        facts.insert(condition.fact.as_str());
    }
    owners.into_values().collect()
}

/// The comparisons whose bound had a condition of its own.
fn joined_bounds(head: View) -> Vec<String> {
    let has_operand =
        |outline: &Outline, fact: &str| outline.asking(fact).any(|it| it.form == Form::Operand);
    let bounds = (head.here.conditions.iter()).filter(|it| it.form == Form::Bound);
    bounds
        .filter(|it| it.node.is_comparison())
        .filter(|it| has_operand(head.other, &it.fact) && !has_operand(head.here, &it.fact))
        .map(|bound| bound.node.one_line())
        .collect()
}

/// The statements of which several copies have become fewer, and less deep than any was.
fn hoisted_statements(head: View) -> Vec<String> {
    let mut hoisted = Vec::new();
    let is_jump = |it: Node| matches!(it.without_semicolon().kind(), Kind::Break | Kind::Continue);
    let statements = head.here.statements.iter();
    for statement in statements.filter(|it| it.is_leaf && !is_jump(it.node)) {
        let depths: Vec<usize> = (head.other.copies_of(&statement.text))
            .map(|copy| copy.depth)
            .collect();
        let has_fewer_copies = head.here.copies_of(&statement.text).count() < depths.len();
        if has_fewer_copies && depths.iter().all(|&depth| statement.depth < depth) {
            hoisted.push(statement.node.one_line());
        }
    }
    hoisted
}

fn moved_into_helpers(head: View) -> Vec<String> {
    let was_in_function = |it: &Condition| head.other.asking(&it.fact).all(|old| old.member == 0);
    let in_helpers = kept_conditions(head).filter(|(it, _)| it.member > 0 && was_in_function(it));
    in_helpers.map(|(condition, _)| quote(condition)).collect()
}

/// The expressions that were guards, and are now returned, assigned or passed on.
fn moved_out_of_guards(head: View) -> Vec<String> {
    let has_guard = |outline: &Outline, fact: &str| outline.asking(fact).any(|it| it.is_in_guard());
    kept_conditions(head)
        .filter(|(it, _)| it.form == Form::Operand && it.member == 0)
        .filter(|(it, _)| has_guard(head.other, &it.fact) && !has_guard(head.here, &it.fact))
        .map(|(condition, _)| quote(condition))
        .collect()
}

fn reworded(head: View) -> Vec<String> {
    let is_spelled_anew = |new: &Condition| {
        let mut earlier = head.other.asking(&new.fact);
        !earlier.any(|old| old.node.tokens().eq(new.node.tokens()))
    };
    kept_conditions(head)
        .filter(|(it, _)| it.member == 0 && it.sources.is_empty() && it.form != Form::LastResort)
        .filter(|&(it, fate)| fate != Fate::Restates && is_spelled_anew(it))
        .map(|(condition, _)| quote(condition))
        .collect()
}
