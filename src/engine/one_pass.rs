//! The `one-pass` engine. A variant behaves as the original does, so what it would cover follows from what the
//! original did: the steps of each guard, the values at a bound, a flag's own conditions, and which copy would run.

use std::collections::BTreeMap;

use super::counting::RewrittenTree;
use super::original::{Draft, Instrumented};
use crate::coverage::{Fate, Slots};
use crate::probe::{Choice, Fork, Layer, Paths, Sightings, Step, Watch, owner_of};
use crate::rewrite::{FoundSite, Origins, Recipe, Rewritten};
use crate::source::Sources;
use crate::syntax::{Kind, Node, Role, Tree};

/// The most states that the flags of one guard may be in together.
const MOST_FLAG_STATES: u32 = 4_096;

/// Which of a guard's conditions read a flag, the step at which its value ended, and that value's conditions.
type FlagEnd<'w> = (&'w [usize], Step, usize);

/// How a default rule's variant follows from the original.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Derivation {
    Flags,
    Copies(Choice),
}

impl Derivation {
    pub fn of(recipe: &Recipe) -> Option<Self> {
        let Recipe::Rule(rule) = recipe else {
            return None;
        };
        Some(Self::Copies(match rule.name.as_str() {
            "inline-flag" => return Some(Self::Flags),
            "extract-boundary" => Choice::Bound,
            "flatten-and" => Choice::Operand(Kind::And),
            "flatten-or" => Choice::Operand(Kind::Or),
            "duplicate-fragment" => Choice::Outcome,
            _ => return None,
        }))
    }
}

fn rewritten(file: &Rewritten) -> impl Iterator<Item = &FoundSite> {
    file.sites
        .iter()
        .filter(|site| site.fate == Fate::Rewritten)
}

/// The guard of the original that a site rewrites, or that reads its flag.
fn guard_of<'t>(tree: &'t Tree, site: &FoundSite) -> Option<Node<'t>> {
    let node = tree.node(site.node);
    if site.flag_value.is_some() {
        node.guard_of_condition()
    } else {
        node.without_semicolon().child(Role::Guard)
    }
}

fn layer(tree: &Tree, derivation: Derivation, file: &Rewritten) -> Layer {
    let mut layer = Layer::default();
    for (site, guard) in rewritten(file).filter_map(|site| Some((site, guard_of(tree, site)?))) {
        match (derivation, site.flag_value, site.copied) {
            (Derivation::Flags, Some(value), _) => {
                let index = guard
                    .conditions()
                    .iter()
                    .position(|condition| condition.node.id == site.node);
                layer
                    .flags
                    .entry(guard.id)
                    .or_default()
                    .entry(value)
                    .or_default()
                    .extend(index);
            }
            (Derivation::Copies(choice), _, Some((span, copies))) => {
                let owner = owner_of(guard);
                let first = match choice {
                    Choice::Outcome => tree.node(site.node).next_sibling(),
                    Choice::Operand(Kind::And) => owner.child(Role::Else),
                    _ => owner.child(Role::Then),
                };
                layer.forks.extend(first.map(|first| Fork {
                    first: first.id,
                    end: span.end,
                    copies,
                    guard: guard.id,
                    choice,
                }));
            }
            _ => {}
        }
    }
    layer.forks.sort_by_key(|fork| fork.first);
    layer
}

/// Whether every guard that the variant changes is small enough to be followed.
pub(crate) fn can_derive(derivation: Derivation, sources: &Sources, files: &[Rewritten]) -> bool {
    sources.files.iter().zip(files).all(|(source, file)| {
        let states = |node: usize| {
            Paths::of(source.tree.node(node), false).map_or(u32::MAX, |paths| paths.states())
        };
        let together = |flags: &BTreeMap<usize, Vec<usize>>| {
            flags
                .keys()
                .copied()
                .map(states)
                .fold(1, u32::saturating_mul)
        };
        rewritten(file).all(|site| {
            guard_of(&source.tree, site).is_some_and(|guard| states(guard.id) < u32::MAX)
        }) && layer(&source.tree, derivation, file)
            .flags
            .values()
            .all(|flags| together(flags) <= MOST_FLAG_STATES)
    })
}

/// What the probes of one file must record for these variants. Layer `n` serves draft `n`.
pub(crate) fn watch(tree: &Tree, drafts: &[Draft], file: usize) -> Watch {
    let mut watch = Watch::default();
    for draft in drafts {
        let file = &draft.files[file];
        watch
            .proofs
            .extend(rewritten(file).flat_map(|site| &site.proofs));
        watch.layers.push(
            draft
                .derivation
                .map(|derivation| layer(tree, derivation, file))
                .unwrap_or_default(),
        );
        let guards = rewritten(file)
            .filter_map(|site| guard_of(tree, site))
            .map(|guard| guard.id);
        match draft.derivation {
            Some(Derivation::Copies(Choice::Operand(_))) => watch.split.extend(guards),
            Some(Derivation::Copies(Choice::Bound)) => watch.bounds.extend(guards),
            _ => {}
        }
    }
    watch
}

/// One file of one variant, beside its probed original.
pub(crate) struct Deriver<'d> {
    pub tree: &'d Tree,
    pub original: &'d Instrumented,
    pub rewritten: &'d Rewritten,
    pub variant: &'d RewrittenTree,
    pub layer: usize,
    pub derivation: Derivation,
}

impl Deriver<'_> {
    /// The slots of the original that show each element of the variant to be covered.
    pub fn sightings(&self) -> Sightings {
        let (mut sightings, origins) = (Sightings::default(), &self.rewritten.steps[0]);
        let RewrittenTree {
            tree, inventory, ..
        } = self.variant;
        let slots = &self.original.probed.slots;
        for node in inventory
            .statements
            .iter()
            .chain(&inventory.arms)
            .map(|&id| tree.node(id))
        {
            let source = origins.source_of(node.span().start);
            let origin = match node.kind() {
                Kind::Arm | Kind::Group => self
                    .tree
                    .node_at(source)
                    .lineage()
                    .find(|arm| arm.is(node.kind())),
                _ => self.original.inventory.statement_at(self.tree, source),
            };
            sightings.points.extend(
                origin.map(|origin| (node.id, slots.point(origin.id, self.within(origins, node)))),
            );
        }
        for guard in inventory.guards.iter().map(|&id| tree.node(id)) {
            let owner = owner_of(guard);
            if origins.segment_at(owner.span().start).made.is_none() {
                self.copied_guard(guard, origins, &mut sightings);
            }
        }
        // Each copy of a site has become a chain of ifs, in the order of the text.
        let mut chains: BTreeMap<(usize, usize), Vec<Node<'_>>> = BTreeMap::new();
        for owner in tree.root().subtree().filter(|node| node.is(Kind::If)) {
            let segment = origins.segment_at(owner.span().start);
            if let Some(site) = segment
                .site
                .filter(|_| segment.made.is_some_and(|made| !made.scaffolding))
            {
                chains
                    .entry((site, segment.context))
                    .or_default()
                    .extend(owner.child(Role::Guard));
            }
        }
        for ((site, _), chain) in chains {
            let Some(guard) = guard_of(self.tree, &self.rewritten.sites[site]) else {
                continue;
            };
            let steps = slots.steps(guard.id, self.within(origins, owner_of(chain[0])));
            let seen = steps.into_iter().filter_map(|(step, slots)| {
                Some((self.values(&step, guard.conditions().len())?, slots))
            });
            self.replay(&chain, &seen.collect::<Vec<_>>(), &mut sightings);
        }
        sightings
    }

    /// The context of the layer that stands for the copy in which `node` lies.
    fn within(&self, origins: &Origins, node: Node<'_>) -> Option<(usize, u32)> {
        let copies: Vec<_> = origins
            .copies(origins.segment_at(node.span().start).context)
            .collect();
        Some((
            self.layer,
            copies
                .iter()
                .rev()
                .fold(0, |outer, copy| outer * copy.count + copy.index) as u32,
        ))
    }

    fn copied_guard(&self, guard: Node<'_>, origins: &Origins, sightings: &mut Sightings) {
        let (owner, slots) = (owner_of(guard), &self.original.probed.slots);
        let origin = self
            .tree
            .node_at(origins.source_of(owner.span().start))
            .lineage()
            .find(|node| node.is(owner.kind()));
        let Some(origin) = origin.map(|origin| origin.child(Role::Guard).unwrap_or(origin)) else {
            return;
        };
        let Some(flags) = self.original.watch.layers[self.layer].flags.get(&origin.id) else {
            let steps = slots.steps(origin.id, self.within(origins, owner));
            return steps
                .iter()
                .for_each(|(step, slots)| sightings.add_vector(guard.id, step, slots));
        };
        // The context is the state in which each flag's value ended.
        let mut ends: Vec<(u32, Vec<FlagEnd<'_>>)> = vec![(0, Vec::new())];
        for (readers, paths) in flags.iter().filter_map(|(&value, readers)| {
            Some((readers.as_slice(), Paths::of(self.tree.node(value), false)?))
        }) {
            let steps: Vec<Step> = paths
                .steps()
                .into_iter()
                .filter(|step| step.outcome.is_some())
                .collect();
            let longer = |(context, earlier): &(u32, Vec<_>), step: &Step| {
                (
                    context * paths.states() + step.state,
                    [&earlier[..], &[(readers, *step, paths.conditions())]].concat(),
                )
            };
            ends = ends
                .iter()
                .flat_map(|earlier| steps.iter().map(move |step| longer(earlier, step)))
                .collect();
        }
        let (mut seen, conditions) = (Vec::new(), origin.conditions().len());
        for (context, flags) in ends {
            for (step, slots) in slots.steps(origin.id, Some((self.layer, context))) {
                let values = (0..conditions).flat_map(|condition| {
                    match flags
                        .iter()
                        .find(|(readers, ..)| readers.contains(&condition))
                    {
                        Some((_, end, count)) => (0..*count)
                            .map(|inner| step.value(condition).and(end.value(inner)))
                            .collect(),
                        None => vec![step.value(condition)],
                    }
                });
                seen.extend(step.outcome.map(|_| (values.collect(), slots)));
            }
        }
        self.replay(&[guard], &seen, sightings);
    }

    /// The values that the conditions of a site's chain have at this step of its original guard.
    fn values(&self, step: &Step, conditions: usize) -> Option<Vec<Option<bool>>> {
        if self.derivation != Derivation::Copies(Choice::Bound) {
            return Some(
                (0..conditions)
                    .map(|condition| step.value(condition))
                    .collect(),
            );
        }
        let holds = |bound: usize| step.value(bound) == Some(true);
        let at = |bound: usize| step.at_bound >> bound & 1 == 1;
        let past = |bound: usize| holds(bound) && !at(bound);
        let values = if conditions == 1 {
            vec![at(0), past(0)]
        } else {
            vec![at(0) && holds(1), past(0) && at(1), past(0), past(1)]
        };
        step.outcome.map(|_| values.into_iter().map(Some).collect())
    }

    /// Evaluates a chain of guards, each reached from the one before, on each set of values that was `seen`.
    fn replay(
        &self,
        chain: &[Node<'_>],
        seen: &[(Vec<Option<bool>>, Slots)],
        sightings: &mut Sightings,
    ) {
        let goes_on = self.derivation == Derivation::Copies(Choice::Operand(Kind::And));
        let paths: Vec<Paths> = chain
            .iter()
            .map_while(|guard| Paths::of(*guard, false))
            .collect();
        chain[1..].iter().for_each(|later| {
            drop(
                sightings
                    .points
                    .insert(owner_of(*later).id, Slots::default()),
            )
        });
        for (values, slots) in seen {
            let mut rest = &values[..];
            for (index, (guard, paths)) in chain.iter().zip(&paths).enumerate() {
                if index > 0 {
                    sightings
                        .points
                        .entry(owner_of(*guard).id)
                        .or_default()
                        .0
                        .extend_from_slice(&slots.0);
                }
                let Some(end) = paths.evaluate(rest) else {
                    break;
                };
                sightings.add_vector(guard.id, &end, slots);
                rest = rest.get(paths.conditions()..).unwrap_or_default();
                if end.outcome != Some(goes_on) {
                    break;
                }
            }
        }
    }
}
