//! The variants' part of a measurement, whichever engine served each.

use std::collections::HashMap;

use super::originals::CompiledSource;
use crate::coverage::{Elements, Hits, MeasuredFile, Measurement, Site, SlotOwner, Variant};
use crate::engine::baseline::ProbedOriginal;
use crate::engine::code::{Code, RewrittenTree};
use crate::engine::drafts::Draft;
use crate::engine::rerun::TestedVariant;
use crate::error::Result;
use crate::exposed::{CountedVersions, cases_by_site};
use crate::ids::{SiteId, SourceId, VariantId};
use crate::probe::{ElementSlots, Versions};
use crate::source::place;
use crate::workers::in_parallel;

/// `tested` lies beside `drafts`, and is `None` where no variant was built.
pub(crate) fn add_variants(
    measurement: &mut Measurement,
    code: &Code,
    original: &ProbedOriginal,
    compiled: &[Option<CompiledSource>],
    drafts: &[Draft],
    mut tested: Vec<Option<TestedVariant>>,
) -> Result<()> {
    let mut next_slot = original.build.slot_count;
    for (draft, tested) in drafts.iter().zip(&mut tested) {
        if let Some(tested) = tested {
            add_own_build(measurement, &draft.name, tested, next_slot);
            next_slot += tested.build.slot_count;
        }
    }

    let ids: Vec<VariantId> = (0..drafts.len()).map(VariantId).collect();
    let variants = in_parallel(&ids, |&id| {
        let files = &measurement.files;
        Counter {
            code,
            original,
            compiled,
            files,
            id,
            draft: &drafts[id],
            tested: tested[id].as_ref(),
        }
        .variant()
    });
    measurement.variants = variants.into_iter().collect::<Result<_>>()?;
    Ok(())
}

/// Moves the slots of a variant's own build up to `first_slot`, and adds what the tests hit there.
fn add_own_build(
    measurement: &mut Measurement,
    name: &str,
    tested: &mut TestedVariant,
    first_slot: u32,
) {
    for file in tested.build.files.iter_mut().flatten() {
        file.plan.slots.begin_at(first_slot + file.slots.start);
    }
    for owner in &tested.build.owners {
        let moved = SlotOwner {
            variant: Some(name.into()),
            first: first_slot + owner.first,
            ..owner.clone()
        };
        measurement.slot_owners.push(moved);
    }

    let moved = |hits: &Hits| -> Hits { hits.iter().map(|slot| first_slot + slot).collect() };
    let mut by_test = HashMap::new();
    for test in tested.outcomes.measured() {
        let hits = moved(&test.hits());
        by_test.insert(test.id, hits);
    }
    for test in &mut measurement.tests {
        let Some(hits) = by_test.get(&test.id) else {
            continue;
        };
        for pass in &mut test.passes {
            *pass |= hits;
        }
    }
    measurement.outside_tests |= moved(&tested.outcomes.outside_tests);
    for warning in &tested.outcomes.warnings {
        if !measurement.warnings.contains(warning) {
            measurement.warnings.push(warning.clone());
        }
    }
}

/// Counts one variant.
struct Counter<'c> {
    code: &'c Code,
    original: &'c ProbedOriginal,
    compiled: &'c [Option<CompiledSource>],
    /// Those of the measurement.
    files: &'c [MeasuredFile],
    id: VariantId,
    draft: &'c Draft,
    tested: Option<&'c TestedVariant>,
}

#[derive(Default)]
struct VariantFile {
    /// `None` if the rule changed nothing.
    elements: Option<Elements>,
    sites: Vec<Site>,
}

impl<'c> Counter<'c> {
    fn variant(&self) -> Result<Variant> {
        let files = self.code.each_source(|source| Ok(self.file(source)))?;
        let mut variant = Variant {
            name: self.draft.name.clone(),
            engine: self.draft.engine,
            ..Variant::default()
        };
        for (file, compiled) in files.into_iter().zip(self.compiled) {
            if let (Some(elements), Some(compiled)) = (file.elements, compiled) {
                variant.files.insert(compiled.file, elements);
            }
            variant.sites.extend(file.sites);
        }
        Ok(variant)
    }

    /// The rewritten source, and the slots that show its elements to be covered.
    fn evidence(&self, source: SourceId) -> Option<(&'c RewrittenTree, ElementSlots)> {
        if let Some(tested) = self.tested {
            let probed = tested.build.files[source].as_ref()?;
            return Some((
                tested.trees[source].as_ref()?,
                ElementSlots::of_probed(&probed.plan.slots),
            ));
        }
        let derived = self.original.derived[source]
            .iter()
            .find(|file| file.variant == self.id)?;
        let probed = self.original.build.files[source].as_ref()?;
        Some((
            &derived.tree,
            derived.derivation.slots(self.id, &probed.plan.slots),
        ))
    }

    fn file(&self, source: SourceId) -> VariantFile {
        let mut file = VariantFile::default();
        let Some(compiled) = &self.compiled[source] else {
            return file;
        };
        let original = self.original.counted(self.code, source);
        let rewritten = &self.draft.files[source];

        let mut cases = HashMap::new();
        if let Some((tree, slots)) = self.evidence(source) {
            let versions = Versions {
                original,
                variant: tree.counted(),
                rewritten,
            };
            let counted = versions.count(&compiled.disabled, &slots);
            let MeasuredFile { path, elements, .. } = &self.files[compiled.file];
            cases = cases_by_site(&CountedVersions {
                facts: &self.code.sources.facts,
                path,
                versions,
                original: elements,
                variant: &counted,
                slots: &slots,
            });
            file.elements = Some(counted.elements);
        }
        for (index, site) in rewritten.sites.iter().enumerate() {
            if !compiled.disabled.hold(site.origin.start) {
                file.sites.push(Site {
                    file: compiled.file,
                    place: place(original.tree, site.origin),
                    fate: site.fate.clone(),
                    rewrite: site.rewrite.excerpt.clone(),
                    cases: cases.remove(&SiteId(index)).unwrap_or_default(),
                });
            }
        }
        file
    }
}
