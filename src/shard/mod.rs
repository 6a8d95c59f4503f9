//! One machine's share of a run, and the union of all shares.

mod agreement;
mod file;
mod merge;
#[cfg(test)]
mod tests;

pub(crate) use file::{FILE, Shard, is_own, write};
pub(crate) use merge::merge;
