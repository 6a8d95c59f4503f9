//! firmcov tells how much of a Java or Rust project's coverage is firm.
#![warn(missing_docs)]

#[doc(hidden)]
pub mod cli;

mod coverage;

mod error;

mod git;

mod flaky;

mod language;

mod project;

mod sandbox;

mod store;

pub use error::{Error, ErrorKind, Result};
pub use language::Language;
