//! Gathers the cases of one file of one variant. The copies of a site add up to one case.

use std::collections::{BTreeMap, HashMap};

use crate::cases::{Context, Doubter, Identifier, drawbacks};
use crate::coverage::{Case, CaseKind, Elements, Place, Presence, RuleSentence, Slots};
use crate::ids::SiteId;
use crate::probe::{Counted, ElementSlots, Versions};
use crate::syntax::{Facts, Node};

/// One file as the user wrote it and as a rule rewrote it, with the elements of both.
pub(crate) struct CountedVersions<'c> {
    pub path: &'c str,
    pub facts: &'c Facts,
    pub versions: Versions<'c>,
    pub original: &'c Elements,
    pub variant: &'c Counted<'c>,
    pub slots: &'c ElementSlots,
}

/// A case, as one copy of a site shows it.
pub(super) struct Occurrence {
    pub site: SiteId,
    pub place: Place,
    pub kind: CaseKind,
    pub sentence: Option<RuleSentence>,
    pub tried: Slots,
    /// This copy came as far as the case.
    pub reached: Slots,
    /// What the original must show, for the case to be one that plain coverage hides.
    pub plainly: Vec<Slots>,
}

#[derive(Default)]
pub(super) struct CaseCollector {
    occurrences: BTreeMap<(SiteId, CaseKind), Occurrence>,
}

impl CaseCollector {
    pub fn add(&mut self, occurrence: Occurrence) {
        let key = (occurrence.site, occurrence.kind.clone());
        match self.occurrences.get_mut(&key) {
            Some(known) => {
                known.tried.0.extend(occurrence.tried.0);
                known.reached.0.extend(occurrence.reached.0);
            }
            None => {
                self.occurrences.insert(key, occurrence);
            }
        }
    }

    pub fn finish(self, file: &CountedVersions<'_>) -> HashMap<SiteId, Vec<Case>> {
        let tree = file.versions.original.tree;
        let mut identifier = Identifier::new(file.path, tree);
        let mut doubter = Doubter::new(Context {
            facts: file.facts,
            builds: &[],
        });
        let mut by_site: HashMap<SiteId, Vec<Case>> = HashMap::new();
        for occurrence in self.occurrences.into_values() {
            let Occurrence {
                site,
                place,
                kind,
                sentence,
                tried,
                reached,
                mut plainly,
            } = occurrence;
            plainly.insert(0, reached.clone());
            let innermost = tree.node_at(place.start as usize);
            let lies_within = |it: &Node<'_>| {
                it.span().start >= place.start as usize && it.span().end <= place.end as usize
            };
            let node = innermost
                .lineage()
                .take_while(lies_within)
                .last()
                .unwrap_or(innermost);
            // The original's own cases stand for the others, and have their doubts.
            let may_be_listed = matches!(kind, CaseKind::Sequence { .. } | CaseKind::Bound { .. });
            by_site.entry(site).or_default().push(Case {
                id: identifier.id(place, &kind),
                doubt: may_be_listed.then(|| doubter.doubt(&kind, node)).flatten(),
                drawbacks: drawbacks(&kind, node, file.facts),
                place,
                kind,
                sentence,
                tried,
                plainly,
                reached,
                presence: Presence::Certain,
                ignored: None,
                within: None,
            });
        }
        by_site
    }
}
