//! The digest of a function: its text, and all that decides when each of its slots is set.
//!
//! Places are relative to the function, and addresses have no part in it. So it is the same wherever
//! the function stands, and in any checkout.

use serde::Serialize;

use super::instrument::ProbePlan;
use super::observations::{Chooser, CopiedCode, Observations};
use super::slots::SlotTables;
use crate::cases::{CaseSite, Subject, Typing};
use crate::digest::digest_of;
use crate::ids::{NodeId, VariantId};
use crate::syntax::{Node, Span, Tree};

/// One thing that the probes record or tell apart.
#[derive(Serialize)]
struct Meaning {
    what: &'static str,
    /// Offsets from the start of the function.
    places: Vec<[usize; 2]>,
    numbers: Vec<u32>,
}

/// They lie beside the functions of the plan.
pub(crate) fn digests_of_functions(tree: &Tree, plan: &ProbePlan) -> Vec<String> {
    let mut digests = Vec::new();
    for function in &plan.slots.functions {
        let mut describer = Describer {
            function: tree.node(function.node),
            meanings: Vec::new(),
        };
        describer.describe_slots(plan);
        describer.describe_layers(&plan.observations);
        digests.push(digest_of(&(describer.function.text(), describer.meanings)));
    }
    digests
}

struct Describer<'t> {
    function: Node<'t>,
    meanings: Vec<Meaning>,
}

impl Describer<'_> {
    fn add(&mut self, what: &'static str, spans: &[Span], numbers: Vec<u32>) {
        let start = self.function.span().start;
        let relative = |span: &Span| [span.start, span.end].map(|it| it.saturating_sub(start));
        self.meanings.push(Meaning {
            what,
            places: spans.iter().map(relative).collect(),
            numbers,
        });
    }

    fn spans(&self, nodes: impl IntoIterator<Item = NodeId>) -> Vec<Span> {
        let tree = self.function.tree;
        nodes.into_iter().map(|id| tree.node(id).span()).collect()
    }

    fn add_tables(&mut self, what: &'static str, nodes: &[NodeId], tables: &SlotTables) {
        let mut numbers = vec![tables.states];
        for table in &tables.tables {
            let layer = table.variant.map_or(0, number_of_layer);
            numbers.extend([layer, table.first, table.contexts]);
        }
        self.add(what, &self.spans(nodes.iter().copied()), numbers);
    }

    fn describe_slots(&mut self, plan: &ProbePlan) {
        let ids = self.function.id..self.function.past();
        for (&point, tables) in plan.slots.points.range(ids.clone()) {
            self.add_tables("point", &[point], tables);
        }
        for (&guard, slots) in plan.slots.guards.range(ids.clone()) {
            let is_stepwise = plan.observations.stepwise.contains(&guard);
            let what = if is_stepwise { "steps" } else { "vectors" };
            self.add_tables(what, &[guard], &slots.tables);
        }
        for (site, tables) in plan.slots.cases_in(self.function) {
            self.add_tables(name_of(site), &[site.node, site.owner()], tables);
        }
        for (site, tables) in plan.slots.faults.range(ids.clone()).flat_map(|it| it.1) {
            self.add_tables(site.kind.operator().name(), &[site.node], tables);
        }
        for (&comparison, &resolution) in plan.observations.comparisons.range(ids) {
            self.add("sides", &self.spans([comparison]), vec![resolution as u32]);
        }
    }

    fn describe_layers(&mut self, observations: &Observations) {
        let (span, ids) = (self.function.span(), self.function.id..self.function.past());
        for (&variant, layer) in &observations.layers {
            for (&guard, values) in layer.flags.range(ids.clone()) {
                let spans = self.spans([guard].into_iter().chain(values.iter().copied()));
                self.add("flags", &spans, vec![number_of_layer(variant)]);
            }
            for code in layer.copied.iter().filter(|code| span.covers(code.span)) {
                self.describe_copies(variant, code);
            }
        }
    }

    fn describe_copies(&mut self, variant: VariantId, code: &CopiedCode) {
        let mut numbers = vec![number_of_layer(variant), code.copies];
        let mut spans = match &code.chooser {
            Chooser::Guard {
                guard,
                copy_by_state,
                ..
            } => {
                numbers.extend(copy_by_state);
                self.spans([*guard])
            }
            Chooser::Arm { alternatives, .. } => self.spans(alternatives.iter().copied()),
        };
        spans.push(code.span);
        self.add("copies", &spans, numbers);
    }
}

fn number_of_layer(variant: VariantId) -> u32 {
    variant.0 as u32 + 1
}

fn name_of(site: CaseSite) -> &'static str {
    match site.subject {
        Subject::Operand {
            typing: Typing::Boolean,
            ..
        } => "boolean",
        Subject::Operand { .. } => "operand",
        Subject::Comparison => "bound",
        Subject::SoughtEnd { .. } => "sought end",
        Subject::NamedEnd { is_upper: true, .. } => "upper end",
        Subject::NamedEnd { .. } => "lower end",
        Subject::MatchedEnd { .. } => "matched end",
        Subject::Alternative { .. } => "alternative",
        Subject::Arm => "arm",
        Subject::Exit => "exit",
        Subject::Entry => "entry",
    }
}
