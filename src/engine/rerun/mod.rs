//! The `rerun` engine, which is the paper's method and the reference: each variant is built and
//! tested.

mod reverting;
mod variant;

pub(super) use reverting::{Fault, Scrutiny, VariantAttempt, revert_faulty_sites};
pub(super) use variant::{TestedVariant, test_variants};
