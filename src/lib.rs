//! firmcov tells how much of a Java or Rust project's coverage is firm.
#![warn(missing_docs)]

#[doc(hidden)]
pub mod cli;

mod coverage;

mod engine;

mod error;

mod formats;
mod fragility;

mod git;

mod flaky;

mod language;

mod probe;

mod project;

mod settings;

mod report;

mod sandbox;

mod rewrite;
mod shard;

mod syntax;

mod store;

pub use coverage::{Criterion, Engine};
pub use engine::Run;
pub use engine::import_coverage;
pub use error::{Error, ErrorKind, Result};
pub use formats::{CoveragePoint, LineCoverage};
pub use fragility::{Finding, FragilityIndex};
pub use language::Language;
pub use report::Report;
pub use rewrite::RuleGuard;
