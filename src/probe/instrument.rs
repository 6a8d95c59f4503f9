//! Puts probes into one file. They add no line, and nothing to any type.

use std::collections::{BTreeMap, BTreeSet};

use super::assertions::keep_messages;
use super::case_probes::probe_cases;
use super::faults::plant_faults;
use super::guards::probe_guard;
use super::insertions::Order;
use super::inventory::Inventory;
use super::macro_marks::put_marks;
use super::observations::{Chooser, Observations};
use super::points::{labels_with_cases, probe_arm, probe_statement, put_first_in_arm};
use super::prober::Prober;
use super::regions::CopiedRegions;
use super::slots::SlotMap;
use crate::edit::{Edit, Edited};
use crate::ids::NodeId;
use crate::syntax::{Facts, Tree};

/// All that is to be recorded in one file.
pub(crate) struct ProbePlan {
    pub observations: Observations,
    pub slots: SlotMap,
}

impl ProbePlan {
    pub fn new(
        tree: &Tree,
        facts: &Facts,
        inventory: &Inventory,
        observations: Observations,
    ) -> Self {
        Self {
            slots: SlotMap::plan(tree, facts, inventory, &observations),
            observations,
        }
    }
}

/// `addresses` tell, for each function of the plan, where its slots lie in the runtime's memory.
pub(crate) fn instrument(
    tree: &Tree,
    facts: &Facts,
    inventory: &Inventory,
    plan: &ProbePlan,
    addresses: &[u32],
) -> Edited {
    let layers = plan.observations.layers.iter();
    let regions = layers
        .map(|(&variant, layer)| (variant, CopiedRegions::of(layer)))
        .collect();
    let mut prober = Prober::new(
        tree,
        facts,
        &plan.observations,
        &regions,
        &plan.slots,
        addresses,
    );

    plant_faults(&mut prober, inventory.planted());
    probe_cases(&mut prober);
    let read_later = states_read_later(&plan.observations);
    let mut followed = read_later.clone();
    followed.extend(plan.slots.guards.keys());
    for guard in followed {
        probe_guard(&mut prober, tree.node(guard), read_later.contains(&guard));
    }
    declare_contexts(&mut prober);
    note_alternatives(&mut prober, inventory);
    for &arm in &inventory.arms {
        probe_arm(&mut prober, tree.node(arm));
    }
    for &statement in &inventory.statements {
        probe_statement(&mut prober, tree.node(statement));
    }
    ask_for_proofs(&mut prober);
    put_marks(&mut prober, inventory);
    keep_messages(&mut prober);
    if inventory.has_probes() {
        mark_initialisers(&mut prober);
    }
    prober.insertions.apply(tree, facts)
}

/// The guards that choose among copies, and the values of flags.
fn states_read_later(observations: &Observations) -> BTreeSet<NodeId> {
    let mut nodes = BTreeSet::new();
    for layer in observations.layers.values() {
        nodes.extend(layer.flags.values().flatten());
        for code in &layer.copied {
            if let Chooser::Guard { guard, .. } = code.chooser {
                nodes.insert(guard);
            }
        }
    }
    nodes
}

fn declare_contexts(prober: &mut Prober<'_>) {
    let tree = prober.tree;
    for (&variant, regions) in prober.regions {
        for region in regions.all() {
            let lookup = prober.context_lookup(variant, region);
            let call = lookup.unwrap_or_else(|| prober.context_call(variant, region));
            let declaration = prober
                .dialect
                .declare_context(&prober.context_name(variant, region), &call);
            match region.code.chooser {
                Chooser::Arm { arm, .. } => {
                    put_first_in_arm(prober, tree.node(arm), Order::Context, &declaration)
                }
                Chooser::Guard { first, .. } if tree.node(first).is_listed() => {
                    prober
                        .insertions
                        .put_before(tree.node(first), Order::Context, &declaration);
                }
                Chooser::Guard { first, .. } => {
                    prober
                        .insertions
                        .put_first(tree.node(first), Order::Context, &declaration);
                }
            }
        }
    }
}

fn note_alternatives(prober: &mut Prober<'_>, inventory: &Inventory) {
    let tree = prober.tree;
    // Several variants may split one arm.
    let mut by_switch: BTreeMap<NodeId, BTreeMap<NodeId, Vec<NodeId>>> = BTreeMap::new();
    for code in prober
        .observations
        .layers
        .values()
        .flat_map(|layer| &layer.copied)
    {
        if let Chooser::Arm { arm, alternatives } = &code.chooser
            && let Some(switch) = tree.node(*arm).parent()
        {
            by_switch
                .entry(switch.id)
                .or_default()
                .insert(*arm, alternatives.clone());
        }
    }
    for &arm in &inventory.arms {
        let alternatives = labels_with_cases(prober, tree.node(arm));
        if let Some(switch) = tree.node(arm).parent()
            && !alternatives.is_empty()
        {
            let arms = by_switch.entry(switch.id).or_default();
            arms.insert(arm, alternatives);
        }
    }
    for (switch, arms) in by_switch {
        let mut split_arms = Vec::new();
        for (arm, alternatives) in arms {
            let split = prober.split_arm(arm, &alternatives);
            let forget = prober.dialect.forget_alternative(&split);
            put_first_in_arm(prober, split.arm, Order::AfterArm, &forget);
            split_arms.push(split);
        }
        for edit in prober.dialect.note_alternatives(&split_arms) {
            prober.insertions.edit(tree.node(switch), edit);
        }
    }
}

fn ask_for_proofs(prober: &mut Prober<'_>) {
    for (&operand, proofs) in &prober.observations.proofs {
        for proof in proofs {
            let call = format!("{}{}(", prober.dialect.runtime(), proof.function());
            prober
                .insertions
                .edit_innermost(Edit::around(operand, call, ")"));
        }
    }
}

fn mark_initialisers(prober: &mut Prober<'_>) {
    for member in prober.tree.root().subtree() {
        if let Some(edit) = prober.dialect.mark_initialiser(member) {
            prober.insertions.edit(member, edit);
        }
    }
}
