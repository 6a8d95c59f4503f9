//! Puts probes into the files of one build, and gives each function its slots and its address.

use std::collections::HashMap;
use std::ops::Range;

use super::code::Code;
use super::probed_sandbox::ProbedSandbox;
use crate::coverage::SlotOwner;
use crate::edit::{Edited, Origins};
use crate::error::Result;
use crate::ids::{SiteId, SourceId};
use crate::probe::{
    AddressMap, CONTROL_BYTES, CountedTree, Observations, ProbePlan, Request, digests_of_functions,
    instrument,
};
use crate::project::CompilerError;
use crate::source::{function_key, offset_at};
use crate::workers::in_parallel;

/// One file that is to carry probes.
pub(crate) struct FileToProbe<'u> {
    pub source: SourceId,
    /// The source itself, or a variant of it.
    pub version: CountedTree<'u>,
    pub observations: Observations,
}

pub(crate) struct ProbedFile {
    pub plan: ProbePlan,
    pub slots: Range<u32>,
    /// Beside the functions of the plan.
    pub addresses: Vec<u32>,
    pub edited: Edited,
}

/// The probed files of one build. Its slots begin at 0.
#[derive(Default)]
pub(crate) struct ProbedBuild {
    /// By source; `None` for one that is built as it is.
    pub files: Vec<Option<ProbedFile>>,
    pub owners: Vec<SlotOwner>,
    pub slot_count: u32,
}

struct PlannedFile<'p> {
    source: SourceId,
    version: CountedTree<'p>,
    plan: ProbePlan,
    slots: Range<u32>,
    /// Among all functions of the build.
    functions: Range<usize>,
}

impl ProbedBuild {
    /// Probes `files`, and fills the sandbox with them.
    pub fn fill(
        sandbox: &mut ProbedSandbox,
        code: &Code,
        files: Vec<FileToProbe<'_>>,
    ) -> Result<Self> {
        let facts = &code.sources.facts;
        let mut build = Self::default();
        let mut planned = Vec::new();
        for FileToProbe {
            source,
            version,
            observations,
        } in files
        {
            let mut plan = ProbePlan::new(version.tree, facts, version.inventory, observations);
            let slots = build.slot_count..plan.slots.begin_at(build.slot_count);
            build.slot_count = slots.end;
            let first_function = build.owners.len();
            build.owners.extend(slot_owners(
                &code.sources.files[source].path,
                version,
                &plan,
            ));
            let functions = first_function..build.owners.len();
            planned.push(PlannedFile {
                source,
                version,
                plan,
                slots,
                functions,
            });
        }

        let requests = requests_of(&build.owners);
        let mut addresses = sandbox.assign_addresses(&requests)?;
        if code.planting.is_some() {
            for address in &mut addresses {
                *address += CONTROL_BYTES;
            }
        }
        let edited = in_parallel(&planned, |file| {
            let CountedTree { tree, inventory } = file.version;
            instrument(
                tree,
                facts,
                inventory,
                &file.plan,
                &addresses[file.functions.clone()],
            )
        });

        let mut changed = Vec::new();
        build.files.resize_with(code.sources.files.len(), || None);
        for (file, edited) in planned.into_iter().zip(edited) {
            changed.push(code.sources.files[file.source].file_with(&edited.text));
            build.files[file.source] = Some(ProbedFile {
                plan: file.plan,
                slots: file.slots,
                addresses: addresses[file.functions].to_vec(),
                edited,
            });
        }
        sandbox.fill(changed, AddressMap::new(&requests, &addresses))?;
        Ok(build)
    }

    /// The source that an error lies in, and the offset in its text before the probes.
    pub fn locate(&self, code: &Code, error: &CompilerError) -> Option<(SourceId, usize)> {
        let (source, origins, offset) = self.locate_among_probes(code, error)?;
        Some((source, origins.source_of(offset)))
    }

    /// The source that an error lies in, and the fault whose switch has put that very text there.
    pub fn switch_at(&self, code: &Code, error: &CompilerError) -> Option<(SourceId, SiteId)> {
        let (source, origins, offset) = self.locate_among_probes(code, error)?;
        let segment = origins.segment_at(offset);
        Some((source, segment.new_text.and(segment.site)?))
    }

    fn locate_among_probes(
        &self,
        code: &Code,
        error: &CompilerError,
    ) -> Option<(SourceId, &Origins, usize)> {
        let source = code.sources.id_of(&error.path)?;
        let Edited { text, origins } = &self.files[source].as_ref()?.edited;
        let language = code.sources.files[source].tree.language;
        let offset = offset_at(text, language, error.line, error.column);
        (!text.is_empty()).then_some((source, origins, offset))
    }
}

pub(super) fn requests_of(owners: &[SlotOwner]) -> Vec<Request> {
    let mut requests = Vec::new();
    for owner in owners {
        requests.push(Request {
            key: owner.key.clone(),
            first_slot: owner.first,
            slots: owner.count,
        });
    }
    requests
}

pub(super) fn slot_owners(
    path: &str,
    version: CountedTree<'_>,
    plan: &ProbePlan,
) -> Vec<SlotOwner> {
    let mut namesakes: HashMap<String, usize> = HashMap::new();
    let mut owners = Vec::new();
    let digests = digests_of_functions(version.tree, plan);
    for (function, digest) in plan.slots.functions.iter().zip(digests) {
        let node = version.tree.node(function.node);
        let mut key = format!("{path} {}", function_key(node));
        let count = namesakes.entry(key.clone()).or_default();
        *count += 1;
        if *count > 1 {
            key += &format!(" #{count}");
        }
        owners.push(SlotOwner {
            variant: None,
            key,
            digest,
            first: function.first,
            count: function.count,
        });
    }
    owners
}
