//! One revision's functions, and how much of each the other revision has.

use super::functions::Unit;
use super::results::Share;
use super::shares::{Kept, Narrowed, slots_of};
use super::suites::Suite;
use crate::coverage::{Criterion, Hits};

/// It is filled in as the pairs are compared.
pub(super) struct Ledger<'a> {
    pub units: &'a [Unit<'a>],
    pub suite: &'a Suite<'a>,
    /// By unit. `None` for one that is matched with nothing.
    kept: Vec<Option<Kept>>,
    /// Its hits, less those of the cases that the other revision doesn't try.
    pub common_hits: Hits,
}

impl<'a> Ledger<'a> {
    pub fn new(units: &'a [Unit<'a>], suite: &'a Suite<'a>) -> Self {
        Self {
            units,
            suite,
            kept: vec![None; units.len()],
            common_hits: suite.hits.clone(),
        }
    }

    pub fn keep(&mut self, unit: usize, kept: Kept) {
        match &mut self.kept[unit] {
            Some(known) => known.include(&kept),
            unknown => *unknown = Some(kept),
        }
    }

    pub fn unmatched(&self) -> Vec<usize> {
        let units = 0..self.units.len();
        units.filter(|&unit| self.kept[unit].is_none()).collect()
    }

    /// An edited test earns nothing here: it may only have followed a function to its new name.
    pub fn credit_added_tests(&mut self, added: &[usize]) {
        for &unit in added {
            self.common_hits -= slots_of(&self.units[unit].elements) - &self.suite.hits_in_both;
        }
    }

    pub fn shares(&self, units: &[usize], criterion: Criterion) -> Narrowed {
        let mut sum = Narrowed::default();
        for &unit in units {
            let elements = &self.units[unit].elements;
            let kept = self.kept[unit].as_ref();
            let kept = kept.map(|it| it.select(elements, true)).unwrap_or_default();
            sum = sum.plus(Narrowed {
                whole: Share::of(elements, criterion, &self.suite.hits),
                common: Share::of(elements, criterion, &self.common_hits),
                kept: Share::of(&kept, criterion, &self.common_hits),
            });
        }
        sum
    }

    pub fn cases(&self, units: &[usize]) -> Share {
        let hits = &self.suite.hits;
        let mut share = Share::default();
        for case in units.iter().flat_map(|&unit| &self.units[unit].cases) {
            if case.is_present(hits) && case.ignored.is_none() && case.doubt_given(hits).is_none() {
                share.total += 1;
                share.covered += usize::from(case.tried.are_hit(hits));
            }
        }
        share
    }
}
