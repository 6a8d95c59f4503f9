//! Splits a change in coverage into its causes.

use super::results::{Change, Share};

/// One revision's coverage, narrowed step by step to what it has in common with the other.
#[derive(Clone, Copy, Default)]
pub(super) struct Narrowed {
    pub whole: Share,
    /// Of the code that both have.
    pub kept: Share,
    /// Of that code, by the cases that both try.
    pub common: Share,
}

impl Narrowed {
    fn add(&mut self, other: Self) {
        self.whole.add(other.whole);
        self.kept.add(other.kept);
        self.common.add(other.common);
    }
}

/// Of a function or a project, under one criterion.
#[derive(Clone, Copy, Default)]
pub(super) struct BothRevisions {
    pub base: Narrowed,
    pub head: Narrowed,
}

impl BothRevisions {
    pub fn add(&mut self, other: Self) {
        self.base.add(other.base);
        self.head.add(other.head);
    }

    /// Whether coverage rose, and not only through code that came or went.
    pub fn has_risen(&self) -> bool {
        self.base.whole.rise_to(self.head.whole) > 0.0
            && self.base.kept.rise_to(self.head.kept) > 0.0
    }

    pub fn change(&self) -> Change {
        let Self { base, head } = self;
        let mut change = Change {
            before: base.whole,
            after: head.whole,
            tests: 0.0,
            shape: 0.0,
            code: 0.0,
        };
        if base.whole.total > 0 && head.whole.total > 0 {
            let of_kept_code = base.kept.rise_to(head.kept);
            change.shape = base.common.rise_to(head.common);
            change.tests = of_kept_code - change.shape;
            change.code = base.whole.rise_to(head.whole) - of_kept_code;
        }
        change
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_causes_add_up_to_the_change() {
        let narrowed = |[whole, kept, common]: [usize; 3]| {
            let share = |covered| Share { covered, total: 8 };
            Narrowed {
                whole: share(whole),
                kept: share(kept),
                common: share(common),
            }
        };
        let change = BothRevisions {
            base: narrowed([1, 1, 1]),
            head: narrowed([8, 4, 2]),
        }
        .change();
        assert_eq!(
            [change.shape, change.tests, change.code],
            [0.125, 0.25, 0.5]
        );
    }
}
