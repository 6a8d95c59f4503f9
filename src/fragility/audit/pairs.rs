//! Compares each function that both revisions have.

use std::collections::BTreeSet;

use super::changed::{self, Sources};
use super::functions::Pairing;
use super::ledger::Ledger;
use super::results::Refactoring;
use super::shares::Kept;
use super::trials::{Gains, Wording};
use super::unchanged;

/// A function that both revisions have.
pub(super) struct Compared {
    /// In the base and in the head: the function, and then its helpers.
    pub units: [Vec<usize>; 2],
    pub is_changed: bool,
    /// Whether the base asks something that the head doesn't.
    pub drops_condition: bool,
    /// Whether an added or edited test tries one of its new cases.
    pub is_better_tested: bool,
    pub refactorings: BTreeSet<Refactoring>,
    pub new_cases: Vec<String>,
    pub lost_cases: Vec<String>,
}

pub(super) fn compare_pairs(
    pairing: &Pairing,
    ledgers: &mut [Ledger; 2],
    words: Wording,
) -> Vec<Compared> {
    let units = ledgers.each_ref().map(|ledger| ledger.units);
    let suites = ledgers.each_ref().map(|ledger| ledger.suite);
    let sources =
        [0, 1].map(|side| Sources::new(units[side], &pairing.unpaired[side], suites[side]));

    let mut all = Vec::new();
    for &pair in &pairing.pairs {
        let [old, new] = [0, 1].map(|side| &units[side][pair[side]]);
        let mut compared = Compared {
            units: [Vec::new(), Vec::new()],
            is_changed: old.code() != new.code() || old.ignores.len() != new.ignores.len(),
            drops_condition: false,
            is_better_tested: false,
            refactorings: BTreeSet::new(),
            new_cases: Vec::new(),
            lost_cases: Vec::new(),
        };
        let (kept, [lost, gained]) = if !compared.is_changed
            && unchanged::have_same_elements(old, new)
        {
            let kept = [0, 1].map(|side| vec![(pair[side], Kept::uniform(&new.elements, true))]);
            let lost = unchanged::gains(old, suites[0], new, suites[1]);
            (
                kept,
                [lost, unchanged::gains(new, suites[1], old, suites[0])],
            )
        } else if let Some(found) = changed::compare(&sources, pair) {
            compared.refactorings = found.refactorings;
            compared.drops_condition = found.drops_condition;
            (found.kept, found.gains)
        } else {
            continue;
        };

        if new.ignores.len() > old.ignores.len() {
            let reasons = new.ignores.iter().filter(|it| !old.ignores.contains(it));
            compared
                .refactorings
                .extend(reasons.map(|&reason| Refactoring {
                    name: "set aside",
                    code: reason.into(),
                }));
        }

        for (side, kept) in kept.into_iter().enumerate() {
            for (unit, kept) in kept {
                compared.units[side].push(unit);
                ledgers[side].keep(unit, kept);
            }
        }
        let listed = |gains: &Gains| {
            let trials = gains.worth_listing().into_iter();
            trials.map(|trial| words(trial, &new.file.path)).collect()
        };
        let mut events = gained.trials.iter().map(|trial| trial.event);
        compared.is_better_tested = events.any(|it| !it.slots().are_hit(&suites[1].hits_of_same));
        compared.lost_cases = listed(&lost);
        compared.new_cases = listed(&gained);
        ledgers[0].common_hits -= lost.slots;
        ledgers[1].common_hits -= gained.slots;
        all.push(compared);
    }
    all
}
