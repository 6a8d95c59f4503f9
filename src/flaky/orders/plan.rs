//! Choosing the next order.

use std::collections::{BTreeSet, HashSet};

use fastrand::Rng;

use super::pairs::{Tried, Walk, Writer};
use super::suite::{Number, Suite};

/// How many orders are drafted, of which the best runs.
const DRAFTS: usize = 12;
/// How many tests are weighed for each place, so that a draft takes linear time.
const WINDOW: usize = 48;
/// How many statics one draft aims at.
const AIMS: usize = 24;
/// When this many shuffles give nothing new, every order of a small suite is taken to have run.
const SHUFFLES: usize = 2000;

/// How orders are chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Strategy {
    /// Try the most pairs that are still untried, those that share a static first.
    #[default]
    Pairs,
    /// Shuffle the classes, and the tests in each.
    Random,
}

pub(super) struct Planner<'a> {
    pub suite: &'a Suite,
    pub tried: &'a Tried<'a>,
    /// The orders that have run, which none may repeat.
    pub past: &'a HashSet<Vec<Number>>,
    /// The new tests that have yet to run first, and last.
    pub waiting: [BTreeSet<Number>; 2],
    pub rng: Rng,
}

impl Planner<'_> {
    pub fn random(&mut self) -> Option<Vec<Number>> {
        (0..SHUFFLES).find_map(|_| {
            let mut order = Vec::new();
            for process in self.suite.stretches(&self.suite.plain_order(), 0) {
                self.draft(process, 1, None, &mut order);
            }
            (!self.past.contains(&order)).then_some(order)
        })
    }

    /// Puts every pair of `order` the other way round, which finds what no static of ours explains.
    pub fn reversed(&self, order: &[Number]) -> Option<Vec<Number>> {
        let processes = self.suite.stretches(order, 0).into_iter();
        let reversed: Vec<Number> = processes
            .flat_map(|process| process.iter().rev().copied())
            .collect();
        (self.waiting.iter().all(BTreeSet::is_empty) && !self.past.contains(&reversed))
            .then_some(reversed)
    }

    pub fn best(&mut self) -> Option<Vec<Number>> {
        let aims = self.aims();
        let drafts: Vec<Vec<Number>> = (0..DRAFTS)
            .map(|draft| self.aimed(&aims, draft == 0))
            .collect();
        let weighed = drafts
            .into_iter()
            .filter(|order| !self.past.contains(order))
            .map(|order| (self.tried.gain_of_order(&order), order));
        weighed
            .max_by(|one, other| one.0.total_cmp(&other.0))
            .map(|(_, order)| order)
            .or_else(|| self.random())
    }

    /// For each static, the writers that some reader has yet to follow, with their promise.
    fn aims(&self) -> Vec<Vec<(Writer, f64)>> {
        let of_static = |(variable, shared): (usize, &super::suite::Static)| {
            let writers = shared.writers.keys().copied().map(Some).chain([None]);
            let promised = writers.map(|writer| {
                (
                    writer,
                    self.tried.promise(variable, writer, &shared.readers),
                )
            });
            promised.filter(|(_, promise)| *promise > 0.0).collect()
        };
        self.suite
            .statics
            .iter()
            .enumerate()
            .map(of_static)
            .collect()
    }

    fn aimed(&mut self, aims: &[Vec<(Writer, f64)>], most_promising: bool) -> Vec<Number> {
        let (mut order, mut walk) = (Vec::new(), Walk::new(self.suite));
        for process in self.suite.stretches(&self.suite.plain_order(), 0) {
            self.draft(process, 1, Some(&mut walk), &mut order);
        }
        let spread = if most_promising { 0.001 } else { 1.0 };
        let mut chosen: Vec<(f64, usize, Writer)> = Vec::new();
        for (variable, writers) in aims.iter().enumerate() {
            let jittered = writers.iter().map(|&(writer, promise)| {
                (promise * (1.0 - spread * self.rng.f64()), variable, writer)
            });
            chosen.extend(jittered.max_by(|one, other| one.0.total_cmp(&other.0)));
        }
        // The most promising goes last, so that it wins where two aims conflict.
        chosen.sort_by(|one, other| one.0.total_cmp(&other.0));
        for &(_, variable, writer) in &chosen[chosen.len().saturating_sub(AIMS)..] {
            order = self.with_readers_after(&order, variable, writer);
        }
        self.with_new_tests_at_the_ends(&order)
    }

    /// Shuffles a group into `order`. With a walk, each place goes to the test that gains most there.
    fn draft(
        &mut self,
        group: &[Number],
        depth: usize,
        mut walk: Option<&mut Walk>,
        order: &mut Vec<Number>,
    ) {
        if let &[test] = group {
            walk.into_iter()
                .for_each(|walk| walk.pass(self.suite, test));
            return order.push(test);
        }
        let mut members = self.suite.stretches(group, depth);
        self.rng.shuffle(&mut members);
        while !members.is_empty() {
            let is_test = |member: &[Number]| self.suite.test(member[0]).groups.len() <= depth;
            let best = walk
                .as_deref()
                .filter(|_| is_test(members[0]))
                .and_then(|walk| {
                    let gains = members
                        .iter()
                        .take(WINDOW)
                        .map(|member| self.tried.gain(walk, member[0]))
                        .enumerate();
                    gains.max_by(|one, other| one.1.total_cmp(&other.1))
                });
            let member = members.swap_remove(best.map_or(0, |(index, _)| index));
            self.draft(member, depth + 1, walk.as_deref_mut(), order);
        }
    }

    /// Moves the static's other writers out from between `writer` and its readers.
    fn with_readers_after(&self, order: &[Number], variable: usize, writer: Writer) -> Vec<Number> {
        let holds_writer = |tests: &[Number]| writer.is_some_and(|writer| tests.contains(&writer));
        let writes = |test: &Number| {
            self.suite
                .test(*test)
                .touches
                .iter()
                .find(|touch| touch.variable == variable)
                .map(|touch| touch.writes)
        };
        let own_class = writer.map(|writer| &self.suite.test(writer).groups);
        self.ranked(
            order,
            0,
            &|member| match member.iter().filter_map(writes).max()? {
                true if holds_writer(member) => Some(1),
                // The writers of its own class go before it, since the class can't be split.
                true if member.len() == 1
                    && Some(&self.suite.test(member[0]).groups) == own_class =>
                {
                    Some(0)
                }
                true => Some(3),
                false => Some(2),
            },
        )
    }

    fn with_new_tests_at_the_ends(&self, order: &[Number]) -> Vec<Number> {
        let (mut firsts, mut lasts) = (HashSet::new(), HashSet::new());
        for process in self.suite.stretches(order, 0) {
            let first = process.iter().find(|test| self.waiting[0].contains(test));
            firsts.extend(first);
            lasts.extend(
                process
                    .iter()
                    .rfind(|&test| self.waiting[1].contains(test) && Some(test) != first),
            );
        }
        let holds = |member: &[Number], tests: &HashSet<&Number>| {
            member.iter().any(|test| tests.contains(test))
        };
        self.ranked(order, 0, &|member| {
            Some(if holds(member, &firsts) {
                0
            } else {
                1 + u8::from(holds(member, &lasts))
            })
        })
    }

    /// In every group within a process, sorts the members that have a rank among their own places.
    fn ranked(
        &self,
        group: &[Number],
        depth: usize,
        rank: &dyn Fn(&[Number]) -> Option<u8>,
    ) -> Vec<Number> {
        let mut members = self.suite.stretches(group, depth);
        let ranks: Vec<(usize, u8)> = members
            .iter()
            .enumerate()
            .filter_map(|(place, member)| Some((place, rank(member)?)))
            .collect();
        if depth > 0 {
            let mut sorted: Vec<(u8, &[Number])> = ranks
                .iter()
                .map(|&(place, rank)| (rank, members[place]))
                .collect();
            sorted.sort_by_key(|(rank, _)| *rank);
            ranks
                .iter()
                .zip(sorted)
                .for_each(|(&(place, _), (_, member))| members[place] = member);
        }
        let mut order = Vec::with_capacity(group.len());
        for member in members {
            match member {
                [test] => order.push(*test),
                _ => order.extend(self.ranked(member, depth + 1, rank)),
            }
        }
        order
    }
}
