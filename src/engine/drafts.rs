//! The variants before they are measured, and which engine serves each.

use super::code::Code;
use super::progress::Progress;
use super::source_plan::{SourcePlan, plan_source};
use crate::coverage::Engine;
use crate::error::Result;
use crate::language::Language;
use crate::probe::Inventory;
use crate::rewrite::{NamedRecipe, Recipe, Rewritten};
use crate::workers::in_parallel;

pub(crate) struct Draft {
    pub name: String,
    pub recipe: Recipe,
    pub engine: Engine,
    /// Whether the original records what the rule observes. It still does if `rerun` takes over, so
    /// that an obstacle in one function doesn't change the probes of the others.
    pub is_observed: bool,
    /// By source. Under `--diff`, only the sites on changed lines are rewritten.
    pub files: Vec<Rewritten>,
}

impl Draft {
    /// `one-pass` serves a single rule that says what it observes.
    pub fn new(named: NamedRecipe, wanted: Engine, language: Language) -> Self {
        let can_be_derived =
            matches!(&named.recipe, Recipe::Rule(rule) if rule.declares_observations(language));
        let engine = if can_be_derived {
            wanted
        } else {
            Engine::Rerun
        };
        Self {
            name: named.name,
            recipe: named.recipe,
            engine,
            is_observed: engine == Engine::OnePass,
            files: Vec::new(),
        }
    }

    pub fn needs_build(&self) -> bool {
        self.engine == Engine::Rerun && self.files.iter().any(|file| file.text.is_some())
    }
}

/// Rewrites the sources for each draft, and plans each source. A draft that can't be derived at
/// one of its sites is left to `rerun`. `inventories` are by source.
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
    let mut plans = code.each_source(|id| plan_source(code, id, drafts, &inventories[id]))?;
    for (source, plan) in code.sources.files.iter().zip(&plans) {
        for obstacle in &plan.obstacles {
            let draft = &mut drafts[obstacle.variant.0];
            if draft.engine == Engine::OnePass {
                draft.engine = Engine::Rerun;
                let line = source.tree.line_of(obstacle.offset);
                progress.note(&format!(
                    "{}:{line}: the variant {} is built and tested, since here {}",
                    source.path, draft.name, obstacle.reason
                ));
            }
        }
    }
    for plan in &mut plans {
        plan.derived
            .retain(|file| drafts[file.variant].engine == Engine::OnePass);
    }
    Ok(plans)
}
