//! Puts what the builds showed together into one measurement.

mod ignores;
mod lines;
mod originals;
mod variants;

pub(super) use ignores::add_ignore_comments;
pub(super) use originals::{CompiledSource, add_original};
pub(super) use variants::add_variants;
