//! Where flakily covered statements lie, and whether place, authors, age or churn explain them
//! (Vysali, McIntosh and Adams).

mod comparison;
mod dispersion;
mod explanation;
mod histogram;
mod history;
mod statements;

pub(crate) use comparison::{ALPHA, Comparison, Effect, Measure};
pub(crate) use dispersion::{Dispersion, Spread};
pub(crate) use explanation::{Explanation, Unexplained, explain};
pub(crate) use history::{CodeHistory, TestPlace};
