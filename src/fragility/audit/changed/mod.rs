//! Compares a function whose code has changed.
//!
//! Each pair of values here is that of the base and that of the head.

mod gains;
mod helpers;
mod kept;
mod matching;
mod refactorings;
mod rewording;
mod sources;

use std::collections::BTreeSet;

pub(super) use sources::Sources;

use super::results::Refactoring;
use super::shares::{Kept, slots_of};
use super::trials::Gains;

pub(super) struct Found<'a> {
    /// For the function and then each of its helpers: its unit, and what of it both revisions have.
    pub kept: [Vec<(usize, Kept)>; 2],
    pub gains: [Gains<'a>; 2],
    pub refactorings: BTreeSet<Refactoring>,
    /// Whether the base asks something that the head doesn't.
    pub drops_condition: bool,
}

/// `None` if a source doesn't parse, which leaves the function unmatched.
pub(super) fn compare<'a>(sources: &[Sources<'a>; 2], pair: [usize; 2]) -> Option<Found<'a>> {
    let mut outlines = helpers::outlines(sources, pair)?;
    let suites = sources.each_ref().map(|it| it.suite);
    let fates = matching::fates(&mut outlines, suites[1]);
    let views = [0, 1].map(|side| matching::View {
        here: &outlines[side],
        other: &outlines[1 - side],
        fates: &fates[side],
        other_fates: &fates[1 - side],
    });

    let kept = kept::in_both(views);
    let lost = gains::no_longer_tried(views[0], [suites[0], suites[1]]);
    let mut gained = gains::newly_tried(views[1], [suites[1], suites[0]]);

    // Of new code, the tests earn only what the same tests as before don't cover.
    for (member, kept) in outlines[1].members.iter().zip(&kept[1]) {
        let of_new_code = slots_of(&kept.select(&member.unit.elements, false));
        if !gained.trials.is_empty() {
            gained.slots |= &of_new_code;
        }
        gained.slots -= of_new_code & &suites[1].hits_of_same;
    }

    let [of_base, of_head] = kept;
    let kept = [(&outlines[0], of_base), (&outlines[1], of_head)].map(|(outline, kept)| {
        let units = outline.members.iter().map(|member| member.index);
        units.zip(kept).collect()
    });
    Some(Found {
        kept,
        gains: [lost, gained],
        drops_condition: (outlines[0].conditions.iter())
            .any(|it| it.decides() && outlines[1].asking(&it.fact).next().is_none()),
        refactorings: refactorings::leading_to(views[1]),
    })
}
