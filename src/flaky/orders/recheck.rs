//! Whether a finding of an earlier call still holds.

use super::dependence::{DependenceKind, OrderDependence};
use super::diagnose::Experiment;
use super::runner::OrderRunner;
use super::scope::{Confirmation, SearchScope};
use super::suite::{Suite, TestIndex};
use crate::error::Result;

pub(super) enum Rechecked {
    /// It was confirmed on these very sources, and hasn't been run again.
    Unchanged,
    Confirmed(Confirmation),
    /// This call leaves out its tests, or a feature that it needs.
    Elsewhere,
    Fixed,
}

pub(super) struct Rechecker<'a> {
    pub suite: &'a Suite,
    pub runner: &'a dyn OrderRunner,
    pub scope: &'a SearchScope<'a>,
}

impl Rechecker<'_> {
    /// A finding is run again once the code has changed, or its evidence is gone.
    pub fn recheck(
        &self,
        finding: &OrderDependence,
        last: Option<&Confirmation>,
        has_evidence: bool,
    ) -> Result<Rechecked> {
        let mut missing = finding.tests();
        missing.retain(|id| self.suite.index_of(id).is_none());
        let is_gone = |id: &&str| self.scope.is_gone(id, self.suite.has_package_of(id), last);
        if missing.iter().any(is_gone) {
            return Ok(Rechecked::Fixed);
        }
        let (Some(test), []) = (self.suite.index_of(&finding.test), &missing[..]) else {
            return Ok(Rechecked::Elsewhere);
        };
        if has_evidence && last.is_some_and(|last| last.digest == self.scope.digest) {
            return Ok(Rechecked::Unchanged);
        }

        let culprits = finding.culprits.iter();
        let culprits: Vec<TestIndex> = culprits.filter_map(|id| self.suite.index_of(id)).collect();
        let experiment = Experiment {
            suite: self.suite,
            runner: self.runner,
            test,
        };
        let passes_alone = finding.kind == DependenceKind::Victim;
        let outcomes = experiment.passes_after(&[&[], &culprits])?;
        if outcomes == [Some(passes_alone), Some(!passes_alone)] {
            let order = experiment.failing_order(&culprits, passes_alone);
            let confirmation = self.scope.confirm(&finding.tests(), order);
            return Ok(Rechecked::Confirmed(confirmation));
        }
        if last.is_some_and(|last| !self.scope.has_features_of(last)) {
            return Ok(Rechecked::Elsewhere);
        }
        Ok(Rechecked::Fixed)
    }
}
