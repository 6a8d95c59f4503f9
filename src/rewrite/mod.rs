//! Rules as data, and the one engine that applies them in both languages.

mod book;
mod edit;
mod examples;
mod ignores;
mod pattern;
mod placement;
mod precedence;
mod preconditions;
mod rule;
mod sites;
mod template;
mod values;
mod variant;

pub(crate) use book::{Recipe, RuleBook};
pub(crate) use edit::{Edit, Origins, Piece, apply};
pub(crate) use examples::try_examples;
pub(crate) use ignores::ignores;
pub use preconditions::{Precondition, PreconditionCall};
pub(crate) use preconditions::{Proof, precondition_manual};
pub(crate) use rule::Rule;
pub(crate) use sites::{FoundSite, quoted_part};
pub(crate) use template::TEMPORARY;
pub(crate) use variant::{Author, Rewritten, Rulings, Subject, rewrite};
