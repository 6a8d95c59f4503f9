//! What is counted, what each test hit, and the four criteria. Plain data: no files, no processes.

mod criteria;
mod elements;
mod measurement;

pub use criteria::Criterion;
pub(crate) use criteria::*;
pub(crate) use elements::*;
pub use measurement::Engine;
pub(crate) use measurement::*;
