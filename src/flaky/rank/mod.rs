//! Which flaky test to repair first: GreedyFlake, beside its four baselines (Vysali, McIntosh and
//! Adams).

mod costs;
mod curves;
mod index;
mod orders;
mod ranking;
mod tally;
#[cfg(test)]
mod tests;

pub(crate) use costs::Costs;
pub(crate) use ranking::{Ranking, rank};
