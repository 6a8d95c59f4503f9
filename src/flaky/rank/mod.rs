//! Which flaky test to repair first: GreedyFlake, beside its four baselines (Vysali, McIntosh and
//! Adams). Where a gate fails, the repairs that mend it come first.

mod costs;
mod curves;
#[cfg(test)]
mod gate_tests;
mod index;
mod mending;
mod orders;
mod ranking;
mod shortfalls;
mod tally;
#[cfg(test)]
mod tests;

pub(crate) use costs::Costs;
pub(crate) use mending::GateOutlook;
pub(crate) use ranking::{Ranking, rank, rank_for_gates};
pub(crate) use shortfalls::JudgedGates;
