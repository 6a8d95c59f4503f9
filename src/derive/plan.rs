//! Works out, for one file of one variant, what the original must record and what follows from it.

use std::collections::{BTreeMap, HashSet};

use super::alternatives;
use super::derivation::{Derivation, Record, Underivable};
use super::expressions::Replays;
use super::flags::{self, FlagReads};
use super::written_site::{WrittenSite, context_number};
use crate::ids::{NodeId, SiteId, VariantId};
use crate::probe::{Layer, Observations, Versions, anchor_of, owner_of};
use crate::rewrite::{Observed, Rewritten};
use crate::syntax::{Kind, Node, Role};

/// Adds the expressions and comparisons that a variant's sites observe. They decide how states are
/// numbered, so all variants ask before any is planned.
pub(crate) fn ask_for(rewritten: &Rewritten, observations: &mut Observations) {
    for site in rewritten.rewritten_sites() {
        let Some(Observed::Expression(expression)) = &site.rewrite.observed else {
            continue;
        };
        observations.expressions.insert(expression.node);
        for comparison in &expression.comparisons {
            let resolution = observations
                .comparisons
                .entry(comparison.node)
                .or_insert(comparison.resolution);
            *resolution = comparison.resolution.max(*resolution);
        }
    }
}

/// Adds the variant's layer to `observations`. `versions` differ by one application of one rule.
pub(crate) fn plan(
    variant: VariantId,
    versions: Versions<'_>,
    observations: &mut Observations,
) -> Result<Derivation, Underivable> {
    let planned = plan_alone(versions, observations)?;
    observations.stepwise.extend(planned.stepwise);
    observations.layers.insert(variant, planned.layer);
    Ok(planned.derivation)
}

/// A derivation, and what the original must record for it beyond what [`ask_for`] adds.
pub(super) struct Planned {
    pub derivation: Derivation,
    pub layer: Layer,
    pub stepwise: Vec<NodeId>,
}

pub(super) fn plan_alone(
    versions: Versions<'_>,
    observations: &Observations,
) -> Result<Planned, Underivable> {
    let mut planner = DerivationPlanner {
        versions,
        observations,
        layer: Layer::default(),
        stepwise: Vec::new(),
        flag_reads: BTreeMap::new(),
        planned_sites: HashSet::new(),
        derived: HashSet::new(),
        derivation: Derivation::default(),
    };
    planner.plan_sites()?;
    planner.derive_users_points();
    planner.derive_users_guards()?;

    let DerivationPlanner {
        mut layer,
        stepwise,
        flag_reads,
        derivation,
        ..
    } = planner;
    for (guard, reads) in flag_reads {
        layer.flags.insert(guard, reads.into_keys().collect());
    }
    Ok(Planned {
        derivation,
        layer,
        stepwise,
    })
}

struct DerivationPlanner<'p> {
    versions: Versions<'p>,
    observations: &'p Observations,
    layer: Layer,
    stepwise: Vec<NodeId>,
    /// By the original's guard.
    flag_reads: BTreeMap<NodeId, FlagReads>,
    /// A site within copied code is written several times, but enters the layer once.
    planned_sites: HashSet<SiteId>,
    /// The statements and guards of the variant that a rule wrote, and that are done.
    derived: HashSet<NodeId>,
    derivation: Derivation,
}

impl DerivationPlanner<'_> {
    fn plan_sites(&mut self) -> Result<(), Underivable> {
        let versions = self.versions;
        for replacement in &versions.rewritten.steps[0].replacements {
            let site = &versions.rewritten.sites[replacement.site];
            let written = WrittenSite {
                versions,
                site,
                replacement,
            };
            // A side edit only saves a value for the site.
            if replacement.replaced.start == written.original().span().start {
                self.plan_site(written)?;
            }
        }
        Ok(())
    }

    fn plan_site(&mut self, site: WrittenSite<'_>) -> Result<(), Underivable> {
        let is_new = self.planned_sites.insert(site.replacement.site);
        match &site.site.rewrite.observed {
            None => return Err(site.refuse("no probe records what it observes here")),
            Some(Observed::Expression(observed)) => {
                let replays = Replays::of(site, observed, self.observations)?;
                replays.derive(&mut self.derivation)?;
                self.derived
                    .extend(site.own_elements().iter().map(|element| element.id));
                if is_new {
                    self.layer.copied.extend(replays.copied_code()?);
                }
                if replays.needs_each_step() {
                    self.stepwise.push(observed.node);
                }
            }
            Some(Observed::Alternatives { arm, alternatives }) if is_new => {
                self.layer
                    .copied
                    .push(alternatives::copied_code(site, *arm, alternatives)?);
            }
            Some(Observed::Flag { guard, value }) if is_new => {
                self.flag_reads
                    .entry(*guard)
                    .or_default()
                    .entry(*value)
                    .or_default()
                    .push(site.site.node);
            }
            Some(Observed::Alternatives { .. } | Observed::Flag { .. }) => {}
        }
        if !self.flag_reads.is_empty() && !self.layer.copied.is_empty() {
            return Err(site.refuse("one rule both reads flags and copies code"));
        }
        Ok(())
    }

    fn context_at(&self, offset: usize) -> u32 {
        let origins = &self.versions.rewritten.steps[0];
        context_number(origins, origins.segment_at(offset).copy)
    }

    /// Each copy of a statement or arm of the user's is covered where the original is, in its
    /// context.
    fn derive_users_points(&mut self) {
        let variant = self.versions.variant;
        for &id in variant
            .inventory
            .statements
            .iter()
            .chain(&variant.inventory.arms)
        {
            let point = variant.tree.node(id);
            if !self.derived.contains(&id)
                && let Some(original) = self.versions.original_point(point)
            {
                let context = self.context_at(anchor_of(point));
                self.derivation.add_point(
                    id,
                    Record::Point {
                        node: original.id,
                        context,
                    },
                );
            }
        }
    }

    fn derive_users_guards(&mut self) -> Result<(), Underivable> {
        let variant = self.versions.variant;
        for &id in &variant.inventory.guards {
            if !self.derived.contains(&id) {
                let guard = variant.tree.node(id);
                let offset = self.versions.origin_of(guard);
                self.derive_users_guard(guard)
                    .map_err(|reason| Underivable { offset, reason })?;
            }
        }
        Ok(())
    }

    fn derive_users_guard(&mut self, guard: Node<'_>) -> Result<(), &'static str> {
        let changed = "it changes a guard that it doesn't observe";
        let original = original_guard(self.versions, guard).ok_or(changed)?;
        if let Some(reads) = self.flag_reads.get(&original.id) {
            let guards = [original, guard];
            return flags::derive_guard(
                self.versions,
                guards,
                reads,
                self.observations,
                &mut self.derivation,
            );
        }
        let shape = |guard: Node<'_>| {
            guard
                .conditions()
                .iter()
                .map(|condition| condition.next)
                .collect::<Vec<_>>()
        };
        if shape(guard) != shape(original) {
            return Err(changed);
        }
        let context = self.context_at(guard.span().start);
        let paths = self
            .observations
            .paths_of(original)
            .ok_or("there are too many ways through a guard")?;
        for step in paths
            .steps()
            .into_iter()
            .filter(|step| step.outcome.is_some())
        {
            let record = Record::State {
                guard: original.id,
                state: step.state,
                context,
            };
            self.derivation.add_vector(guard.id, step, record);
        }
        Ok(())
    }
}

/// The user's guard that one of the variant is a copy of.
fn original_guard<'t>(versions: Versions<'t>, guard: Node<'_>) -> Option<Node<'t>> {
    let owner = owner_of(guard);
    let mut round_it = versions
        .original
        .tree
        .node_at(versions.origin_of(owner))
        .lineage();
    let original_owner = round_it.find(|node| node.is(owner.kind()))?;
    let original = if guard.is(Kind::Let) {
        original_owner
    } else {
        original_owner.child(Role::Guard)?
    };
    versions
        .original
        .inventory
        .has_guard(original)
        .then_some(original)
}
