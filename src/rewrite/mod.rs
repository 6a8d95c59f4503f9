//! Rules as data, and the one engine that applies them in both languages.

mod book;
mod edit;
mod examples;
mod guards;
mod ignores;
mod pattern;
mod rule;
mod sites;
mod template;
mod values;
mod variant;

pub(crate) use book::{Recipe, RuleBook};
pub(crate) use edit::{Edit, Origins, Piece, apply};
pub(crate) use examples::try_examples;
pub use guards::RuleGuard;
pub(crate) use guards::{Proof, guard_manual};
pub(crate) use ignores::ignores;
pub(crate) use rule::Rule;
pub(crate) use sites::{Site, subject};
pub(crate) use template::TEMPORARY;
pub(crate) use variant::{Author, Rewritten, Rulings, Subject, rewrite};
