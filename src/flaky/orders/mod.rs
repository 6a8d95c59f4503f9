//! The search for tests that depend on the order, a few rounds at a time, after Darnell and
//! Philips's iDSpeedy.
//!
//! It starts no process itself: an [`OrderRunner`] runs the orders.

mod dependence;
mod diagnose;
mod memory;
mod pairs;
mod plan;
mod recheck;
mod runner;
mod scope;
mod search;
mod statics;
mod suite;
#[cfg(test)]
mod tests;

pub(crate) use dependence::{DependenceKind, OrderDependence};
pub(crate) use memory::SearchMemory;
pub(crate) use pairs::{PairCount, PairCounts};
pub(crate) use plan::OrderStrategy;
pub(crate) use runner::{OrderRunner, RanTest};
pub(crate) use scope::{SearchFlags, SearchScope, ToolCommand};
pub(crate) use search::{Search, StandingFinding};
pub(crate) use suite::Suite;
