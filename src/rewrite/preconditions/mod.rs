//! What a pattern can't say: named preconditions, each of which gives its reason when it refuses.
//!
//! `catalogue.rs` lists the built-in ones, and says when each holds.

mod bounds;
mod call;
mod catalogue;
mod copies;
mod declarations;
mod flags;
mod moves;
mod numbers;
mod own;
mod proof;
mod shapes;
mod trial;

pub(super) use call::Call;
pub(crate) use catalogue::precondition_manual;
pub(super) use copies::copyable;
pub use own::{Precondition, PreconditionCall};
pub(crate) use proof::Proof;
pub(super) use trial::Trial;
