//! Chooses the repairs that mend the failing gates, at as little cost as a greedy search finds.

use std::collections::{BTreeSet, HashMap};

use serde::Serialize;

use super::orders::RepairCandidate;
use super::shortfalls::Shortfalls;
use crate::coverage::{Criterion, Hits};
use crate::fragility::Gate;

/// What the first repairs of an order do for one failing gate.
#[derive(Clone, Debug, Serialize)]
pub(crate) struct GateOutlook {
    pub gate: Gate,
    pub criterion: Option<Criterion>,
    pub limit: f64,
    pub value: f64,
    /// Its value after each of the repairs that were chosen for the gates.
    pub after_each: Vec<f64>,
    /// After how many of them it meets its limit. `None` if repairing every flaky test won't do.
    pub met_after: Option<usize>,
}

#[derive(Default)]
pub(super) struct Mending {
    /// Positions among the candidates.
    pub repairs: Vec<usize>,
    pub outlooks: Vec<GateOutlook>,
}

pub(super) fn mend(
    shortfalls: &Shortfalls,
    candidates: &[RepairCandidate],
    robust_hits: &Hits,
) -> Mending {
    if shortfalls.gates.is_empty() {
        return Mending::default();
    }
    let search = Search::new(shortfalls, candidates, robust_hits);
    let everything = search.after(0..candidates.len());
    let all_gates: Vec<usize> = (0..shortfalls.gates.len()).collect();
    let mut mendable = all_gates.clone();
    mendable.retain(|&gate| search.lack(&everything.firm, &[gate]) == 0);

    // A gate that repairs can make hold comes before one that they only bring nearer.
    let mut repairs = Vec::new();
    for gates in [mendable, all_gates] {
        let settled = repairs.len();
        search.extend(&mut repairs, &gates);
        search.drop_needless(&mut repairs, settled, &gates);
    }
    let outlooks = search.outlooks(&repairs);
    Mending { repairs, outlooks }
}

/// How things stand after some repairs.
struct State {
    hits: Hits,
    /// By prospect.
    gained: Vec<usize>,
    /// By quota.
    firm: Vec<usize>,
}

struct Search<'a> {
    shortfalls: &'a Shortfalls<'a>,
    candidates: &'a [RepairCandidate<'a>],
    robust_hits: &'a Hits,
    /// By candidate, the prospects in which it does what no robust test does.
    touched: Vec<BTreeSet<usize>>,
    /// Two candidates that may each hold half of an MC/DC pair.
    pairs: BTreeSet<[usize; 2]>,
}

impl<'a> Search<'a> {
    fn new(
        shortfalls: &'a Shortfalls<'a>,
        candidates: &'a [RepairCandidate<'a>],
        robust_hits: &'a Hits,
    ) -> Self {
        let mut hitters: HashMap<u32, Vec<usize>> = HashMap::new();
        for (position, candidate) in candidates.iter().enumerate() {
            for slot in &candidate.flaky_hits {
                hitters.entry(slot).or_default().push(position);
            }
        }
        let hitters_of = |slots: &[u32]| -> Vec<usize> {
            let known = slots.iter().filter_map(|slot| hitters.get(slot));
            known.flatten().copied().collect()
        };

        let mut touched = vec![BTreeSet::new(); candidates.len()];
        for (index, prospect) in shortfalls.prospects.iter().enumerate() {
            for position in prospect.ways().iter().flat_map(|way| hitters_of(&way.0)) {
                touched[position].insert(index);
            }
        }

        // Of the tests that take one way through a guard, the most promising stands for all.
        let promise = |position: usize| touched[position].len() as f64 / candidates[position].cost;
        let by_promise = |&one: &usize, &other: &usize| {
            promise(one)
                .total_cmp(&promise(other))
                .then(other.cmp(&one))
        };
        let mut pairs = BTreeSet::new();
        for prospect in shortfalls.prospects.iter().filter(|it| it.counts_pairs()) {
            let ways = prospect.ways().into_iter();
            let best = ways.filter_map(|way| hitters_of(&way.0).into_iter().max_by(by_promise));
            let best: BTreeSet<usize> = best.collect();
            for &first in &best {
                pairs.extend(best.range(first + 1..).map(|&second| [first, second]));
            }
        }
        Self {
            shortfalls,
            candidates,
            robust_hits,
            touched,
            pairs,
        }
    }

    fn after(&self, repairs: impl IntoIterator<Item = usize>) -> State {
        let mut hits = self.robust_hits.clone();
        for position in repairs {
            hits |= &self.candidates[position].flaky_hits;
        }
        let quotas = self.shortfalls.quotas.iter();
        let mut firm: Vec<usize> = quotas.map(|quota| quota.firm).collect();
        let mut gained = Vec::new();
        for prospect in &self.shortfalls.prospects {
            let gain = prospect.gain(&hits);
            firm[prospect.quota] += gain;
            gained.push(gain);
        }
        State { hits, gained, firm }
    }

    /// How many elements and cases these gates are short of their limits. What goes past a limit
    /// counts for nothing.
    fn lack(&self, firm: &[usize], gates: &[usize]) -> usize {
        let quotas = self.shortfalls.quotas.iter().zip(firm);
        quotas
            .filter(|(quota, _)| gates.contains(&quota.gate))
            .map(|(quota, &firm)| quota.needed.saturating_sub(firm))
            .sum()
    }

    /// By how much these further repairs lessen the lack, for their cost.
    fn worth(&self, state: &State, tests: &[usize], gates: &[usize]) -> f64 {
        let mut touched = BTreeSet::new();
        for &position in tests {
            touched.extend(self.touched[position].iter().copied());
        }
        if touched.is_empty() {
            return 0.0;
        }

        let mut hits = state.hits.clone();
        let mut cost = 0.0;
        for &position in tests {
            hits |= &self.candidates[position].flaky_hits;
            cost += self.candidates[position].cost;
        }
        let mut firm = state.firm.clone();
        for index in touched {
            let prospect = &self.shortfalls.prospects[index];
            firm[prospect.quota] += prospect.gain(&hits) - state.gained[index];
        }
        (self.lack(&state.firm, gates) - self.lack(&firm, gates)) as f64 / cost
    }

    /// Adds the test or the pair that is worth most, until none is worth anything.
    fn extend(&self, repairs: &mut Vec<usize>, gates: &[usize]) {
        let singles = (0..self.candidates.len()).map(|position| vec![position]);
        let moves = singles.chain(self.pairs.iter().map(|pair| pair.to_vec()));
        let mut moves: Vec<Move> = moves.map(Move::unweighed).collect();
        let counts_pairs = !self.pairs.is_empty();
        loop {
            let state = self.after(repairs.iter().copied());
            if self.lack(&state.firm, gates) == 0 {
                return;
            }
            moves.retain(|it| !it.tests.iter().any(|test| repairs.contains(test)));

            let mut best = None;
            let mut best_worth = 0.0;
            for (index, candidate) in moves.iter_mut().enumerate() {
                // Without pairs, no repair is worth more for another having been made.
                if counts_pairs || candidate.last_worth > best_worth {
                    candidate.last_worth = self.worth(&state, &candidate.tests, gates);
                }
                if candidate.last_worth > best_worth {
                    best = Some(index);
                    best_worth = candidate.last_worth;
                }
            }
            match best {
                Some(index) => repairs.extend(&moves[index].tests),
                None => return,
            }
        }
    }

    /// Later choices may do all that an earlier one did. The first `settled` stay.
    fn drop_needless(&self, repairs: &mut Vec<usize>, settled: usize, gates: &[usize]) {
        let lack = self.lack(&self.after(repairs.iter().copied()).firm, gates);
        for index in (settled..repairs.len()).rev() {
            let without = repairs.iter().filter(|&&other| other != repairs[index]);
            if self.lack(&self.after(without.copied()).firm, gates) == lack {
                repairs.remove(index);
            }
        }
    }

    fn outlooks(&self, repairs: &[usize]) -> Vec<GateOutlook> {
        let firm_by_step: Vec<Vec<usize>> = (0..=repairs.len())
            .map(|made| self.after(repairs[..made].iter().copied()).firm)
            .collect();
        let mut outlooks = Vec::new();
        for (gate, verdict) in self.shortfalls.gates.iter().enumerate() {
            let values = firm_by_step.iter().map(|firm| self.value(gate, firm));
            outlooks.push(GateOutlook {
                gate: verdict.gate,
                criterion: verdict.criterion,
                limit: verdict.limit,
                value: self.value(gate, &firm_by_step[0]),
                after_each: values.skip(1).collect(),
                met_after: (firm_by_step.iter()).position(|firm| self.lack(firm, &[gate]) == 0),
            });
        }
        outlooks
    }

    /// The figure that a gate judges.
    fn value(&self, gate: usize, firm: &[usize]) -> f64 {
        if self.shortfalls.gates[gate].gate == Gate::NoNewFindings {
            return self.lack(firm, &[gate]) as f64;
        }
        let quotas = self.shortfalls.quotas.iter().zip(firm);
        quotas
            .filter(|(quota, _)| quota.gate == gate && quota.total > 0)
            .map(|(quota, &firm)| firm as f64 / quota.total as f64)
            .fold(1.0, f64::min)
    }
}

/// One repair, or two that are weighed together.
struct Move {
    tests: Vec<usize>,
    last_worth: f64,
}

impl Move {
    fn unweighed(tests: Vec<usize>) -> Self {
        Self {
            tests,
            last_worth: f64::INFINITY,
        }
    }
}
