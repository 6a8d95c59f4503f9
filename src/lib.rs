//! firmcov tells how much of a Java or Rust project's coverage is firm.
#![warn(missing_docs)]

mod cases;
#[doc(hidden)]
pub mod cli;
mod commands;
mod coverage;
mod derive;
mod digest;
mod edit;
mod engine;
mod error;
mod exposed;
mod files;
mod flaky;
mod formats;
mod fragility;
mod git;
mod ids;
mod language;
mod layout;
mod lsp;
mod os;
mod packing;
mod probe;
mod project;
mod report;
mod reuse;
mod rewrite;
mod sandbox;
mod settings;
mod shard;
mod source;
mod store;
mod syntax;
mod text;
mod workers;

pub use commands::{Run, import_coverage};
pub use coverage::{ConditionVector, CoverageCriterion, Criterion, Engine};
pub use error::{Error, ErrorKind, Result};
pub use formats::{CoveragePoint, LineCoverage};
pub use fragility::{Finding, FragilityIndex, Loss};
pub use language::Language;
pub use report::Report;
pub use rewrite::{Precondition, PreconditionCall};
