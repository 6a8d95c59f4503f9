//! Learns from the compiler which code of the project's own macros it expanded.
//!
//! A mark asks for an environment variable while the code is compiled, and does nothing when it
//! runs. rustc lists each variable that was asked for, set or not, among a crate's dependencies.

use std::collections::{BTreeSet, HashMap};

use super::counting::CountedTree;
use super::insertions::{Order, under_cfgs};
use super::inventory::Inventory;
use super::prober::{Prober, number_in_function};
use super::slots::SlotMap;
use crate::cases::{CaseSite, Subject};
use crate::ids::NodeId;
use crate::source::owning_function;
use crate::syntax::{Node, Role, Span};

/// `address` is that of the function which `node` belongs to.
fn variable_of(node: Node<'_>, address: u32) -> String {
    format!("FIRMCOV_AT_{address}_{}", number_in_function(node))
}

fn mark(prober: &Prober<'_>, node: Node<'_>) -> String {
    let variable = variable_of(node, prober.address_of_function(node));
    format!("let _ = {}mark!({variable:?}); ", prober.dialect.runtime())
}

fn is_marked(site: CaseSite) -> bool {
    matches!(
        site.subject,
        Subject::Operand { .. } | Subject::Exit | Subject::Entry
    )
}

/// The expression for the first slot of an operand or an exit, which has no room for a statement.
pub(super) fn marked_slot(prober: &Prober<'_>, site: CaseSite) -> String {
    let node = prober.tree.node(site.node);
    let slot = prober.address_of(site);
    if node.may_be_unexpanded() {
        format!("{{ {}{slot} }}", mark(prober, node))
    } else {
        slot.to_string()
    }
}

/// Marks the statements, and the functions that have a probe of their own.
pub(super) fn put_marks(prober: &mut Prober<'_>, inventory: &Inventory) {
    let tree = prober.tree;
    if !tree.has_own_macros() {
        return;
    }
    for &id in &inventory.statements {
        let statement = tree.node(id);
        if statement.may_be_unexpanded() {
            let mark = under_cfgs(statement, mark(prober, statement));
            prober
                .insertions
                .put_before(statement, Order::Statement, &mark);
        }
    }
    for site in prober.slots.probed_cases() {
        let function = tree.node(site.node);
        if site.subject == Subject::Entry
            && function.may_be_unexpanded()
            && let Some(body) = function.child(Role::Body)
        {
            let mark = mark(prober, function);
            prober.insertions.put_first(body, Order::Arm, &mark);
        }
    }
}

/// The macro code of a probed file that the build never expanded. `addresses` lie beside the
/// functions of `slots`, and `variables` are those that the compiler was asked for.
pub(crate) fn unexpanded_code(
    counted: CountedTree<'_>,
    slots: &SlotMap,
    addresses: &[u32],
    variables: &BTreeSet<String>,
) -> Vec<Span> {
    let tree = counted.tree;
    if !tree.has_own_macros() {
        return Vec::new();
    }
    let functions = slots.functions.iter().map(|function| function.node);
    let addresses: HashMap<NodeId, u32> = functions.zip(addresses.iter().copied()).collect();
    let was_expanded = |id: &NodeId| {
        let node = tree.node(*id);
        let address = addresses.get(&owning_function(node).id);
        address.is_none_or(|&address| variables.contains(&variable_of(node, address)))
    };

    let cases = slots.probed_cases().filter(|site| is_marked(*site));
    let statements = counted.inventory.statements.iter().copied();
    let (expanded, others): (BTreeSet<NodeId>, BTreeSet<NodeId>) = statements
        .chain(cases.map(|site| site.node))
        .filter(|&id| tree.node(id).may_be_unexpanded())
        .partition(was_expanded);

    // A whole function or rule goes if nothing in it was expanded.
    let is_unexpanded = |node: &Node<'_>| {
        node.may_be_unexpanded() && expanded.range(node.id..node.past()).next().is_none()
    };
    let widest = |id: NodeId| tree.node(id).lineage().take_while(is_unexpanded).last();
    others
        .into_iter()
        .filter_map(widest)
        .map(Node::span)
        .collect()
}
