//! Decides which JVM runs which of the listed tests, and when.
//!
//! The answer follows from the listing, the recorded times and the number of processors alone.

mod assignments;
mod links;
mod sharing;
#[cfg(test)]
mod tests;
mod times;

use std::collections::{BTreeMap, HashSet};
use std::time::Duration;

pub(super) use assignments::Assignment;
use links::{Links, Tie};
use sharing::{Cluster, Piece, share_out};
use times::JVM_START;
pub(super) use times::are_quick;

use super::allowance::{Allowance, processors};
use super::ids::outermost_class_of;
use super::launch::JvmLaunch;
use super::listing::{ListedTest, TestGroup};
use crate::project::forking::Forking;

/// However many processors there are, a further JVM must save this much.
const LEAST_PRICE: Duration = Duration::from_millis(200);

/// JVMs that run side by side. The next stage begins when all have ended.
pub(super) type Stage = Vec<Assignment>;

/// All that is listed under one id.
struct Entry<'a> {
    id: &'a str,
    listings: Vec<&'a ListedTest>,
    /// The index of the group of each listing.
    groups: Vec<usize>,
    time: Duration,
}

/// `groups` is the listing of `classes`.
pub(super) fn stages(
    launch: &JvmLaunch,
    classes: &[String],
    groups: &[TestGroup],
    allowance: Allowance,
    forking: &Forking,
) -> Vec<Stage> {
    let mut entries = entries_of(groups);
    let has_times = times::estimate(&mut entries, launch, forking);
    let scheduler = Scheduler {
        launch,
        groups,
        entries: &entries,
        allowance,
        links: Links::new(entries.len()),
    };
    let stages = scheduler.stages(has_times);

    let mut shares: Vec<HashSet<&str>> = Vec::new();
    for share in stages.iter().flatten() {
        shares.push(share.tests.iter().map(|&test| entries[test].id).collect());
    }
    let mut assignments =
        assignments::assign(launch, classes, groups, &shares, stages[0].len()).into_iter();
    let sizes = stages.iter().map(Vec::len);
    sizes
        .map(|size| assignments.by_ref().take(size).collect())
        .collect()
}

/// By id, since a framework may list its tests in any order.
fn entries_of(groups: &[TestGroup]) -> Vec<Entry<'_>> {
    let mut entries = BTreeMap::new();
    for (index, group) in groups.iter().enumerate() {
        for test in &group.tests {
            let entry = entries.entry(&test.id).or_insert_with(|| Entry {
                id: &test.id,
                listings: Vec::new(),
                groups: Vec::new(),
                time: Duration::ZERO,
            });
            entry.listings.push(test);
            entry.groups.push(index);
        }
    }
    entries.into_values().collect()
}

/// Joins the tests into ever larger sets: pieces, then clusters, then turns.
struct Scheduler<'a> {
    launch: &'a JvmLaunch,
    groups: &'a [TestGroup],
    entries: &'a [Entry<'a>],
    allowance: Allowance,
    links: Links<'a>,
}

impl<'a> Scheduler<'a> {
    /// There is at least one, with at least one share.
    fn stages(mut self, has_times: bool) -> Vec<Vec<Piece>> {
        let pieces = self.pieces();
        let (isolated, clusters): (Vec<_>, Vec<_>) = self
            .clusters(pieces)
            .into_iter()
            .partition(|cluster| self.listings_in(cluster).any(|test| test.is_isolated));
        let (mut free, taking_turns): (Vec<_>, Vec<_>) = clusters
            .into_iter()
            .partition(|cluster| self.turns_in(cluster).next().is_none());
        let turns = self.turns(taking_turns);

        let most = self.allowance.jvms;
        let price = LEAST_PRICE.max(JVM_START / processors() as u32);
        let is_only_turn = free.is_empty() && turns.len() == 1;
        let mut later_stages = Vec::new();
        let mut one_by_one = Vec::new();
        for turn in turns {
            let pieces = turn.concat();
            let is_one_turn = self.is_one_turn(&pieces);
            if is_one_turn && is_only_turn {
                free = turn;
                continue;
            }
            let whole = Piece::joining(&pieces);
            let sharing = share_out(&turn, most, price);
            if is_one_turn && sharing.time + JVM_START < whole.time {
                later_stages.push(sharing.shares);
            } else {
                one_by_one.push(whole);
            }
        }
        if !one_by_one.is_empty() {
            free.push(vec![Piece::joining(&one_by_one)]);
        }

        // Without times, the project's own settings are the best guide to what pays.
        let price = if has_times { price } else { Duration::ZERO };
        let mut stages = vec![share_out(&free, most, price).shares];
        stages.extend(later_stages);
        add_isolated(&mut stages, Piece::joining(isolated.iter().flatten()));
        if stages.len() > 1 {
            stages.retain(|stage| !stage[0].tests.is_empty());
        }
        stages
    }

    fn pieces(&mut self) -> Vec<Piece> {
        let entries = self.entries;
        let listings = entries.iter().flat_map(|entry| &entry.listings);
        let written: HashSet<&String> = listings.flat_map(|it| &it.written_resources).collect();

        for (test, entry) in entries.iter().enumerate() {
            if !self.leaves_class(entry) {
                self.tie_to_classes(test);
            }
            for (listing, &group) in entry.listings.iter().zip(&entry.groups) {
                if self.groups[group].starting_class.is_empty() {
                    self.links.tie(test, Tie::Group(group));
                }
                if !listing.strand.is_empty() {
                    self.links.tie(test, Tie::Strand(&listing.strand));
                }
                if !listing.context.is_empty() {
                    self.tie_to_context(test, &listing.context);
                }
                let resources = listing.read_resources.iter();
                for resource in resources.chain(&listing.written_resources) {
                    if written.contains(resource) {
                        self.links.tie(test, Tie::Resource(resource));
                    }
                }
            }
        }

        let sets = self.links.gather(0..entries.len(), |&test| test);
        let piece_of = |tests: Vec<usize>| Piece {
            time: tests.iter().map(|&test| entries[test].time).sum(),
            tests,
        };
        sets.into_iter().map(piece_of).collect()
    }

    fn leaves_class(&self, entry: &Entry) -> bool {
        // Where each class gets a JVM, it must be known which one starts the test.
        let mut groups = entry.groups.iter().map(|&group| &self.groups[group]);
        let has_unknown_start = groups.any(|group| group.starting_class.is_empty());
        self.allowance.parts_methods
            && entry.listings.iter().all(|test| test.leaves_class)
            && !(self.launch.isolates_classes && has_unknown_start)
    }

    /// Classes that each get a JVM share no context anyway.
    fn tie_to_context(&mut self, test: usize, context: &'a str) {
        if self.launch.isolates_classes {
            self.tie_to_classes(test);
        } else {
            self.links.tie(test, Tie::Context(context));
        }
    }

    fn tie_to_classes(&mut self, test: usize) {
        let entry = &self.entries[test];
        let own_class = outermost_class_of(entry.id);
        self.links.tie(test, Tie::Class(own_class));
        for &group in &entry.groups {
            let class = outermost_class_of(&self.groups[group].starting_class);
            if !class.is_empty() {
                self.links.tie(test, Tie::Class(class));
            }
        }
    }

    fn clusters(&mut self, pieces: Vec<Piece>) -> Vec<Cluster> {
        for test in 0..self.entries.len() {
            self.tie_to_classes(test);
        }
        self.links.gather(pieces, |piece| piece.tests[0])
    }

    /// A cluster that has tests of several turns joins those.
    fn turns(&mut self, clusters: Vec<Cluster>) -> Vec<Vec<Cluster>> {
        for cluster in &clusters {
            let turns: Vec<&str> = self.turns_in(cluster).collect();
            for turn in turns {
                self.links.tie(cluster[0].tests[0], Tie::Turn(turn));
            }
        }
        self.links.gather(clusters, |cluster| cluster[0].tests[0])
    }

    fn is_one_turn(&self, pieces: &[Piece]) -> bool {
        self.turns_in(pieces).collect::<HashSet<_>>().len() == 1
    }

    fn turns_in(&self, pieces: &[Piece]) -> impl Iterator<Item = &'a str> {
        let turns = self.listings_in(pieces).map(|test| test.turn.as_str());
        turns.filter(|turn| !turn.is_empty() && !self.allowance.parts_classes)
    }

    fn listings_in(&self, pieces: &[Piece]) -> impl Iterator<Item = &'a ListedTest> {
        let tests = pieces.iter().flat_map(|piece| &piece.tests);
        tests.flat_map(|&test| self.entries[test].listings.iter().copied())
    }
}

/// A JVM that runs alone can take them along.
fn add_isolated(stages: &mut Vec<Vec<Piece>>, isolated: Piece) {
    if let [only] = stages[0].as_mut_slice() {
        *only = Piece::joining([&*only, &isolated]);
    } else if !isolated.tests.is_empty() {
        stages.push(vec![isolated]);
    }
}
