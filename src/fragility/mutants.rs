//! The score of planted faults, its gate, and which faults to show first.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::gates::needed;
use super::policy::Percent;
use crate::coverage::{Hindrance, Mutant, Mutation, Status, Unmeasured};

/// One survivor is better shown as itself.
const FEWEST_FAULTS_OF_UNCHECKED: usize = 2;

#[derive(Clone, Copy, Serialize)]
pub(crate) struct Score {
    pub killed: usize,
    /// The faults that aren't doubtful. One that no test could judge counts as not killed.
    pub total: usize,
    pub share: Option<f64>,
}

impl Score {
    pub fn of(mutation: &Mutation) -> Self {
        let counted = || {
            mutation
                .mutants
                .iter()
                .filter(|it| it.fault.doubt.is_none())
        };
        let killed = counted().filter(|it| it.status == Status::Killed).count();
        let unjudged = mutation.unjudged.iter();
        let unjudged = unjudged.filter(|it| it.hindrance == Hindrance::NoUsableTest);
        let total = counted().count() + unjudged.count();
        Self {
            killed,
            total,
            share: (total > 0).then(|| killed as f64 / total as f64),
        }
    }
}

pub(crate) struct KillGate {
    pub limit: f64,
    /// How many more faults it takes to reach the limit.
    pub missing: usize,
    /// The code that keeps it from holding, whatever the score.
    pub unmeasured: Vec<Unmeasured>,
}

impl KillGate {
    /// No gate passes for want of measuring.
    pub fn judge(limit: Percent, score: Score, mutation: &Mutation) -> Self {
        let counts_all = mutation.changed.is_some() || score.total == 0;
        let mut unmeasured = mutation.unmeasured.clone();
        unmeasured.retain(|code| code.unparsed || counts_all);
        Self {
            limit: limit.fraction(),
            missing: needed(limit.fraction(), score.total).saturating_sub(score.killed),
            unmeasured,
        }
    }

    pub fn holds(&self) -> bool {
        self.missing == 0 && self.unmeasured.is_empty()
    }
}

/// Faults in covered code that no reliable test notices, and that one new check would mend.
pub(crate) enum Escape<'m> {
    /// Tests run a function and notice none of its faults. The first of these has survived.
    Unchecked(Vec<&'m Mutant>),
    One(&'m Mutant),
}

impl<'m> Escape<'m> {
    pub fn first(&self) -> &'m Mutant {
        match self {
            Self::Unchecked(mutants) => mutants[0],
            Self::One(mutant) => mutant,
        }
    }
}

/// Unchecked functions, the largest first; then survivors, by how many tests have missed them; then
/// what only flaky tests kill; then what is untried.
pub(crate) fn escapes(mutation: &Mutation) -> Vec<Escape<'_>> {
    let mut by_function: BTreeMap<_, Vec<&Mutant>> = BTreeMap::new();
    for mutant in &mutation.mutants {
        if mutant.fault.doubt.is_none() && mutant.status != Status::Uncovered {
            let function = (&mutant.fault.path, mutant.fault.function.as_ref());
            by_function.entry(function).or_default().push(mutant);
        }
    }

    let mut escapes = Vec::new();
    for ((_, function), mut mutants) in by_function {
        let count = |status| mutants.iter().filter(|it| it.status == status).count();
        let is_checked = count(Status::Killed) + count(Status::FlakilyKilled) > 0;
        let has_survivors = count(Status::Survived) >= FEWEST_FAULTS_OF_UNCHECKED;
        if function.is_some() && has_survivors && !is_checked {
            mutants.sort_by_key(|it| it.status);
            escapes.push(Escape::Unchecked(mutants));
        } else {
            mutants.retain(|it| it.status != Status::Killed);
            escapes.extend(mutants.into_iter().map(Escape::One));
        }
    }
    escapes.sort_by_key(|escape| {
        let first = escape.first();
        let (rank, weight) = match (escape, first.status) {
            (Escape::Unchecked(mutants), _) => (0, mutants.len() as u64),
            (_, Status::Survived) => (1, first.tests.len()),
            (_, Status::FlakilyKilled) => (2, 0),
            _ => (3, first.tests.len()),
        };
        (rank, Reverse(weight), &first.fault.path, first.fault.place)
    });
    escapes
}
