//! The variants before they are measured, and what the original must record to derive them.

use super::code::{Code, RewrittenTree};
use super::progress::Progress;
use crate::coverage::Engine;
use crate::derive::{self, Derivation, Underivable};
use crate::error::Result;
use crate::ids::{SourceId, VariantId};
use crate::language::Language;
use crate::probe::{CountedTree, Inventory, Observations, Versions};
use crate::rewrite::{NamedRecipe, Recipe, Rewritten};
use crate::workers::in_parallel;

pub(crate) struct Draft {
    pub name: String,
    pub recipe: Recipe,
    pub engine: Engine,
    /// By source.
    pub files: Vec<Rewritten>,
}

impl Draft {
    /// `one-pass` serves a single rule that says what it observes.
    pub fn new(named: NamedRecipe, wanted: Engine, language: Language) -> Self {
        let can_be_derived =
            matches!(&named.recipe, Recipe::Rule(rule) if rule.declares_observations(language));
        Self {
            name: named.name,
            recipe: named.recipe,
            engine: if can_be_derived {
                wanted
            } else {
                Engine::Rerun
            },
            files: Vec::new(),
        }
    }

    pub fn needs_build(&self) -> bool {
        self.engine == Engine::Rerun && self.files.iter().any(|file| file.text.is_some())
    }
}

/// One file of a variant that `one-pass` serves.
pub(crate) struct DerivedFile {
    pub variant: VariantId,
    pub tree: RewrittenTree,
    pub derivation: Derivation,
}

/// What is to be recorded in one source, and what follows from that.
pub(crate) struct SourcePlan {
    pub observations: Observations,
    pub derived: Vec<DerivedFile>,
    refusals: Vec<(VariantId, Underivable)>,
}

/// Rewrites the sources for each draft, and plans each source. A draft that can't be derived at
/// some site is left to `rerun`. `inventories` are by source.
pub(crate) fn plan_sources(
    code: &Code,
    drafts: &mut [Draft],
    inventories: &[Inventory],
    progress: &dyn Progress,
) -> Result<Vec<SourcePlan>> {
    let rewritten = in_parallel(drafts, |draft| code.rewrite(&draft.recipe, &code.rulings));
    for (draft, files) in drafts.iter_mut().zip(rewritten) {
        draft.files = files?;
    }
    loop {
        let plans = code.each_source(|id| plan_source(code, id, drafts, &inventories[id]))?;
        if plans.iter().all(|plan| plan.refusals.is_empty()) {
            return Ok(plans);
        }
        for (source, plan) in code.sources.files.iter().zip(&plans) {
            for (variant, refusal) in &plan.refusals {
                let draft = &mut drafts[variant.0];
                if draft.engine == Engine::OnePass {
                    draft.engine = Engine::Rerun;
                    let line = source.tree.line_of(refusal.offset);
                    progress.note(&format!(
                        "{}:{line}: the variant {} is built and tested, since here {}",
                        source.path, draft.name, refusal.reason
                    ));
                }
            }
        }
    }
}

fn plan_source(
    code: &Code,
    id: SourceId,
    drafts: &[Draft],
    inventory: &Inventory,
) -> Result<SourcePlan> {
    let mut plan = SourcePlan {
        observations: Observations::default(),
        derived: Vec::new(),
        refusals: Vec::new(),
    };
    for draft in drafts {
        ask_for_proofs(&draft.files[id], &mut plan.observations);
        if draft.engine == Engine::OnePass {
            derive::ask_for(&draft.files[id], &mut plan.observations);
        }
    }
    let original = CountedTree {
        tree: &code.sources.files[id].tree,
        inventory,
    };
    for (index, draft) in drafts
        .iter()
        .enumerate()
        .filter(|(_, draft)| draft.engine == Engine::OnePass)
    {
        let rewritten = &draft.files[id];
        let Some(tree) = code.parse(id, rewritten)? else {
            continue;
        };
        let variant = VariantId(index);
        let versions = Versions {
            original,
            variant: tree.counted(),
            rewritten,
        };
        match derive::plan(variant, versions, &mut plan.observations) {
            Ok(derivation) => plan.derived.push(DerivedFile {
                variant,
                tree,
                derivation,
            }),
            Err(refusal) => plan.refusals.push((variant, refusal)),
        }
    }
    Ok(plan)
}

fn ask_for_proofs(rewritten: &Rewritten, observations: &mut Observations) {
    for &(operand, proof) in rewritten
        .rewritten_sites()
        .flat_map(|site| &site.rewrite.proofs)
    {
        let asked = observations.proofs.entry(operand).or_default();
        if !asked.contains(&proof) {
            asked.push(proof);
        }
    }
}
