//! The figures of the project, and the figures and the verdict of each function.

use std::collections::{BTreeMap, HashSet};

use super::ledger::Ledger;
use super::pairs::Compared;
use super::results::{Apart, CaseChange, FunctionChange};
use super::shares::BothRevisions;
use crate::coverage::Criterion;

/// The figures, once all pairs are compared.
pub(super) struct Totals<'a> {
    ledgers: &'a [Ledger<'a>; 2],
    /// The units of the base, and those of the head.
    pub everything: [Vec<usize>; 2],
    pub project: BTreeMap<Criterion, BothRevisions>,
}

impl<'a> Totals<'a> {
    pub fn new(ledgers: &'a [Ledger<'a>; 2], criteria: &[Criterion]) -> Self {
        let mut totals = Self {
            ledgers,
            everything: (ledgers.each_ref()).map(|ledger| (0..ledger.units.len()).collect()),
            project: BTreeMap::new(),
        };
        for &criterion in criteria {
            let shares = totals.shares(&totals.everything, criterion);
            totals.project.insert(criterion, shares);
        }
        totals
    }

    fn shares(&self, units: &[Vec<usize>; 2], criterion: Criterion) -> BothRevisions {
        BothRevisions {
            base: self.ledgers[0].shares(&units[0], criterion),
            head: self.ledgers[1].shares(&units[1], criterion),
        }
    }

    pub fn cases(&self, units: &[Vec<usize>; 2]) -> CaseChange {
        CaseChange {
            before: self.ledgers[0].cases(&units[0]),
            after: self.ledgers[1].cases(&units[1]),
        }
    }

    /// Only those in which anything moved.
    pub fn function_changes(&self, compared: Vec<Compared>) -> Vec<FunctionChange> {
        let better_tested = compared.iter().filter(|it| it.is_better_tested);
        let better_tested: HashSet<&str> = better_tested
            .map(|it| self.ledgers[1].units[it.units[1][0]].bare_name())
            .collect();

        let mut changes = Vec::new();
        for function in compared {
            let is_suspect = function.is_changed
                && function.new_cases.is_empty()
                && !(function.drops_condition && self.begins_to_call(&function, &better_tested));
            let change = self.function_change(function, is_suspect);
            let has_moved = change.criteria.values().any(|it| it.before != it.after);
            if has_moved || !change.new_cases.is_empty() || !change.lost_cases.is_empty() {
                changes.push(change);
            }
        }
        changes
    }

    /// A function may hand a condition over to one that both revisions have. Its new cases are then
    /// tried there.
    fn begins_to_call(&self, function: &Compared, callees: &HashSet<&str>) -> bool {
        let [before, after] =
            [0, 1].map(|side| self.ledgers[side].units[function.units[side][0]].code());
        (after.iter()).any(|word| callees.contains(word) && !before.contains(word))
    }

    fn function_change(&self, function: Compared, is_suspect: bool) -> FunctionChange {
        let mut criteria = BTreeMap::new();
        let mut inflated = Vec::new();
        for (&criterion, project) in &self.project {
            let shares = self.shares(&function.units, criterion);
            if is_suspect && shares.is_lifted_by_shape(project.base.whole) {
                inflated.push(criterion);
            }
            criteria.insert(criterion, shares.change());
        }

        let mut helpers = Vec::new();
        for (ledger, units) in self.ledgers.iter().zip(&function.units) {
            helpers.extend(
                units[1..]
                    .iter()
                    .map(|&unit| Apart::of(&ledger.units[unit])),
            );
        }
        let Apart { path, line, name } = Apart::of(&self.ledgers[1].units[function.units[1][0]]);
        FunctionChange {
            path,
            line,
            name,
            changed: function.is_changed,
            helpers,
            inflated,
            cases: self.cases(&function.units),
            refactorings: function.refactorings,
            new_cases: function.new_cases,
            lost_cases: function.lost_cases,
            criteria,
        }
    }
}
