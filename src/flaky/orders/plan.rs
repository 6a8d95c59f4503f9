//! Choosing the next order.
//!
//! A framework runs a group, such as a class, in one piece. So an order is made by arranging the
//! members of each group, where a member is an inner group or a single test.

use std::collections::HashSet;

use fastrand::Rng;

use super::memory::Waiting;
use super::pairs::{Cursor, StaticState, TriedPairs};
use super::suite::{StaticId, Suite, TestIndex};

/// How many orders are drafted, of which the best runs.
const DRAFTS: usize = 12;

/// How many tests are weighed for each place, so that a draft takes linear time.
const WINDOW: usize = 48;

/// How many statics one draft aims at.
const MOST_AIMS: usize = 24;

/// When this many shuffles give nothing new, every order of a small suite is taken to have run.
const MOST_SHUFFLES: usize = 2000;

/// By how much of itself chance may lower a promise. In the first draft it only breaks ties.
const JITTER_OF_FIRST_DRAFT: f64 = 0.001;
const JITTER: f64 = 1.0;

/// The depth of the members of a process.
const WITHIN_PROCESS: usize = 1;

/// How orders are chosen.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum OrderStrategy {
    /// Try the most pairs that are still untried, those that share a static first.
    #[default]
    Pairs,
    /// Shuffle the classes, and the tests in each.
    Random,
}

/// A state of a static that some of its readers have yet to meet.
#[derive(Clone, Copy)]
struct Aim {
    state: StaticState,
    promise: f64,
}

/// Where a member goes, so that a static's readers follow one chosen writer.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Turn {
    /// It can't go after the readers, since the class that it shares with the writer is one piece.
    WriterInSameClass,
    ChosenWriter,
    Reader,
    OtherWriter,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Placing {
    First,
    Anywhere,
    Last,
}

pub(super) struct OrderPlanner<'a> {
    pub suite: &'a Suite,
    pub tried: &'a TriedPairs<'a>,
    /// No order may repeat one of these.
    pub past_orders: &'a HashSet<Vec<TestIndex>>,
    pub waiting: Waiting,
    pub random: Rng,
}

impl OrderPlanner<'_> {
    pub fn shuffled(&mut self) -> Option<Vec<TestIndex>> {
        for _ in 0..MOST_SHUFFLES {
            let order = self.suite.keeping_declared_orders(self.draft(None));
            if !self.past_orders.contains(&order) {
                return Some(order);
            }
        }
        None
    }

    /// Puts every pair of `order` the other way round, which finds what no known static explains.
    /// New tests have their turn first.
    pub fn reversed(&self, order: &[TestIndex]) -> Option<Vec<TestIndex>> {
        if !self.waiting.for_first.is_empty() || !self.waiting.for_last.is_empty() {
            return None;
        }
        let mut reversed = Vec::new();
        for process in self.suite.processes(order) {
            reversed.extend(process.iter().rev());
        }
        let reversed = self.suite.keeping_declared_orders(reversed);
        if self.past_orders.contains(&reversed) {
            return None;
        }
        Some(reversed)
    }

    /// Of several drafts, the one that tries most that is new.
    pub fn best(&mut self) -> Option<Vec<TestIndex>> {
        let aims: Vec<Vec<Aim>> = self
            .suite
            .static_ids()
            .map(|variable| self.aims_at(variable))
            .collect();

        let mut best = None;
        let mut best_gain = 0.0;
        for draft in 0..DRAFTS {
            let jitter = if draft == 0 {
                JITTER_OF_FIRST_DRAFT
            } else {
                JITTER
            };
            let order = self.aimed_draft(&aims, jitter);
            if self.past_orders.contains(&order) {
                continue;
            }
            let gain = self.tried.gain_of_order(&order);
            if gain >= best_gain {
                best = Some(order);
                best_gain = gain;
            }
        }
        best.or_else(|| self.shuffled())
    }

    fn aims_at(&self, variable: StaticId) -> Vec<Aim> {
        let shared = self.suite.shared(variable);
        let writers = shared.writers.keys().copied().map(Some);

        let mut aims = Vec::new();
        for writer in writers.chain([None]) {
            let state = StaticState { variable, writer };
            let promise = self.tried.promise(state, &shared.readers);
            if promise > 0.0 {
                aims.push(Aim { state, promise });
            }
        }
        aims
    }

    /// Pursues one of the aims at each static.
    fn aimed_draft(&mut self, aims: &[Vec<Aim>], jitter: f64) -> Vec<TestIndex> {
        let mut order = self.draft(Some(&mut Cursor::at_start(self.suite)));

        let mut chosen: Vec<Aim> = Vec::new();
        for at_one_static in aims {
            let jittered = at_one_static.iter().map(|aim| Aim {
                state: aim.state,
                promise: aim.promise * (1.0 - jitter * self.random.f64()),
            });
            chosen.extend(jittered.max_by(|one, other| one.promise.total_cmp(&other.promise)));
        }

        // The most promising goes last, so that it wins where two aims conflict.
        chosen.sort_by(|one, other| one.promise.total_cmp(&other.promise));
        for aim in &chosen[chosen.len().saturating_sub(MOST_AIMS)..] {
            order = self.rearranged(&order, &|member| self.turn_of(member, aim.state));
        }
        let order = self.with_new_tests_at_the_ends(&order);
        self.suite.keeping_declared_orders(order)
    }

    /// Shuffles every group. With a cursor, each place goes to the test that gains most there.
    fn draft(&mut self, mut cursor: Option<&mut Cursor>) -> Vec<TestIndex> {
        let mut order = Vec::new();
        for process in self.suite.processes(&self.suite.plain_order()) {
            self.draft_group(process, WITHIN_PROCESS, cursor.as_deref_mut(), &mut order);
        }
        order
    }

    fn draft_group(
        &mut self,
        group: &[TestIndex],
        depth: usize,
        mut cursor: Option<&mut Cursor>,
        order: &mut Vec<TestIndex>,
    ) {
        if let [test] = *group {
            if let Some(cursor) = cursor {
                cursor.move_past(test);
            }
            order.push(test);
            return;
        }

        let mut members = self.suite.members(group, depth);
        self.random.shuffle(&mut members);
        while !members.is_empty() {
            let are_single_tests = self.suite.test(members[0][0]).groups.len() <= depth;
            let next = match cursor.as_deref() {
                Some(cursor) if are_single_tests => self.most_gainful(&members, cursor),
                _ => 0,
            };
            let member = members.swap_remove(next);
            self.draft_group(member, depth + 1, cursor.as_deref_mut(), order);
        }
    }

    /// The position of the member that gains most at `cursor`; of equals, the last.
    fn most_gainful(&self, members: &[&[TestIndex]], cursor: &Cursor) -> usize {
        let mut best = 0;
        let mut best_gain = 0.0;
        for (position, member) in members.iter().take(WINDOW).enumerate() {
            let gain = self.tried.gain(cursor, member[0]);
            if gain >= best_gain {
                best = position;
                best_gain = gain;
            }
        }
        best
    }

    /// `None` for a member that doesn't use the static.
    fn turn_of(&self, member: &[TestIndex], aim: StaticState) -> Option<Turn> {
        let mut touches = member
            .iter()
            .flat_map(|&test| &self.suite.test(test).touches)
            .filter(|touch| touch.variable == aim.variable)
            .peekable();
        touches.peek()?;
        if !touches.any(|touch| touch.writes) {
            return Some(Turn::Reader);
        }

        let Some(writer) = aim.writer else {
            return Some(Turn::OtherWriter);
        };
        if member.contains(&writer) {
            Some(Turn::ChosenWriter)
        } else if let [test] = *member
            && self.suite.test(test).groups == self.suite.test(writer).groups
        {
            Some(Turn::WriterInSameClass)
        } else {
            Some(Turn::OtherWriter)
        }
    }

    /// In each process, one waiting test goes first and another last.
    fn with_new_tests_at_the_ends(&self, order: &[TestIndex]) -> Vec<TestIndex> {
        let mut firsts: HashSet<&TestIndex> = HashSet::new();
        let mut lasts: HashSet<&TestIndex> = HashSet::new();
        for process in self.suite.processes(order) {
            let first = process
                .iter()
                .find(|test| self.waiting.for_first.contains(test));
            let last = process
                .iter()
                .rfind(|&test| self.waiting.for_last.contains(test) && Some(test) != first);
            firsts.extend(first);
            lasts.extend(last);
        }

        self.rearranged(order, &|member| {
            if member.iter().any(|test| firsts.contains(test)) {
                Some(Placing::First)
            } else if member.iter().any(|test| lasts.contains(test)) {
                Some(Placing::Last)
            } else {
                Some(Placing::Anywhere)
            }
        })
    }

    /// In every group, sorts the members that have a rank among their own places.
    fn rearranged<R: Ord + Copy>(
        &self,
        order: &[TestIndex],
        rank_of: &impl Fn(&[TestIndex]) -> Option<R>,
    ) -> Vec<TestIndex> {
        let mut rearranged = Vec::with_capacity(order.len());
        for process in self.suite.processes(order) {
            self.rearrange_group(process, WITHIN_PROCESS, rank_of, &mut rearranged);
        }
        rearranged
    }

    fn rearrange_group<R: Ord + Copy>(
        &self,
        group: &[TestIndex],
        depth: usize,
        rank_of: &impl Fn(&[TestIndex]) -> Option<R>,
        order: &mut Vec<TestIndex>,
    ) {
        if let [test] = *group {
            order.push(test);
            return;
        }

        let mut members = self.suite.members(group, depth);
        let mut places = Vec::new();
        let mut ranked = Vec::new();
        for (place, &member) in members.iter().enumerate() {
            if let Some(rank) = rank_of(member) {
                places.push(place);
                ranked.push((rank, member));
            }
        }
        ranked.sort_by_key(|&(rank, _)| rank);
        for (place, (_, member)) in places.into_iter().zip(ranked) {
            members[place] = member;
        }

        for member in members {
            self.rearrange_group(member, depth + 1, rank_of, order);
        }
    }
}
