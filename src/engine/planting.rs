//! Which faults a build holds: all but those that the compiler rejects.
//!
//! An error mostly lies in the switch that is to blame. Where it doesn't, the first fault of its
//! function that the compiler minds is found by halving, so that no other is given up.

use std::collections::BTreeMap;

use crate::cases::{FaultKind, FaultSite};
use crate::ids::{NodeId, SourceId};
use crate::source::owning_function;
use crate::syntax::{Span, Tree};

/// Each search takes several builds. After this many in one function, the rest of its faults go.
const MOST_SEARCHES: u32 = 20;

#[derive(Default)]
pub(crate) struct Planting {
    /// With the compiler's words. A fault is known by the span of its node.
    rejected: BTreeMap<(SourceId, Span, FaultKind), String>,
    functions: BTreeMap<(SourceId, NodeId), Suspicion>,
}

/// What is known of a function in which the compiler has found an error.
#[derive(Default)]
struct Suspicion {
    search: Option<Search>,
    ended_searches: u32,
    /// The error stays without any fault.
    is_cleared: bool,
}

/// Each count is of the first so many `suspects`.
struct Search {
    suspects: Vec<FaultSite>,
    /// `None` until the function has been accepted without faults.
    accepted: Option<usize>,
    rejected: usize,
    cause: String,
}

impl Search {
    fn planted(&self) -> usize {
        self.accepted.map_or(0, |it| it.midpoint(self.rejected))
    }
}

/// Faults that a search has found the compiler to reject.
pub(crate) struct Culprits {
    pub source: SourceId,
    pub sites: Vec<FaultSite>,
    pub cause: String,
}

impl Planting {
    /// Tells whether that was news.
    pub fn reject(&mut self, source: SourceId, span: Span, kind: FaultKind, cause: &str) -> bool {
        let earlier = self.rejected.insert((source, span, kind), cause.into());
        earlier.is_none()
    }

    pub fn rejection_of(&self, source: SourceId, tree: &Tree, site: FaultSite) -> Option<&str> {
        let key = (source, tree.node(site.node).span(), site.kind);
        self.rejected.get(&key).map(String::as_str)
    }

    pub fn plants(&self, source: SourceId, tree: &Tree, site: FaultSite) -> bool {
        let function = owning_function(tree.node(site.node)).id;
        let suspicion = self.functions.get(&(source, function));
        let search = suspicion.and_then(|it| it.search.as_ref());
        let is_held_back = search.is_some_and(|it| it.suspects[it.planted()..].contains(&site));
        !is_held_back && self.rejection_of(source, tree, site).is_none()
    }

    /// Whether a build would lack faults that are yet to be tried.
    pub fn is_searching(&self) -> bool {
        self.functions.values().any(|it| it.search.is_some())
    }

    /// Takes note of an error in a function that has these faults `planted`. Tells whether a
    /// further build can show anything about them.
    pub fn suspect(
        &mut self,
        function: (SourceId, NodeId),
        planted: Vec<FaultSite>,
        cause: &str,
    ) -> bool {
        let suspicion = self.functions.entry(function).or_default();
        match &mut suspicion.search {
            Some(search) if search.accepted.is_some() => search.rejected = search.planted(),
            Some(_) => {
                suspicion.search = None;
                suspicion.is_cleared = true;
            }
            None if suspicion.is_cleared || planted.is_empty() => return false,
            None => {
                suspicion.search = Some(Search {
                    rejected: planted.len(),
                    suspects: planted,
                    accepted: None,
                    cause: cause.into(),
                });
            }
        }
        true
    }

    /// Takes note of a build without errors. No other clears a fault, since a compiler may stop
    /// before it has seen them all.
    pub fn accept(&mut self) {
        let searches = self.functions.values_mut().flat_map(|it| &mut it.search);
        for search in searches {
            search.accepted = Some(search.planted());
        }
    }

    /// Ends the searches that have come down to one fault.
    pub fn take_culprits(&mut self) -> Vec<Culprits> {
        let mut culprits = Vec::new();
        for (&(source, _), suspicion) in &mut self.functions {
            let has_ended = |it: &mut Search| it.accepted.is_some_and(|at| at + 1 >= it.rejected);
            let Some(search) = suspicion.search.take_if(has_ended) else {
                continue;
            };
            suspicion.ended_searches += 1;
            let (culprit, later) = search.suspects.split_at(search.rejected.max(1));
            culprits.push(Culprits {
                source,
                sites: Vec::from_iter(culprit.last().copied()),
                cause: search.cause.clone(),
            });
            // javac's limit on the size of a method is reached again by each fault that follows.
            if suspicion.ended_searches >= MOST_SEARCHES || search.cause.contains("too large") {
                culprits.push(Culprits {
                    source,
                    sites: later.to_vec(),
                    cause: format!(
                        "given up after an earlier fault of its function: {}",
                        search.cause
                    ),
                });
            }
        }
        culprits
    }
}
