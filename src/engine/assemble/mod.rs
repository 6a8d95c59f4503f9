//! Puts what the builds showed together into one measurement.

mod ignores;
mod originals;
mod variants;

pub(super) use ignores::add_stale_ignores;
pub(super) use originals::add_original;
pub(super) use variants::add_variants;
