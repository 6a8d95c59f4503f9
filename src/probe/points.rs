//! The probes of statements and arms.

use super::dialect::Action;
use super::insertions::{Order, under_cfgs};
use super::prober::{Prober, Purpose, State, hits};
use crate::cases::Subject;
use crate::edit::Edit;
use crate::ids::NodeId;
use crate::syntax::{Kind, Node, Role, completes};

fn hits_of<'p>(prober: &mut Prober<'p>, point: Node<'p>) -> Vec<Action> {
    let tables = &prober.slots.points[&point.id];
    if prober.slots.counts_steps {
        let slot = prober.first_address(tables);
        return vec![Action::Step { slot }];
    }
    let rows = prober.rows(point, tables);
    hits(&rows, &State::Fixed(0))
}

pub(super) fn probe_statement<'p>(prober: &mut Prober<'p>, statement: Node<'p>) {
    let hits = hits_of(prober, statement);
    match prober.dialect.probe_within(statement, &hits, prober.facts) {
        Some(edit) => prober.insertions.edit(statement, edit),
        None => {
            let probe = under_cfgs(statement, prober.dialect.statements(&hits));
            prober
                .insertions
                .put_before(statement, Order::Statement, &probe);
        }
    }
}

pub(super) fn probe_arm<'p>(prober: &mut Prober<'p>, arm: Node<'p>) {
    let mut hits = hits_of(prober, arm);
    hits.extend(hit_of_label(prober, arm));
    let mut probe = prober.dialect.statements(&hits);
    if let Some(taken) = taken_variable(prober, arm) {
        probe = format!("if ({taken} == 0) {{ {taken} = 1; {probe}}} ");
    }
    put_first_in_arm(prober, arm, Order::Arm, &probe);
}

/// The labels of a Java arm that has several, each of which is a case.
pub(super) fn labels_with_cases(prober: &Prober<'_>, arm: Node<'_>) -> Vec<NodeId> {
    if arm.child_of_kind(Kind::CaseLabel).is_none() {
        return Vec::new();
    }
    let subject = Subject::Alternative { owner: arm.id };
    let labels = arm.syntax().alternatives(arm).into_iter();
    labels
        .filter(|&label| prober.address_if_probed(label, subject).is_some())
        .map(|label| label.id)
        .collect()
}

/// The slots of an arm's labels follow one another.
fn hit_of_label(prober: &mut Prober<'_>, arm: Node<'_>) -> Option<Action> {
    let labels = labels_with_cases(prober, arm);
    let subject = Subject::Alternative { owner: arm.id };
    let first = prober.address_if_probed(prober.tree.node(*labels.first()?), subject)?;
    let split = prober.split_arm(arm.id, &labels);
    Some(Action::Hit {
        slot: format!("{first} + {}", prober.dialect.alternative_index(&split)),
        is_in_loop: false,
    })
}

pub(super) fn put_first_in_arm(prober: &mut Prober<'_>, arm: Node<'_>, order: Order, text: &str) {
    if arm.is(Kind::Group) {
        match arm.statements().next() {
            Some(first) => prober.insertions.put_before(first, order, text),
            None => prober
                .insertions
                .edit(arm, Edit::around(arm.span(), "", text)),
        }
    } else if let Some(body) = arm.children().last() {
        prober.insertions.put_first(body, order, text);
    }
}

/// Falling into an arm isn't taking it. So a switch in which that can happen has a variable that
/// tells whether an arm has been taken.
fn taken_variable<'p>(prober: &mut Prober<'p>, arm: Node<'p>) -> Option<String> {
    let switch = arm.parent().filter(|_| arm.is(Kind::Group))?;
    if prober.has_variable(Purpose::Taken, switch) {
        return Some(prober.variable(Purpose::Taken, switch));
    }
    let falls_through = |group: Node<'_>| {
        group.is(Kind::Group) && group.next_sibling().is_some() && completes(group, prober.facts)
    };
    if switch.child_of_kind(Kind::Group) != Some(arm) || !switch.children().any(falls_through) {
        return None;
    }

    let taken = prober.variable(Purpose::Taken, switch);
    if switch.is_switch_statement() {
        let statement = switch.parent().filter(|outer| outer.is(Kind::Statement));
        prober.insertions.put_before(
            statement.unwrap_or(switch),
            Order::Statement,
            &format!("{taken} = 0; "),
        );
    } else if let Some(selector) = switch.child(Role::Value) {
        let runtime = prober.dialect.runtime();
        let reset = format!(", {runtime}y({taken} = 0))");
        prober.insertions.edit(
            switch,
            Edit::around(selector.span(), format!("{runtime}first("), reset),
        );
    }
    Some(taken)
}
