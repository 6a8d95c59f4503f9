//! The sources, and all that decides where their sites are.

use super::lessons::Lesson;
use super::planting::Planting;
use crate::cases::{FaultSite, find_fault_sites};
use crate::coverage::ChangedLines;
use crate::error::Result;
use crate::ids::{SourceId, VariantId};
use crate::probe::{CountedTree, Inventory};
use crate::rewrite::{FileToRewrite, Recipe, Rewritten, Rulings, parse_rewritten, rewrite};
use crate::source::Sources;
use crate::syntax::{Regions, Span, Tree};
use crate::workers::try_in_parallel;

pub(crate) struct Code {
    pub sources: Sources,
    /// By source.
    pub rulings: Vec<Rulings>,
    /// By source, where the compiler rejected the probes of cases.
    pub rejected_cases: Vec<Vec<Span>>,
    /// By source, where the compiler rejected the probes of `one-pass`.
    pub rejected_observations: Vec<Vec<Unobserved>>,
    /// `None` unless faults are planted in the original.
    pub planting: Option<Planting>,
    /// All that led to the four above, in order.
    pub lessons: Vec<Lesson>,
    /// Under `--diff`.
    pub changed: Option<ChangedLines>,
    has_compiler: bool,
}

/// Code in which the original records nothing for one variant.
#[derive(Clone)]
pub(crate) struct Unobserved {
    pub variant: VariantId,
    pub span: Span,
    /// Where the obstacle is.
    pub offset: usize,
    pub reason: String,
}

/// A rewritten file, parsed again.
pub(crate) struct RewrittenTree {
    tree: Tree,
    inventory: Inventory,
}

impl RewrittenTree {
    pub fn counted(&self) -> CountedTree<'_> {
        CountedTree {
            tree: &self.tree,
            inventory: &self.inventory,
        }
    }
}

impl Code {
    pub fn new(sources: Sources, changed: Option<ChangedLines>, has_compiler: bool) -> Self {
        Self {
            rulings: vec![Rulings::default(); sources.files.len()],
            rejected_cases: vec![Vec::new(); sources.files.len()],
            rejected_observations: vec![Vec::new(); sources.files.len()],
            planting: None,
            lessons: Vec::new(),
            sources,
            changed,
            has_compiler,
        }
    }

    /// Does `work` for all sources side by side. The answers are by source.
    pub fn each_source<Answer: Send>(
        &self,
        work: impl Fn(SourceId) -> Result<Answer> + Sync,
    ) -> Result<Vec<Answer>> {
        let ids: Vec<SourceId> = self.sources.ids().collect();
        try_in_parallel(&ids, |&id| work(id))
    }

    /// Each source as `recipe` rewrites it. `rulings` are by source.
    pub fn rewrite(&self, recipe: &Recipe, rulings: &[Rulings]) -> Result<Vec<Rewritten>> {
        self.each_source(|id| {
            let changed = self.changed.as_ref();
            if changed.is_some_and(|it| !it.touches_file(&self.sources.files[id].path)) {
                return Ok(Rewritten::default());
            }
            let is_judged = |span| self.is_judged(id, span);
            rewrite(&self.subject(id, &rulings[id], &is_judged), recipe)
        })
    }

    /// Under `--diff`, only what touches a changed line is.
    pub fn is_judged(&self, id: SourceId, span: Span) -> bool {
        let Some(changed) = &self.changed else {
            return true;
        };
        let source = &self.sources.files[id];
        let first = source.tree.line_of(span.start);
        let last = source.tree.line_of(span.end - 1);
        changed.touches(&source.path, first, last)
    }

    /// One source, with the sites that the caller `wants`, whatever changed.
    pub fn rewrite_where(
        &self,
        id: SourceId,
        recipe: &Recipe,
        wants: &(dyn Fn(Span) -> bool + Sync),
    ) -> Result<Rewritten> {
        rewrite(&self.subject(id, &self.rulings[id], wants), recipe)
    }

    /// One source, with all of its sites, whatever changed and whatever was reverted.
    pub fn rewrite_everywhere(&self, id: SourceId, recipe: &Recipe) -> Result<Rewritten> {
        rewrite(&self.subject(id, &Rulings::default(), &|_| true), recipe)
    }

    fn subject<'s>(
        &'s self,
        id: SourceId,
        rulings: &'s Rulings,
        wants: &'s (dyn Fn(Span) -> bool + Sync),
    ) -> FileToRewrite<'s> {
        let source = &self.sources.files[id];
        FileToRewrite {
            path: &source.path,
            tree: &source.tree,
            facts: &self.sources.facts,
            left_out: &source.left_out,
            rulings,
            has_compiler: self.has_compiler,
            wants,
        }
    }

    /// What is counted in a source as the user wrote it.
    pub fn inventory(&self, id: SourceId) -> Inventory {
        let source = &self.sources.files[id];
        let facts = &self.sources.facts;
        let is_left_out = |offset| source.left_out.hold(offset);
        let mut inventory = Inventory::take(&source.tree, facts, &is_left_out, &|_| false);
        if let Some(planting) = &self.planting {
            let mut faults = self.fault_sites(id);
            faults.retain(|&site| planting.plants(id, &source.tree, site));
            return inventory.with_faults(faults);
        }
        let rejected = Regions::new(self.rejected_cases[id].clone());
        inventory.add_cases(&source.tree, facts, &source.left_out, &rejected);
        inventory
    }

    /// Planted or not.
    pub fn fault_sites(&self, id: SourceId) -> Vec<FaultSite> {
        let source = &self.sources.files[id];
        let is_left_out = |offset| source.left_out.hold(offset);
        find_fault_sites(&source.tree, &self.sources.facts, &is_left_out)
    }

    /// `None` if the rule changed nothing.
    pub fn parse(&self, id: SourceId, rewritten: &Rewritten) -> Result<Option<RewrittenTree>> {
        let source = &self.sources.files[id];
        let Some(tree) = parse_rewritten(&source.path, &source.tree, rewritten)? else {
            return Ok(None);
        };
        let is_left_out = |offset| source.left_out.hold(rewritten.origin_of(offset));
        let is_scaffolding = |offset| rewritten.is_scaffolding(offset);
        let inventory = Inventory::take(&tree, &self.sources.facts, &is_left_out, &is_scaffolding);
        Ok(Some(RewrittenTree { tree, inventory }))
    }
}
