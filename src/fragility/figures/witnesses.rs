//! Which groups of tests cover each element.

use super::counts::{ByScope, Standing};
use crate::coverage::{AnyCriterion, Elements, Hits, Measurement, Scope};

/// What each group of tests hit.
#[derive(Default)]
pub(crate) struct Witnesses {
    pub all: Hits,
    /// The tests that aren't flaky, and what ran outside tests.
    pub robust: Hits,
    /// What each round of the tests hit. Empty when no test passed twice.
    pub rounds: Vec<Hits>,
    /// Whether `all` has more than `robust`.
    has_flaky_hits: bool,
    unit: Hits,
    integration: Hits,
    outside: Hits,
}

impl Witnesses {
    /// `scopes` has an entry for each test.
    pub fn new(measurement: &Measurement, scopes: &[Scope]) -> Self {
        let mut unit = Hits::new();
        let mut integration = Hits::new();
        for (test, scope) in measurement.tests.iter().zip(scopes) {
            for pass in &test.passes {
                match scope {
                    Scope::Unit => unit |= pass,
                    Scope::Integration => integration |= pass,
                }
            }
        }

        let mut rounds = Vec::new();
        if measurement.tests.iter().any(|test| test.passes.len() > 1) {
            rounds = measurement.hits_by_round();
        }
        let outside = measurement.outside_tests.clone();
        let all = &unit | &integration | &outside;
        let robust = measurement.hits_of(|test| !test.is_flaky());
        Self {
            has_flaky_hits: all != robust,
            all,
            robust,
            rounds,
            unit,
            integration,
            outside,
        }
    }

    /// In the order of [`Elements::judge`].
    pub fn standings(&self, elements: &Elements, criterion: &AnyCriterion) -> Vec<Standing> {
        let by_all = elements.judge(criterion, &self.all);
        let mut standings = Vec::with_capacity(by_all.len());
        for judged in by_all {
            standings.push(Standing {
                element: judged.element,
                covered: judged.is_covered,
                robust: judged.is_covered,
                unstable: false,
            });
        }

        if self.has_flaky_hits {
            let by_robust = coverage_by(&self.robust, elements, criterion);
            for (standing, is_robust) in standings.iter_mut().zip(by_robust) {
                // A program's own criterion may find that fewer tests cover more.
                standing.robust &= is_robust;
            }
        }

        for round in &self.rounds {
            let by_round = coverage_by(round, elements, criterion);
            for (standing, is_covered) in standings.iter_mut().zip(by_round) {
                standing.unstable |= standing.covered && !is_covered;
            }
        }
        standings
    }

    pub(super) fn split_by_scope(
        &self,
        elements: &Elements,
        criterion: &AnyCriterion,
        standings: &[Standing],
    ) -> ByScope {
        let by_unit = coverage_by(&self.unit, elements, criterion);
        let by_integration = coverage_by(&self.integration, elements, criterion);
        let by_outside = coverage_by(&self.outside, elements, criterion);

        let mut split = ByScope::default();
        for (index, standing) in standings.iter().enumerate() {
            if !standing.covered {
                continue;
            }
            let scope = match (by_unit[index], by_integration[index]) {
                (true, false) => &mut split.unit,
                (false, true) => &mut split.integration,
                (false, false) if by_outside[index] => &mut split.outside,
                // Also an MC/DC pair that takes a test of each scope.
                _ => &mut split.both,
            };
            if standing.robust {
                scope.robust += 1;
            } else {
                scope.flaky += 1;
            }
        }
        split
    }
}

/// Whether `hits` cover each element.
fn coverage_by(hits: &Hits, elements: &Elements, criterion: &AnyCriterion) -> Vec<bool> {
    let judged = elements.judge(criterion, hits);
    judged.into_iter().map(|judged| judged.is_covered).collect()
}
