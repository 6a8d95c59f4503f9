//! What the probes of one source record for the variants, and what follows from that.
//!
//! They observe every site, also under `--diff`, so that such a run shares its build and its hits
//! with a full one. Its variants have fewer sites, and are derived from the same records.

use super::code::{Code, RewrittenTree, Unobserved};
use super::drafts::Draft;
use crate::derive::{self, Derivation, Underivable};
use crate::error::Result;
use crate::ids::{SourceId, VariantId};
use crate::probe::{CountedTree, Inventory, Observations, Versions};
use crate::rewrite::Rewritten;
use crate::source::owning_function;
use crate::syntax::{Span, Tree};

/// Each obstacle costs another planning of its file. With more than these, the file goes as a whole.
const MOST_OBSTACLES: usize = 8;

/// One file of a variant that `one-pass` serves.
pub(crate) struct DerivedFile {
    pub variant: VariantId,
    pub tree: RewrittenTree,
    pub derivation: Derivation,
}

/// A site that the original's probes observe.
pub(crate) struct ObservedSite {
    pub variant: VariantId,
    pub origin: Span,
}

#[derive(Default)]
pub(crate) struct SourcePlan {
    pub observations: Observations,
    pub sites: Vec<ObservedSite>,
    pub derived: Vec<DerivedFile>,
    /// What keeps a variant from being derived.
    pub obstacles: Vec<Unobserved>,
    /// Whether some function has other probes than in a full run.
    pub depends_on_diff: bool,
}

/// `drafts` have their files.
pub(super) fn plan_source(
    code: &Code,
    id: SourceId,
    drafts: &[Draft],
    inventory: &Inventory,
) -> Result<SourcePlan> {
    let mut planner = SourcePlanner {
        code,
        id,
        original: CountedTree {
            tree: &code.sources.files[id].tree,
            inventory,
        },
        variants: Vec::new(),
    };
    for (index, draft) in drafts.iter().enumerate() {
        let variant = VariantFile::new(code, id, VariantId(index), draft)?;
        planner.variants.push(variant);
    }
    loop {
        let (plan, refusals) = planner.attempt()?;
        if refusals.is_empty() {
            return Ok(plan);
        }
        for (variant, refusal) in refusals {
            planner.variants[variant].give_way(&refusal, code, id)?;
        }
    }
}

/// One source under one rule, with up to three choices of sites.
struct VariantFile<'d> {
    id: VariantId,
    draft: &'d Draft,
    /// With the sites that the report speaks of.
    judged: &'d Rewritten,
    /// With all sites, if that may be more.
    whole: Option<Rewritten>,
    /// With the sites that the probes observe, if that may be fewer than all.
    observed: Option<Rewritten>,
    /// Where only the judged sites are observed. One of them may overlap a site on an unchanged
    /// line, which a full run takes in its place.
    narrowed: Vec<Span>,
    unobserved: Vec<Unobserved>,
}

impl<'d> VariantFile<'d> {
    fn new(code: &Code, source: SourceId, id: VariantId, draft: &'d Draft) -> Result<Self> {
        let mut file = Self {
            id,
            draft,
            judged: &draft.files[source],
            whole: None,
            observed: None,
            narrowed: Vec::new(),
            unobserved: code.rejected_observations[source].clone(),
        };
        if code.changed.is_some() {
            file.whole = Some(code.rewrite_where(source, &draft.recipe, &|_| true)?);
        }
        file.unobserved.retain(|part| part.variant == id);
        if !file.unobserved.is_empty() {
            file.choose_observed_sites(code, source)?;
        }
        Ok(file)
    }

    fn whole(&self) -> &Rewritten {
        self.whole.as_ref().unwrap_or(self.judged)
    }

    fn observed(&self) -> &Rewritten {
        self.observed.as_ref().unwrap_or(self.whole())
    }

    fn observes_what_is_judged(&self) -> bool {
        self.whole.is_none() && self.observed.is_none()
    }

    fn is_narrowed(&self, span: Span) -> bool {
        self.narrowed.iter().any(|part| part.covers(span))
    }

    fn is_unobserved(&self, span: Span) -> bool {
        self.unobserved.iter().any(|part| part.span.covers(span))
    }

    fn has_judged_site_in(&self, span: Span) -> bool {
        let mut sites = self.judged.rewritten_sites();
        sites.any(|site| span.covers(site.origin))
    }

    fn obstacle(&self) -> Option<&Unobserved> {
        let mut parts = self.unobserved.iter();
        parts.find(|part| self.has_judged_site_in(part.span))
    }

    /// Observes less of the function in which the variant can't be derived.
    fn give_way(&mut self, refusal: &Underivable, code: &Code, source: SourceId) -> Result<()> {
        let tree = &code.sources.files[source].tree;
        let span = self.extent_of(refusal, tree);
        if code.changed.is_some() && self.has_judged_site_in(span) && !self.is_narrowed(span) {
            self.narrowed.push(span);
        } else {
            self.unobserved.push(Unobserved {
                variant: self.id,
                span,
                offset: refusal.offset,
                reason: refusal.reason.into(),
            });
        }
        self.choose_observed_sites(code, source)
    }

    fn extent_of(&self, refusal: &Underivable, tree: &Tree) -> Span {
        let function = owning_function(tree.node_at(refusal.offset)).span();
        let obstacles = self.narrowed.len() + self.unobserved.len();
        if self.is_unobserved(function) || obstacles >= MOST_OBSTACLES {
            Span::new(0, tree.text.len())
        } else {
            function
        }
    }

    fn choose_observed_sites(&mut self, code: &Code, source: SourceId) -> Result<()> {
        let wants = |site: Span| {
            !self.is_unobserved(site) && (!self.is_narrowed(site) || code.is_judged(source, site))
        };
        self.observed = Some(code.rewrite_where(source, &self.draft.recipe, &wants)?);
        Ok(())
    }
}

struct SourcePlanner<'p> {
    code: &'p Code,
    id: SourceId,
    original: CountedTree<'p>,
    variants: Vec<VariantFile<'p>>,
}

type Refusals = Vec<(VariantId, Underivable)>;

impl SourcePlanner<'_> {
    /// The plan holds only if nothing is refused.
    fn attempt(&self) -> Result<(SourcePlan, Refusals)> {
        let mut plan = SourcePlan::default();
        for variant in &self.variants {
            ask_for_proofs(variant.whole(), &mut plan.observations);
        }
        for variant in &self.variants {
            let asks_more = ask_for_proofs(variant.judged, &mut plan.observations);
            plan.depends_on_diff |= asks_more || !variant.narrowed.is_empty();
        }
        for variant in self.observed_variants() {
            derive::ask_for(variant.observed(), &mut plan.observations);
            for site in variant.observed().rewritten_sites() {
                plan.sites.push(ObservedSite {
                    variant: variant.id,
                    origin: site.origin,
                });
            }
        }

        let mut refusals = self.derive_observed(&mut plan)?;
        if refusals.is_empty() {
            refusals = self.derive_judged(&mut plan)?;
        }
        Ok((plan, refusals))
    }

    fn observed_variants(&self) -> impl Iterator<Item = &VariantFile<'_>> {
        self.variants.iter().filter(|it| it.draft.is_observed)
    }

    /// Completes the observations.
    fn derive_observed(&self, plan: &mut SourcePlan) -> Result<Refusals> {
        let mut refusals = Vec::new();
        for variant in self.observed_variants() {
            let Some(tree) = self.code.parse(self.id, variant.observed())? else {
                continue;
            };
            let versions = self.versions(variant.observed(), &tree);
            match derive::plan(variant.id, versions, &mut plan.observations) {
                Ok(derivation) if variant.observes_what_is_judged() => {
                    plan.derived.push(DerivedFile {
                        variant: variant.id,
                        tree,
                        derivation,
                    });
                }
                Ok(_) => {}
                Err(refusal) => refusals.push((variant.id, refusal)),
            }
        }
        Ok(refusals)
    }

    /// For the variants whose judged sites aren't just the observed ones.
    fn derive_judged(&self, plan: &mut SourcePlan) -> Result<Refusals> {
        let mut refusals = Vec::new();
        for variant in self.observed_variants() {
            if variant.observes_what_is_judged() {
                continue;
            }
            if let Some(obstacle) = variant.obstacle() {
                plan.obstacles.push(obstacle.clone());
                continue;
            }
            let Some(tree) = self.code.parse(self.id, variant.judged)? else {
                continue;
            };
            let versions = self.versions(variant.judged, &tree);
            match derive::plan_from_records(variant.id, versions, &plan.observations) {
                Ok(derivation) => plan.derived.push(DerivedFile {
                    variant: variant.id,
                    tree,
                    derivation,
                }),
                Err(refusal) => refusals.push((variant.id, refusal)),
            }
        }
        Ok(refusals)
    }

    fn versions<'v>(&'v self, rewritten: &'v Rewritten, tree: &'v RewrittenTree) -> Versions<'v> {
        Versions {
            original: self.original,
            variant: tree.counted(),
            rewritten,
        }
    }
}

/// Tells whether any of them is new.
fn ask_for_proofs(rewritten: &Rewritten, observations: &mut Observations) -> bool {
    let mut asks_more = false;
    for &(operand, proof) in rewritten
        .rewritten_sites()
        .flat_map(|site| &site.rewrite.proofs)
    {
        let asked = observations.proofs.entry(operand).or_default();
        if !asked.contains(&proof) {
            asked.push(proof);
            asks_more = true;
        }
    }
    asks_more
}
