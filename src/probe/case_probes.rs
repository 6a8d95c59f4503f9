//! The probes of the cases that no other probe records. Each stands alone, so that it can be taken
//! out if the compiler rejects it.

use std::collections::BTreeMap;

use super::dialect::Action;
use super::insertions::Order;
use super::macro_marks::marked_slot;
use super::prober::{Prober, State, hits};
use super::rust_cases::{
    probe_exit, probe_named_end, probe_patterns, probe_sides, probe_sought_range,
};
use crate::cases::{CaseSite, Subject, Typing};
use crate::edit::Edit;
use crate::ids::NodeId;
use crate::language::Language;
use crate::syntax::{Condition, Kind, Next, Node, Role};

/// These go round the probes of a guard, and so are added before them.
pub(super) fn probe_cases(prober: &mut Prober<'_>) {
    let tree = prober.tree;
    let is_rust = tree.language == Language::Rust;
    let mut by_owner: BTreeMap<NodeId, Vec<CaseSite>> = BTreeMap::new();
    for &site in prober.slots.cases.keys() {
        let node = tree.node(site.node);
        match site.subject {
            Subject::Operand { typing, .. } => probe_operand(prober, site, typing),
            Subject::Comparison if is_rust => probe_sides(prober, site),
            Subject::Comparison => probe_java_comparison(prober, site),
            Subject::Exit => probe_exit(prober, site),
            Subject::NamedEnd { is_upper, .. } => probe_named_end(prober, site, is_upper),
            Subject::Entry => probe_entry(prober, site, node),
            Subject::SoughtEnd { call: owner }
            | Subject::MatchedEnd { owner }
            | Subject::Alternative { owner } => by_owner.entry(owner).or_default().push(site),
            Subject::Arm => {}
        }
    }
    for (owner, sites) in by_owner {
        let owner = tree.node(owner);
        if owner.is(Kind::Call) {
            probe_sought_range(prober, owner, &sites);
        } else if is_rust {
            probe_patterns(prober, owner, &sites);
        }
    }
}

fn hit<'p>(prober: &mut Prober<'p>, site: CaseSite, state: u32) -> Vec<Action> {
    let rows = prober.rows(prober.tree.node(site.node), &prober.slots.cases[&site]);
    hits(&rows, &State::Fixed(state))
}

fn probe_operand(prober: &mut Prober<'_>, site: CaseSite, typing: Typing) {
    let node = prober.tree.node(site.node);
    let runtime = prober.dialect.runtime();
    let slot = marked_slot(prober, site);
    if typing != Typing::Boolean {
        let close = format!(", {slot})");
        let edit = Edit::around(
            node.span_without_attributes(),
            format!("{runtime}truth("),
            close,
        );
        return prober.insertions.edit(node, edit);
    }

    // After a call, Java would forget what the operand assigns or binds, and that the branches of a
    // `?:` rule out one value.
    let has_effect_on_names = |part: Node<'_>| matches!(part.kind(), Kind::Assign | Kind::Binding);
    let is_followed_by_javac = node.is(Kind::Ternary) || node.subtree().any(has_effect_on_names);
    if prober.tree.language == Language::Java && is_followed_by_javac {
        let (if_true, if_false) = (hit(prober, site, 1), hit(prober, site, 0));
        let edit = prober.dialect.probe_condition(node, &if_true, &if_false);
        return prober.insertions.edit(node, edit);
    }

    let next = [Next::Outcome(false), Next::Outcome(true)];
    let (boolean, is_negation) = Condition { node, next }.boolean();
    let function = if is_negation { "negation" } else { "operand" };
    let open = format!("{runtime}{function}(");
    let edit = Edit::around(
        boolean.span_without_attributes(),
        open,
        format!(", {slot})"),
    );
    prober.insertions.edit(boolean, edit);
}

/// The runtime compares in place of the operator. Where a rule observes the comparison, that is so
/// already, and the guard's probe records the case too.
fn probe_java_comparison(prober: &mut Prober<'_>, site: CaseSite) {
    let node = prober.tree.node(site.node);
    let Some((left, operator, right)) = node.operation() else {
        return;
    };
    if prober.is_compared_by_runtime(node) {
        return;
    }
    let function = match operator.as_str() {
        "<" => "lt",
        "<=" => "le",
        ">" => "gt",
        _ => "ge",
    };
    let open = format!("{}{function}(", prober.dialect.runtime());
    let close = format!(", {})", prober.address_of(site));
    let edit = Edit::as_arguments([left.span(), right.span()], &node.tree.text, open, close);
    prober.insertions.edit_innermost(edit);
}

fn probe_entry(prober: &mut Prober<'_>, site: CaseSite, function: Node<'_>) {
    if let Some(body) = function.child(Role::Body) {
        let hits = hit(prober, site, 0);
        let probe = prober.dialect.statements(&hits);
        prober.insertions.put_first(body, Order::Arm, &probe);
    }
}
