//! What all probes of one file share: their variables, their contexts and their addresses.
//!
//! Names and numbers are relative to the function, so that an edit elsewhere leaves its text as it
//! is.

use std::collections::{BTreeMap, HashMap};

use super::dialect::{Action, Dialect, SplitArm, dialect_of};
use super::insertions::{Insertions, Order};
use super::observations::{Chooser, Observations};
use super::regions::{CopiedRegions, Region};
use super::slots::{SlotMap, SlotTables, anchor_of};
use crate::cases::{CaseSite, FaultSite, Subject};
use crate::ids::{NodeId, VariantId};
use crate::source::owning_function;
use crate::syntax::{Facts, Kind, Node, Role, Tree};

/// The length of the array that Java's `P.states` gives.
const THREAD_STATES: usize = 1024;

/// A longer table would swell the probed text.
const MOST_TABLE_ENTRIES: usize = 64;

/// What an integer variable of a probe holds.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Purpose {
    /// The state of a guard.
    State,
    /// How the sides of a comparison stand.
    Relation,
    /// Whether a switch has taken an arm.
    Taken,
    /// Which alternative of an arm matches.
    Alternative,
}

impl Purpose {
    const COUNT: usize = 4;

    fn letter(self) -> char {
        match self {
            Self::State => 's',
            Self::Relation => 'r',
            Self::Taken => 't',
            Self::Alternative => 'a',
        }
    }
}

/// Where a probe finds its slot in one table: at `address`, plus a term for the context, plus the
/// state.
pub(super) struct Row {
    address: u32,
    context: Option<String>,
    is_in_loop: bool,
}

/// A guard's state, where a probe reads it.
#[derive(Clone)]
pub(super) enum State {
    Fixed(u32),
    Computed(String),
}

impl State {
    pub fn text(&self) -> String {
        match self {
            Self::Fixed(state) => state.to_string(),
            Self::Computed(expression) => expression.clone(),
        }
    }

    pub fn plus(&self, offset: u32) -> Self {
        match self {
            Self::Fixed(state) => Self::Fixed(state + offset),
            Self::Computed(expression) => Self::Computed(format!("{expression} + {offset}")),
        }
    }
}

pub(super) fn hits(rows: &[Row], state: &State) -> Vec<Action> {
    let mut hits = Vec::new();
    for row in rows {
        let mut slot = state.plus(row.address).text();
        if let Some(context) = &row.context {
            slot = format!("{slot} + {context}");
        }
        hits.push(Action::Hit {
            slot,
            is_in_loop: row.is_in_loop,
        });
    }
    hits
}

pub(super) struct Prober<'p> {
    pub tree: &'p Tree,
    pub facts: &'p Facts,
    pub observations: &'p Observations,
    pub slots: &'p SlotMap,
    pub regions: &'p BTreeMap<VariantId, CopiedRegions<'p>>,
    pub dialect: &'static dyn Dialect,
    pub insertions: Insertions,
    /// By function.
    addresses: HashMap<NodeId, u32>,
    variables: HashMap<(Purpose, NodeId), String>,
}

impl<'p> Prober<'p> {
    /// `addresses` lie beside the functions of `slots`.
    pub fn new(
        tree: &'p Tree,
        facts: &'p Facts,
        observations: &'p Observations,
        regions: &'p BTreeMap<VariantId, CopiedRegions<'p>>,
        slots: &'p SlotMap,
        addresses: &[u32],
    ) -> Self {
        let functions = slots.functions.iter().map(|function| function.node);
        Self {
            tree,
            facts,
            observations,
            slots,
            regions,
            dialect: dialect_of(tree),
            insertions: Insertions::default(),
            addresses: functions.zip(addresses.iter().copied()).collect(),
            variables: HashMap::new(),
        }
    }

    /// An integer that belongs to `node`, declared on first use.
    pub fn variable(&mut self, purpose: Purpose, node: Node<'p>) -> String {
        if let Some(name) = self.variables.get(&(purpose, node.id)) {
            return name.clone();
        }
        let number = number_in_function(node);
        let name = match self.dialect.home_of_locals(node, self.facts) {
            Some(body) => {
                let name = format!("__fcp_{}{number}", purpose.letter());
                self.insertions.put_first(
                    body,
                    Order::Variables,
                    &self.dialect.declare_variable(&name),
                );
                name
            }
            None => {
                let address = self
                    .addresses
                    .get(&owning_function(node).id)
                    .copied()
                    .unwrap_or(0);
                let index = address as usize + number * Purpose::COUNT + purpose as usize;
                format!(
                    "{}states()[{}]",
                    self.dialect.runtime(),
                    index % THREAD_STATES
                )
            }
        };
        self.variables.insert((purpose, node.id), name.clone());
        name
    }

    /// Where the slots begin of the function that `node` belongs to.
    pub fn address_of_function(&self, node: Node<'_>) -> u32 {
        self.addresses[&owning_function(node).id]
    }

    pub fn has_variable(&self, purpose: Purpose, node: Node<'_>) -> bool {
        self.variables.contains_key(&(purpose, node.id))
    }

    /// One for each of the element's tables.
    pub fn rows(&mut self, element: Node<'p>, tables: &SlotTables) -> Vec<Row> {
        let address = self.addresses[&self.slots.functions[tables.function].node];
        let is_in_loop = is_in_loop(element);
        let mut rows = Vec::new();
        for table in &tables.tables {
            let mut context = table
                .variant
                .map(|variant| self.context_of(variant, element));
            if tables.states > 1 {
                context = context.map(|context| format!("{context} * {}", tables.states));
            }
            rows.push(Row {
                address: address + table.first,
                context,
                is_in_loop,
            });
        }
        rows
    }

    /// Where the first slot of a case's own probe lies.
    pub fn address_of(&self, site: CaseSite) -> u32 {
        self.first_address(&self.slots.cases[&site])
    }

    pub fn address_of_fault(&self, site: FaultSite) -> Option<u32> {
        Some(self.first_address(self.slots.tables_of_fault(site)?))
    }

    pub fn first_address(&self, tables: &SlotTables) -> u32 {
        self.addresses[&self.slots.functions[tables.function].node] + tables.tables[0].first
    }

    /// The same, for a site that may have no such probe.
    pub fn address_if_probed(&self, node: Node<'_>, subject: Subject) -> Option<u32> {
        let site = CaseSite {
            node: node.id,
            subject,
        };
        let is_probed = self.slots.cases.contains_key(&site);
        is_probed.then(|| self.address_of(site))
    }

    /// Whether a rule observes how the sides of this comparison stand.
    pub fn is_compared_by_runtime(&self, comparison: Node<'_>) -> bool {
        self.observations.comparisons.contains_key(&comparison.id)
    }

    fn context_of(&mut self, variant: VariantId, element: Node<'p>) -> String {
        let Some(values) = self.observations.layers[&variant].flags.get(&element.id) else {
            let offset = anchor_of(element);
            return self.context_in(variant, self.regions[&variant].at(offset), offset);
        };
        let mut context = "0".to_owned();
        for &value in values {
            let value = self.tree.node(value);
            let states = self
                .observations
                .paths_of(value)
                .map_or(1, |paths| paths.states());
            context = format!(
                "({context} * {states} + {})",
                self.variable(Purpose::State, value)
            );
        }
        context
    }

    /// The number of the copy that the code at `offset` would be in.
    fn context_in(
        &mut self,
        variant: VariantId,
        region: Option<&Region<'_>>,
        offset: usize,
    ) -> String {
        let Some(region) = region else {
            return "0".into();
        };
        // An arm's guard comes before the body, where the context is declared.
        if let Chooser::Arm { arm, .. } = &region.code.chooser
            && let Some(guard) = self.tree.node(*arm).child(Role::Guard)
            && guard.span().holds(offset)
        {
            let call = self.context_call(variant, region);
            return self.dialect.context_value(&call);
        }
        self.dialect
            .context_value(&self.context_name(variant, region))
    }

    pub fn context_name(&self, variant: VariantId, region: &Region<'_>) -> String {
        let node = match region.code.chooser {
            Chooser::Guard { first, .. } => first,
            Chooser::Arm { arm, .. } => arm,
        };
        format!(
            "__fcp_c{}_{}",
            variant.0,
            number_in_function(self.tree.node(node))
        )
    }

    /// What [`Self::context_call`] gives, from a table. That is worth its text only in a loop.
    pub fn context_lookup(&mut self, variant: VariantId, region: &Region<'_>) -> Option<String> {
        let Chooser::Guard {
            guard,
            first,
            copy_by_state,
        } = &region.code.chooser
        else {
            return None;
        };
        let copies = region.code.copies;
        let mut table = Vec::new();
        for outer in 0..region.contexts / copies {
            table.extend(copy_by_state.iter().map(|copy| outer * copies + copy));
        }
        if !is_in_loop(self.tree.node(*first)) || table.len() > MOST_TABLE_ENTRIES {
            return None;
        }

        let mut index = self.variable(Purpose::State, self.tree.node(*guard));
        if let Some(round_it) = self.regions[&variant].round(region) {
            let outer = self.context_in(variant, Some(round_it), region.code.span.start);
            index = format!("{outer} * {} + {index}", copy_by_state.len());
        }
        self.dialect.context_from_table(&table, &index)
    }

    /// The call of the runtime that tells which copy of the region would run.
    pub fn context_call(&mut self, variant: VariantId, region: &Region<'_>) -> String {
        let code = region.code;
        let outer = self.context_in(
            variant,
            self.regions[&variant].round(region),
            code.span.start,
        );
        let (copies, index) = match &code.chooser {
            Chooser::Guard {
                guard,
                copy_by_state,
                ..
            } => (
                copy_by_state.clone(),
                self.variable(Purpose::State, self.tree.node(*guard)),
            ),
            Chooser::Arm { arm, alternatives } => {
                let split = self.split_arm(*arm, alternatives);
                (
                    (0..code.copies).collect(),
                    self.dialect.alternative_index(&split),
                )
            }
        };
        let letters: String = copies
            .iter()
            .map(|&copy| char::from(b'A' + copy as u8))
            .collect();
        format!(
            "{}context({outer}, {}, {letters:?}, {index})",
            self.dialect.runtime(),
            code.copies
        )
    }

    pub fn split_arm(&mut self, arm: NodeId, alternatives: &[NodeId]) -> SplitArm<'p> {
        let arm = self.tree.node(arm);
        SplitArm {
            arm,
            alternatives: alternatives.iter().map(|&id| self.tree.node(id)).collect(),
            variable: self.variable(Purpose::Alternative, arm),
        }
    }
}

pub(super) fn number_in_function(node: Node<'_>) -> usize {
    node.number_within(owning_function(node))
}

pub(super) fn is_in_loop(node: Node<'_>) -> bool {
    let mut round_it = node
        .lineage()
        .skip(1)
        .take_while(|outer| !outer.is(Kind::Function));
    round_it.any(Node::is_loop)
}
