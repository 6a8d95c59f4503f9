//! Which slots record which element. Each function numbers its own slots from 0.

use std::collections::{BTreeMap, HashMap};

use smallvec::{SmallVec, smallvec};

use super::dialect::dialect_of;
use super::faults::SLOTS_OF_A_FAULT;
use super::inventory::{Inventory, Record};
use super::observations::{Context, Observations};
use super::paths::{Paths, Step};
use super::regions::CopiedRegions;
use crate::cases::{CaseSite, FaultSite};
use crate::coverage::Slots;
use crate::ids::{FunctionId, NodeId, VariantId};
use crate::source::owning_function;
use crate::syntax::{Facts, Kind, Node, Tree};

/// The slots of one element in one layer: for each context, one for each state.
#[derive(Clone, Copy)]
pub(super) struct Table {
    /// `None` for an element that no variant copies.
    pub variant: Option<VariantId>,
    /// Within the function.
    pub first: u32,
    pub contexts: u32,
}

impl Table {
    const UNCOPIED: Self = Self {
        variant: None,
        first: 0,
        contexts: 1,
    };
}

/// The slots of one element. Each table alone tells all that the original did there.
pub(super) struct SlotTables {
    pub function: FunctionId,
    /// 1, or a guard's number of states.
    pub states: u32,
    pub tables: SmallVec<[Table; 1]>,
}

pub(super) struct GuardSlots {
    pub paths: Paths,
    pub tables: SlotTables,
}

/// The slots of one function.
pub(crate) struct FunctionSlots {
    pub node: NodeId,
    /// Where they begin among the slots of the whole measurement.
    pub first: u32,
    pub count: u32,
}

/// The slots of one file.
#[derive(Default)]
pub(crate) struct SlotMap {
    pub functions: Vec<FunctionSlots>,
    /// Of statements and arms.
    pub(super) points: BTreeMap<NodeId, SlotTables>,
    /// Of guards and other observed expressions.
    pub(super) guards: BTreeMap<NodeId, GuardSlots>,
    /// Of the cases that have probes of their own.
    pub(super) cases: BTreeMap<CaseSite, SlotTables>,
    /// Of the planted faults. A node may have several.
    pub(super) faults: BTreeMap<NodeId, Vec<(FaultSite, SlotTables)>>,
    /// Whether each statement's probe also counts a step.
    pub(super) counts_steps: bool,
}

impl SlotMap {
    /// Gives slots to all that is counted or observed. [`Self::begin_at`] then places them.
    pub fn plan(
        tree: &Tree,
        facts: &Facts,
        inventory: &Inventory,
        observations: &Observations,
    ) -> Self {
        let layers = observations.layers.iter();
        let mut planner = SlotPlanner {
            facts,
            observations,
            regions: layers
                .map(|(&variant, layer)| (variant, CopiedRegions::of(layer)))
                .collect(),
            function_ids: HashMap::new(),
            map: Self::default(),
        };
        for &point in inventory.statements.iter().chain(&inventory.arms) {
            let tables = planner.allot(tree.node(point), 1);
            planner.map.points.insert(point, tables);
        }
        for &guard in inventory.guards.iter().chain(&observations.expressions) {
            if !planner.map.guards.contains_key(&guard)
                && let Some(paths) = observations.paths_of(tree.node(guard))
            {
                let tables = planner.allot(tree.node(guard), paths.states());
                planner
                    .map
                    .guards
                    .insert(guard, GuardSlots { paths, tables });
            }
        }
        for recorded in &inventory.cases {
            if let Record::Own { slots } = recorded.record {
                let tables = planner.allot_case(tree.node(recorded.site.node), slots);
                planner.map.cases.insert(recorded.site, tables);
            }
        }
        for &site in inventory.planted() {
            let tables = planner.allot_case(tree.node(site.node), SLOTS_OF_A_FAULT);
            let of_node = planner.map.faults.entry(site.node).or_default();
            of_node.push((site, tables));
        }
        planner.map.counts_steps = inventory.faults.is_some();
        planner.map
    }

    /// Lays the functions out from the slot `first` on, and gives the slot after the last.
    pub fn begin_at(&mut self, first: u32) -> u32 {
        let mut next = first;
        for function in &mut self.functions {
            function.first = next;
            next += function.count;
        }
        next
    }

    /// Whether a probe stands in or round any part of `node`.
    pub fn has_probes_in(&self, node: Node<'_>) -> bool {
        let ids = node.id..node.past();
        self.points.range(ids.clone()).next().is_some()
            || self.guards.range(ids.clone()).next().is_some()
            || self.faults.range(ids.clone()).next().is_some()
            || self.cases.keys().any(|site| ids.contains(&site.node))
    }

    /// Of a statement or an arm: in one context, or else in any.
    pub fn point(&self, node: NodeId, context: Option<Context>) -> Slots {
        match self.points.get(&node) {
            Some(tables) => self.slots(tables, 0, context),
            None => Slots::default(),
        }
    }

    /// The statements and arms of one function, each with its slots within the function.
    pub fn points_of(&self, function: Node<'_>) -> impl Iterator<Item = (NodeId, Vec<u32>)> {
        let points = self.points.range(function.id..function.past());
        points.filter_map(move |(&point, tables)| {
            let owner = &self.functions[tables.function];
            let slots = self.slots(tables, 0, None);
            let within = slots.0.iter().map(|slot| slot - owner.first).collect();
            (owner.node == function.id).then_some((point, within))
        })
    }

    /// Of one state of a guard: in one context, or else in any.
    pub fn state(&self, guard: NodeId, state: u32, context: Option<Context>) -> Slots {
        match self.guards.get(&guard) {
            Some(guard) => self.slots(&guard.tables, state, context),
            None => Slots::default(),
        }
    }

    /// The cases that have probes of their own.
    pub fn probed_cases(&self) -> impl Iterator<Item = CaseSite> {
        self.cases.keys().copied()
    }

    /// The same within one function, with their slots.
    pub(super) fn cases_in(
        &self,
        function: Node<'_>,
    ) -> impl Iterator<Item = (CaseSite, &SlotTables)> {
        let sites = CaseSite::before_all_at(function.id)..CaseSite::before_all_at(function.past());
        self.cases.range(sites).map(|(&site, it)| (site, it))
    }

    /// One of the slots of a case's own probe.
    pub(super) fn case(&self, site: CaseSite, state: u32) -> Slots {
        match self.cases.get(&site) {
            Some(tables) => self.slots(tables, state, None),
            None => Slots::default(),
        }
    }

    pub(super) fn tables_of_fault(&self, site: FaultSite) -> Option<&SlotTables> {
        let mut of_node = self.faults.get(&site.node)?.iter();
        of_node.find_map(|(planted, tables)| (*planted == site).then_some(tables))
    }

    pub(super) fn first_of_fault(&self, site: FaultSite) -> Option<u32> {
        let slots = self.slots(self.tables_of_fault(site)?, 0, None);
        slots.0.first().copied()
    }

    pub fn steps(&self, guard: NodeId) -> Vec<Step> {
        self.guards
            .get(&guard)
            .map(|guard| guard.paths.steps())
            .unwrap_or_default()
    }

    fn slots(&self, element: &SlotTables, state: u32, context: Option<Context>) -> Slots {
        let first = self.functions[element.function].first;
        let slot =
            |table: &Table, context: u32| first + table.first + context * element.states + state;
        if let Some(context) = context
            && let Some(table) = element
                .tables
                .iter()
                .find(|table| table.variant == Some(context.variant))
        {
            return Slots::one(slot(table, context.number));
        }
        let Some(smallest) = element.tables.iter().min_by_key(|table| table.contexts) else {
            return Slots::default();
        };
        Slots(
            (0..smallest.contexts)
                .map(|context| slot(smallest, context))
                .collect(),
        )
    }
}

/// The offset whose context is that of `element`. An arm is taken where its body begins.
pub(crate) fn anchor_of(element: Node<'_>) -> usize {
    let body = match element.kind() {
        Kind::Arm => element.last_child(),
        Kind::Group => element.statements().next().or(element.last_child()),
        _ => None,
    };
    body.unwrap_or(element).span().start
}

struct SlotPlanner<'p> {
    facts: &'p Facts,
    observations: &'p Observations,
    regions: BTreeMap<VariantId, CopiedRegions<'p>>,
    function_ids: HashMap<NodeId, FunctionId>,
    map: SlotMap,
}

impl SlotPlanner<'_> {
    fn allot(&mut self, element: Node<'_>, states: u32) -> SlotTables {
        let mut tables: SmallVec<[Table; 1]> = SmallVec::new();
        for &variant in self.regions.keys() {
            if let Some(contexts) = self.contexts(variant, element) {
                tables.push(Table {
                    variant: Some(variant),
                    first: 0,
                    contexts,
                });
            }
        }
        if tables.is_empty() {
            tables.push(Table::UNCOPIED);
        }

        // Recursion can disturb a state that is no local. It then strays no further than this.
        let has_shared_state = states > 1
            && dialect_of(element.tree)
                .home_of_locals(element, self.facts)
                .is_none();
        let margin = if has_shared_state { 2 * states } else { 0 };
        self.lay_out(element, tables, states, margin)
    }

    /// Cases are counted on the original, so no variant's copies matter to them.
    fn allot_case(&mut self, node: Node<'_>, slots: u32) -> SlotTables {
        self.lay_out(node, smallvec![Table::UNCOPIED], slots, 0)
    }

    fn lay_out(
        &mut self,
        element: Node<'_>,
        mut tables: SmallVec<[Table; 1]>,
        states: u32,
        margin: u32,
    ) -> SlotTables {
        let function = self.function_of(element);
        let slots = &mut self.map.functions[function];
        for table in &mut tables {
            table.first = slots.count;
            slots.count += table.contexts * states + margin;
        }
        SlotTables {
            function,
            states,
            tables,
        }
    }

    /// How many contexts `element` has in a variant's layer, if that tells any apart there.
    fn contexts(&self, variant: VariantId, element: Node<'_>) -> Option<u32> {
        let flags = self.observations.layers[&variant].flags.get(&element.id);
        let Some(values) = flags else {
            return Some(self.regions[&variant].at(anchor_of(element))?.contexts);
        };
        let mut contexts = 1;
        for &value in values {
            contexts *= self
                .observations
                .paths_of(element.tree.node(value))?
                .states();
        }
        Some(contexts)
    }

    fn function_of(&mut self, element: Node<'_>) -> FunctionId {
        let node = owning_function(element).id;
        *self.function_ids.entry(node).or_insert_with(|| {
            self.map.functions.push(FunctionSlots {
                node,
                first: 0,
                count: 0,
            });
            FunctionId(self.map.functions.len() - 1)
        })
    }
}
