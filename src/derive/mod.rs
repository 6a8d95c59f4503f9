//! The `one-pass` engine. A variant behaves as the original does, so what it would cover follows
//! from what the original did: the steps of each guard, how the sides of a comparison stood, a
//! flag's own conditions, and which alternative of an arm matched. Nothing here builds or runs.

mod alternatives;
mod derivation;
mod expressions;
mod fewer_sites;
mod flags;
mod knowledge;
mod plan;
mod replay;
#[cfg(test)]
mod tests;
mod written_site;

pub(crate) use derivation::{Derivation, Underivable};
pub(crate) use fewer_sites::plan_from_records;
pub(crate) use plan::{ask_for, plan};
