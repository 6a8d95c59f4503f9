//! Numbers of elements, by how well they are covered.

use serde::Serialize;

use crate::coverage::Element;

/// How well one element of the original is covered.
#[derive(Clone, Copy)]
pub(crate) struct Standing {
    pub element: Element,
    pub covered: bool,
    pub robust: bool,
    pub unstable: bool,
}

/// The elements of one criterion in the original or in one variant.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Count {
    pub covered: usize,
    pub total: usize,
    /// Of the covered: those that are unstable, or copies of one that is.
    pub unstable: usize,
    /// Of the covered: those that are neither unstable nor in need of a flaky test.
    pub firmly_covered: usize,
    /// The line of each element that is uncovered. Kept for files only.
    #[serde(skip)]
    pub uncovered_lines: Vec<u32>,
}

impl Count {
    pub(super) fn of(standings: impl IntoIterator<Item = Standing>) -> Self {
        let mut count = Self::default();
        for standing in standings {
            count.total += 1;
            count.covered += usize::from(standing.covered);
            count.unstable += usize::from(standing.covered && standing.unstable);
            count.firmly_covered += usize::from(standing.robust && !standing.unstable);
            if !standing.covered {
                count.uncovered_lines.push(standing.element.place.line);
            }
        }
        count
    }

    pub(super) fn add(&mut self, other: &Self) {
        self.covered += other.covered;
        self.total += other.total;
        self.unstable += other.unstable;
        self.firmly_covered += other.firmly_covered;
    }

    pub fn share(&self, part: usize) -> Option<f64> {
        (self.total > 0).then(|| part as f64 / self.total as f64)
    }

    pub fn firm_share(&self) -> Option<f64> {
        self.share(self.firmly_covered)
    }

    pub(super) fn stable_share(&self) -> Option<f64> {
        self.share(self.covered - self.unstable)
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub(crate) struct Covered {
    pub robust: usize,
    pub flaky: usize,
}

/// The covered elements, by the scope of the tests that cover them.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct ByScope {
    pub unit: Covered,
    pub integration: Covered,
    pub both: Covered,
    /// By no test, but by a static initialiser or the like.
    pub outside: Covered,
}

impl ByScope {
    pub fn parts(&self) -> [Covered; 4] {
        [self.unit, self.integration, self.both, self.outside]
    }

    pub(super) fn add(&mut self, other: &Self) {
        let sums = [
            &mut self.unit,
            &mut self.integration,
            &mut self.both,
            &mut self.outside,
        ];
        for (sum, part) in sums.into_iter().zip(other.parts()) {
            sum.robust += part.robust;
            sum.flaky += part.flaky;
        }
    }
}
