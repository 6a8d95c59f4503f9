//! Puts probes into one file. They add no line, and nothing to any type.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::dialect::{Action, Dialect};
use super::inventory::Inventory;
use super::java::{self, Lambda};
use super::slots::{Lane, Lanes, SlotMap};
use super::watch::Watch;
use crate::rewrite::{Edit, Origins, apply};
use crate::syntax::{Facts, Kind, Node, Role, Span, Tree, completes};

/// The length of the array that Java's `P.states` gives.
const THREAD_STATES: usize = 1024;

pub(crate) struct Probed {
    pub text: String,
    pub origins: Origins,
    pub slots: SlotMap,
    /// Its first slot, and the one after its last.
    pub start: u32,
    pub end: u32,
}

/// The order of what is put at one place.
#[derive(Clone, Copy)]
pub(super) enum Rank {
    Variables,
    Outcome,
    Context,
    Hits,
}

type Prelude = [String; 4];

/// A fork, and the number of contexts inside it.
struct Region {
    span: Span,
    outer: Option<usize>,
    contexts: u32,
    name: String,
}

pub(super) struct Prober<'p> {
    pub tree: &'p Tree,
    facts: &'p Facts,
    pub watch: &'p Watch,
    pub dialect: Dialect,
    /// By layer, in source order.
    regions: Vec<Vec<Region>>,
    pub slots: SlotMap,
    next_slot: u32,
    /// Statements to put before a node, and at the start of a block.
    before: BTreeMap<usize, Prelude>,
    inside: BTreeMap<usize, Prelude>,
    variables: HashMap<(char, usize), String>,
    /// Each with the node that it goes round.
    edits: Vec<(usize, Edit)>,
}

/// The probes use slots from `base` on.
pub(crate) fn instrument(
    tree: &Tree,
    facts: &Facts,
    inventory: &Inventory,
    watch: &Watch,
    base: u32,
) -> Probed {
    let dialect = Dialect::of(tree);
    let mut prober = Prober {
        tree,
        facts,
        watch,
        dialect,
        regions: Vec::new(),
        slots: SlotMap::default(),
        next_slot: base,
        before: BTreeMap::new(),
        inside: BTreeMap::new(),
        variables: HashMap::new(),
        edits: Vec::new(),
    };
    prober.lay_out_regions();
    let forking: HashSet<usize> = watch
        .layers
        .iter()
        .flat_map(|layer| &layer.forks)
        .map(|fork| fork.guard)
        .collect();
    inventory
        .guards
        .iter()
        .for_each(|&guard| prober.guard(tree.node(guard), forking.contains(&guard)));
    prober.flag_values();
    prober.declare_contexts();
    inventory
        .arms
        .iter()
        .for_each(|&arm| prober.arm(tree.node(arm)));
    inventory
        .statements
        .iter()
        .for_each(|&statement| prober.statement(tree.node(statement)));
    prober.proofs();
    if !inventory.statements.is_empty() {
        prober.initialisers();
    }
    prober.finish(base)
}

impl<'p> Prober<'p> {
    fn lay_out_regions(&mut self) {
        for (index, layer) in self.watch.layers.iter().enumerate() {
            let mut regions: Vec<Region> = Vec::new();
            for fork in &layer.forks {
                let span = Span::new(self.tree.node(fork.first).span().start, fork.end);
                let outer = innermost(&regions, span.start);
                let contexts =
                    fork.copies as u32 * outer.map_or(1, |outer| regions[outer].contexts);
                regions.push(Region {
                    span,
                    outer,
                    contexts,
                    name: format!("__fcp_c{index}_{}", fork.first),
                });
            }
            self.regions.push(regions);
        }
    }

    fn declare_contexts(&mut self) {
        for (index, layer) in self.watch.layers.iter().enumerate() {
            for (at, fork) in layer.forks.iter().enumerate() {
                let Some((paths, _)) = self.slots.guards.get(&fork.guard) else {
                    continue;
                };
                let (guard, first) = (self.tree.node(fork.guard), self.tree.node(fork.first));
                let copies = std::iter::once(0).chain(fork.copy_after(guard, &paths.steps()));
                let letters: String = copies.map(|copy| char::from(b'A' + copy as u8)).collect();
                let state = self.variable('s', guard);
                let (regions, dialect) = (&self.regions[index], self.dialect);
                let outer = regions[at].outer.map_or("0".into(), |outer| {
                    dialect.context_value(&regions[outer].name)
                });
                let arguments = format!(
                    "{outer}, {}, \"{}\", {state}",
                    fork.copies,
                    letters.replace('\\', "\\\\")
                );
                let declaration = dialect.context(&regions[at].name, &arguments);
                if first.is_listed() {
                    self.put_before(first, Rank::Context, &declaration)
                } else {
                    self.lead(first, Rank::Context, &declaration)
                }
            }
        }
    }

    /// Gives `node` its slots. With each lane comes the expression for its context, if it has several.
    pub fn allot(
        &mut self,
        node: Node<'_>,
        states: u32,
        more: Option<(usize, u32, String)>,
    ) -> (Lanes, Vec<Option<String>>) {
        let region = |(layer, regions): (usize, &Vec<Region>)| {
            let region = &regions[innermost(regions, node.span().start)?];
            Some((
                Some(layer),
                region.contexts,
                Some(self.dialect.context_value(&region.name)),
            ))
        };
        let mut wanted: Vec<_> = self.regions.iter().enumerate().filter_map(region).collect();
        wanted
            .extend(more.map(|(layer, contexts, context)| (Some(layer), contexts, Some(context))));
        if wanted.is_empty() {
            wanted.push((None, 1, None));
        }
        // Recursion can disturb a state that is no local. It then strays no further than this.
        let room = if states > 1 && self.home_of_locals(node).is_none() {
            2 * states
        } else {
            0
        };
        let mut lanes = Lanes {
            lanes: Default::default(),
            states,
        };
        for (layer, contexts, _) in &wanted {
            lanes.lanes.push(Lane {
                layer: *layer,
                base: self.next_slot,
                contexts: *contexts,
            });
            self.next_slot += contexts * states + room;
        }
        (
            lanes,
            wanted.into_iter().map(|(_, _, context)| context).collect(),
        )
    }

    fn hits(&mut self, node: Node<'_>) -> Vec<Action> {
        let (lanes, contexts) = self.allot(node, 1, None);
        let hit = |(lane, context): (&Lane, Option<String>)| {
            let slot = context.map_or(lane.base.to_string(), |context| {
                format!("{} + {context}", lane.base)
            });
            Action::Hit {
                slot,
                is_in_loop: is_in_loop(node),
            }
        };
        let hits = lanes.lanes.iter().zip(contexts).map(hit).collect();
        self.slots.points.insert(node.id, lanes);
        hits
    }

    /// The body at whose start a local for `node` can be declared.
    fn home_of_locals(&self, node: Node<'p>) -> Option<Node<'p>> {
        let frame = node.frame();
        let body = frame.child(Role::Body)?;
        let mut between = node.lineage().take_while(|outer| *outer != frame);
        let is_barred =
            between.any(|outer| matches!(outer.kind(), Kind::ConstructorCall | Kind::CaseLabel));
        let has_block = !java::is_bare_lambda_body(body)
            || matches!(
                Lambda::of(body, self.facts),
                Some(Lambda::Returns | Lambda::Void)
            );
        (has_block && !is_barred).then_some(body)
    }

    /// An integer variable that belongs to `node`, declared on first use.
    pub fn variable(&mut self, letter: char, node: Node<'p>) -> String {
        if let Some(name) = self.variables.get(&(letter, node.id)) {
            return name.clone();
        }
        let mut name = format!("__fcp_{letter}{}", node.id);
        match self.home_of_locals(node) {
            Some(body) => self.lead(body, Rank::Variables, &self.dialect.variable(&name)),
            None => {
                name = format!(
                    "{}states()[{}]",
                    self.dialect.runtime,
                    (node.id * 2 + usize::from(letter == 's')) % THREAD_STATES
                )
            }
        }
        self.variables.insert((letter, node.id), name.clone());
        name
    }

    fn put_before(&mut self, statement: Node<'_>, rank: Rank, text: &str) {
        let labels = statement
            .lineage()
            .take_while(|node| node.is_in(Kind::Labelled))
            .last()
            .and_then(Node::parent);
        self.before
            .entry(labels.unwrap_or(statement).id)
            .or_default()[rank as usize] += text;
    }

    /// Makes `text` the first thing that a branch or a body does.
    pub fn lead(&mut self, body: Node<'_>, rank: Rank, text: &str) {
        match body.kind() {
            Kind::Block => self.inside.entry(body.id).or_default()[rank as usize] += text,
            _ => self.put_before(body, rank, text),
        }
    }

    pub fn edit(&mut self, node: Node<'_>, edit: Edit) {
        self.edits.push((node.id, edit));
    }

    fn statement(&mut self, statement: Node<'p>) {
        let hits = self.hits(statement);
        let lambda = java::is_bare_lambda_body(statement)
            .then(|| Lambda::of(statement, self.facts))
            .flatten();
        let carrier = match lambda {
            Some(Lambda::Rides(operand)) => Some(operand),
            _ => statement
                .is(Kind::ConstructorCall)
                .then(|| java::carrier(statement))
                .flatten(),
        };
        let text = self.dialect.statements(&hits);
        match carrier {
            Some(operand) => self.edit(
                statement,
                java::ride(
                    operand,
                    &self.dialect.expression(&hits, true),
                    self.dialect.runtime,
                ),
            ),
            None if statement.is(Kind::ConstructorCall) => {
                self.edit(statement, Edit::around(statement.span(), "", text))
            }
            None => self.put_before(statement, Rank::Hits, &under_cfgs(statement, text)),
        }
    }

    fn arm(&mut self, arm: Node<'p>) {
        let hits = self.hits(arm);
        let mut text = self.dialect.statements(&hits);
        let Some(switch) = arm.parent() else { return };
        if arm.is(Kind::Arm) {
            return arm
                .children()
                .last()
                .into_iter()
                .for_each(|body| self.lead(body, Rank::Outcome, &text));
        }
        let is_known = self.variables.contains_key(&('s', switch.id));
        let mut earlier = switch
            .children()
            .filter(|group| group.is(Kind::Group) && group.next_sibling().is_some());
        let is_first = switch.child_of_kind(Kind::Group) == Some(arm);
        if is_known || is_first && earlier.any(|group| completes(group, self.facts)) {
            // Falling into an arm isn't taking it.
            let taken = self.variable('s', switch);
            if let Some(selector) = switch
                .child(Role::Value)
                .filter(|_| is_first && !java::is_switch_statement(switch))
            {
                let runtime = self.dialect.runtime;
                self.edit(
                    switch,
                    Edit::around(
                        selector.span(),
                        format!("{runtime}first("),
                        format!(", {runtime}y({taken} = 0))"),
                    ),
                );
            } else if is_first {
                let statement = switch
                    .parent()
                    .filter(|outer| outer.is(Kind::Statement))
                    .unwrap_or(switch);
                self.put_before(statement, Rank::Hits, &format!("{taken} = 0; "));
            }
            text = format!("if ({taken} == 0) {{ {taken} = 1; {text}}} ");
        }
        match arm.statements().next() {
            Some(first) => self.put_before(first, Rank::Outcome, &text),
            None => self.edit(arm, Edit::around(arm.span(), "", text)),
        }
    }

    fn proofs(&mut self) {
        let mut seen = HashSet::new();
        for &(span, proof) in self
            .watch
            .proofs
            .iter()
            .filter(|proof| seen.insert(**proof))
        {
            let function = proof.function();
            self.edits.push((
                usize::MAX,
                Edit::around(span, format!("{}{function}(", self.dialect.runtime), ")"),
            ));
        }
    }

    fn initialisers(&mut self) {
        let runtime = self.dialect.runtime;
        for member in self
            .tree
            .root()
            .subtree()
            .filter(|node| node.is_in(Kind::Members) && java::initialises_class(*node))
        {
            self.edit(
                member,
                Edit::around(
                    member.span(),
                    format!("static {{ {runtime}enter(); }} "),
                    format!(" static {{ {runtime}leave(); }}"),
                ),
            );
        }
    }

    /// What goes round a statement to put `prelude` before it.
    fn around_statement(&self, statement: Node<'_>, prelude: &str) -> Edit {
        let yields = !statement.is_rust()
            && statement.is(Kind::Statement)
            && statement.is_in(Kind::Arm)
            && statement
                .lineage()
                .nth(2)
                .is_some_and(|switch| !java::is_switch_statement(switch));
        let (open, close) = match java::is_bare_lambda_body(statement)
            .then(|| Lambda::of(statement, self.facts))
        {
            Some(Some(Lambda::Returns)) => ("return ", "; }"),
            Some(_) => ("", "; }"),
            None if statement.is_listed() => return Edit::around(statement.span(), prelude, ""),
            None => (if yields { "yield " } else { "" }, " }"),
        };
        Edit::around(statement.span(), format!("{{ {prelude}{open}"), close)
    }

    fn finish(mut self, start: u32) -> Probed {
        let mut edits: Vec<(usize, Edit)> = Vec::new();
        for (&id, prelude) in &self.before {
            // A block that counts as a statement has its probe before it, and so needs its variables there.
            let inner = self
                .inside
                .get_mut(&id)
                .filter(|_| !self.tree.node(id).is_listed())
                .map(std::mem::take)
                .unwrap_or_default();
            let merged: String = inner
                .iter()
                .zip(prelude)
                .flat_map(|(inner, outer)| [inner.as_str(), outer])
                .collect();
            edits.push((id, self.around_statement(self.tree.node(id), &merged)));
        }
        for (&id, prelude) in &self.inside {
            let block = self.tree.node(id);
            let must_be_first = block.children().take_while(|first| {
                matches!(first.kind(), Kind::Attribute | Kind::ConstructorCall)
            });
            let brace = Span::new(block.span().start, block.span().start + 1);
            edits.push((
                id,
                Edit::around(
                    must_be_first.last().map_or(brace, Node::span),
                    "",
                    format!(" {}", prelude.concat()),
                ),
            ));
        }
        edits.append(&mut self.edits);
        edits.sort_by_key(|(node, _)| *node);
        let (text, origins) = apply(
            &self.tree.text,
            edits.into_iter().map(|(_, edit)| edit).collect(),
        );
        Probed {
            text,
            origins,
            slots: self.slots,
            start,
            end: self.next_slot,
        }
    }
}

pub(super) fn is_in_loop(node: Node<'_>) -> bool {
    node.lineage()
        .skip(1)
        .take_while(|outer| !outer.is(Kind::Function))
        .any(Node::is_loop)
}

fn innermost(regions: &[Region], offset: usize) -> Option<usize> {
    let last = regions
        .partition_point(|region| region.span.start <= offset)
        .checked_sub(1);
    std::iter::successors(last, |&at| regions[at].outer).find(|&at| regions[at].span.holds(offset))
}

/// Makes `probe` compile only where `statement` does.
pub(super) fn under_cfgs(statement: Node<'_>, probe: String) -> String {
    let cfgs: String = statement
        .attributes()
        .filter(|attribute| attribute.tokens().nth(2) == Some("cfg"))
        .map(Node::one_line)
        .collect();
    if cfgs.is_empty() {
        probe
    } else {
        format!("{cfgs} {{ {probe}}} ")
    }
}
