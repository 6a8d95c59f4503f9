//! Splits a change in coverage into its causes.

use super::results::{Change, Share};
use crate::coverage::{Elements, Hits, Point};

/// Which of a function's elements the other revision has too, in whatever shape. Each list is
/// parallel to that of the same name in [`Elements`].
#[derive(Clone)]
pub(super) struct Kept {
    pub statements: Vec<bool>,
    pub guards: Vec<bool>,
    pub arms: Vec<bool>,
}

impl Kept {
    pub fn uniform(elements: &Elements, is_kept: bool) -> Self {
        Self {
            statements: vec![is_kept; elements.statements.len()],
            guards: vec![is_kept; elements.guards.len()],
            arms: vec![is_kept; elements.arms.len()],
        }
    }

    /// One helper may hold the code of several functions.
    pub fn include(&mut self, other: &Self) {
        for (own, more) in [
            (&mut self.statements, &other.statements),
            (&mut self.guards, &other.guards),
            (&mut self.arms, &other.arms),
        ] {
            for (is_kept, is_kept_too) in own.iter_mut().zip(more) {
                *is_kept |= is_kept_too;
            }
        }
    }

    /// The elements that are kept, or those that aren't.
    pub fn select(&self, elements: &Elements, is_kept: bool) -> Elements {
        fn those<T: Clone>(items: &[T], marks: &[bool], wanted: bool) -> Vec<T> {
            let marked = items.iter().zip(marks);
            let chosen = marked.filter(|&(_, &mark)| mark == wanted);
            chosen.map(|(item, _)| item.clone()).collect()
        }
        Elements {
            statements: those(&elements.statements, &self.statements, is_kept),
            guards: those(&elements.guards, &self.guards, is_kept),
            arms: those(&elements.arms, &self.arms, is_kept),
        }
    }
}

pub(super) fn slots_of(elements: &Elements) -> Hits {
    let points = elements.statements.iter().chain(&elements.arms);
    let of_points = points.map(|point: &Point| &point.slots);
    let vectors = elements.guards.iter().flat_map(|guard| &guard.vectors);
    let all = of_points.chain(vectors.map(|vector| &vector.slots));
    all.flat_map(|slots| &slots.0).collect()
}

/// One revision's coverage, narrowed step by step to what it has in common with the other.
#[derive(Clone, Copy, Default)]
pub(super) struct Narrowed {
    pub whole: Share,
    /// Without the cases that only this revision tries.
    pub common: Share,
    /// That, of the code that both have.
    pub kept: Share,
}

impl Narrowed {
    pub fn plus(self, other: Self) -> Self {
        Self {
            whole: self.whole.plus(other.whole),
            common: self.common.plus(other.common),
            kept: self.kept.plus(other.kept),
        }
    }

    fn earned_by_own_cases(self) -> f64 {
        self.common.rise_to(self.whole)
    }
}

/// Of a function or a project, under one criterion.
#[derive(Clone, Copy, Default)]
pub(super) struct BothRevisions {
    pub base: Narrowed,
    pub head: Narrowed,
}

impl BothRevisions {
    /// Whether the shape of a function lifts its own coverage, or that of the `project` as it was
    /// before. Code that came or went decides neither.
    pub fn is_lifted_by_shape(&self, project: Share) -> bool {
        let Self { base, head } = self;
        let rise = base.whole.rise_to(head.whole);
        if rise > 0.0 && base.kept.rise_to(head.kept) > 0.0 {
            return true;
        }

        // Untested code that is joined stays at 0%, but weighs less in the project.
        let hides_gaps =
            head.kept.gaps() < base.kept.gaps() && head.whole.gaps() < base.whole.gaps();
        let project_after = project.without(base.whole).plus(head.whole);
        hides_gaps && rise >= 0.0 && project.rise_to(project_after) > 0.0
    }

    pub fn change(&self) -> Change {
        let Self { base, head } = *self;
        let mut change = Change {
            before: base.whole,
            after: head.whole,
            tests: 0.0,
            shape: 0.0,
            code: 0.0,
            no_longer_covered: base.whole.covered - base.common.covered,
            deleted: base.common.without(base.kept),
            kept_before: base.kept,
            kept_after: head.kept,
            added: head.common.without(head.kept),
            newly_covered: head.whole.covered - head.common.covered,
        };
        if base.whole.total > 0 && head.whole.total > 0 {
            change.tests = head.earned_by_own_cases() - base.earned_by_own_cases();
            change.shape = base.kept.rise_to(head.kept);
            change.code = base.common.rise_to(head.common) - change.shape;
        }
        change
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn share([covered, total]: [usize; 2]) -> Share {
        Share { covered, total }
    }

    fn both(base: [[usize; 2]; 3], head: [[usize; 2]; 3]) -> BothRevisions {
        let [base, head] = [base, head].map(|[whole, common, kept]| Narrowed {
            whole: share(whole),
            common: share(common),
            kept: share(kept),
        });
        BothRevisions { base, head }
    }

    #[test]
    fn the_causes_add_up_to_the_change() {
        let change = both([[1, 4]; 3], [[7, 8], [6, 8], [1, 2]]).change();
        assert_eq!(
            [change.tests, change.shape, change.code],
            [0.125, 0.25, 0.25]
        );
        assert_eq!((change.newly_covered, change.added), (1, share([5, 6])));
    }

    #[test]
    fn untested_code_lifts_the_project_when_it_is_joined_but_not_when_it_is_deleted() {
        let joined = both([[0, 4]; 3], [[0, 2]; 3]);
        assert!(joined.is_lifted_by_shape(share([2, 6])));
        assert!(!joined.is_lifted_by_shape(share([0, 6])));
        let deleted = both([[0, 4], [0, 4], [0, 2]], [[0, 2]; 3]);
        assert!(!deleted.is_lifted_by_shape(share([2, 6])));
    }
}
