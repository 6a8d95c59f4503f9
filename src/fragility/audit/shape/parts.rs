//! The share of a measurement that belongs to one function.

use crate::coverage::{Case, Elements, Guard};

/// What is measured of one function.
#[derive(Default)]
pub(crate) struct Parts<'a> {
    /// Its statements are in the order of the source, an outer one before those inside it.
    pub elements: Elements,
    /// Its guards under `inline-flag`, which shows the conditions that a flag hides.
    pub inlined: Vec<&'a Guard>,
    pub cases: Vec<&'a Case>,
}
