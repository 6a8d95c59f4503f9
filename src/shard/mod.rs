//! One machine's share of a run, the union of all shares, and the union of several builds.

mod agreement;
mod build;
mod build_agreement;
mod faults;
mod file;
mod merge;
#[cfg(test)]
mod tests;
mod union;
#[cfg(test)]
mod union_tests;

pub(crate) use build::Build;
pub(crate) use faults::FaultShard;
pub(crate) use file::{FILE, Shard, is_own, write};
pub(crate) use merge::merge;
