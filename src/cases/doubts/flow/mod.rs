//! Proves that a case can't happen, by one walk through its function.
//!
//! The walk gives each expression a symbolic value, and carries along what is known of those values
//! on the way to the current point. A value never changes, so a fact never goes stale: an assignment
//! only gives its variable another value. Each node is visited once. A loop forgets beforehand what
//! its body assigns, so there is no fixed point to seek.

mod arithmetic;
mod conditions;
mod expressions;
mod knowledge;
mod library;
mod loops;
mod names;
mod statements;
#[cfg(test)]
mod tests;
mod types;
mod values;
mod variables;
mod walk;

pub(super) use types::without_reference;
pub(in crate::cases) use variables::binding_of;
pub(super) use walk::{Claim, Proofs, prove};
