//! The original with its probes.

use crate::engine::code::Code;
use crate::engine::drafts::{Draft, plan_sources};
use crate::engine::probing::{FileToProbe, ProbedBuild};
use crate::engine::session::Session;
use crate::engine::source_plan::{DerivedFile, ObservedSite};
use crate::error::Result;
use crate::ids::SourceId;
use crate::probe::{CountedTree, Inventory};

pub(crate) struct ProbedOriginal {
    /// By source.
    inventories: Vec<Inventory>,
    /// By source, its variants that `one-pass` serves.
    pub derived: Vec<Vec<DerivedFile>>,
    /// By source.
    pub(super) observed_sites: Vec<Vec<ObservedSite>>,
    /// Whether some function has other probes than in a full run.
    pub(super) depends_on_diff: bool,
    pub build: ProbedBuild,
}

impl ProbedOriginal {
    /// Drafts the variants, and fills the original's sandbox. Unless it `counts`, the only probes
    /// are those by which the compiler vouches for preconditions.
    pub(in crate::engine) fn fill(
        session: &Session<'_>,
        drafts: &mut [Draft],
        counts: bool,
    ) -> Result<Self> {
        let code = &session.code;
        let inventories = code.each_source(|id| {
            Ok(if counts {
                code.inventory(id)
            } else {
                Inventory::default()
            })
        })?;
        let plans = plan_sources(code, drafts, &inventories, session.progress)?;

        let mut files = Vec::new();
        let mut derived = Vec::new();
        let mut observed_sites = Vec::new();
        let depends_on_diff = plans.iter().any(|plan| plan.depends_on_diff);
        for (source, plan) in code.sources.ids().zip(plans) {
            let version = CountedTree {
                tree: &code.sources.files[source].tree,
                inventory: &inventories[source],
            };
            files.push(FileToProbe {
                source,
                version,
                observations: plan.observations,
            });
            derived.push(plan.derived);
            observed_sites.push(plan.sites);
        }
        let build = ProbedBuild::fill(&mut session.original(), code, files)?;
        Ok(Self {
            inventories,
            derived,
            observed_sites,
            depends_on_diff,
            build,
        })
    }

    pub fn counted<'o>(&'o self, code: &'o Code, source: SourceId) -> CountedTree<'o> {
        CountedTree {
            tree: &code.sources.files[source].tree,
            inventory: &self.inventories[source],
        }
    }
}
