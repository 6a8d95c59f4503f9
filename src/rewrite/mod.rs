//! Rules as data, and the one engine that applies them in both languages.

mod book;
mod examples;
mod ignored_code;
mod ignores;
mod observes;
mod pattern;
mod placement;
mod precedence;
mod preconditions;
mod rewritten;
mod rule;
mod rule_file;
mod site;
mod sites;
mod surroundings;
mod template;
mod temporaries;
mod values;
mod variant;

pub(crate) use book::{NamedRecipe, Recipe, RuleBook, default_rule_names};
pub(crate) use examples::try_examples;
pub(crate) use ignores::{Ignore, ignores};
pub(crate) use observes::{Observed, ObservedExpression, Resolution};
pub use preconditions::{Precondition, PreconditionCall};
pub(crate) use preconditions::{Proof, precondition_manual};
pub(crate) use rewritten::{Author, Rewritten};
pub(crate) use rule::Rule;
pub(crate) use site::{BoundKind, FoundSite, quoted_part};
pub(crate) use template::TEMPORARY;
pub(crate) use temporaries::without_temporaries;
pub(crate) use variant::{FileToRewrite, Rulings, SiteKey, parse_rewritten, rewrite};
