//! The faults that can be planted in a source. Bounds and negations stand where the cases do.

mod constants;
mod finder;
mod site;
#[cfg(test)]
mod tests;

pub(crate) use constants::{Constant, ResultType};
pub(crate) use finder::find_fault_sites;
pub(crate) use site::{FaultKind, FaultSite, other_operator};
