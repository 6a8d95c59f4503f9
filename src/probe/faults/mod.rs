//! The switches of planted faults. With its fault off, each acts as the user's code did.

mod java;
mod rust;

use super::prober::Prober;
use crate::cases::{FaultSite, other_operator};
use crate::ids::SiteId;
use crate::language::Language;

/// A fault's first slot says that it is reached.
pub(super) const SLOTS_OF_A_FAULT: u32 = 3;
pub(super) const CHANGES_A_VALUE: u32 = 1;
/// It met a type that it doesn't apply to, as where `+` joins strings.
pub(super) const OTHER_TYPE: u32 = 2;

/// The first bytes of the runtime's memory say which fault is on, and hold no slot.
pub(crate) const CONTROL_BYTES: u32 = 16;

/// The edits of a fault belong to the site of its index, so that a compiler's error leads back to
/// it.
pub(super) fn plant_faults(prober: &mut Prober<'_>, faults: &[FaultSite]) {
    for (index, &site) in faults.iter().enumerate() {
        prober.insertions.site = Some(SiteId(index));
        let Some(slot) = prober.address_of_fault(site) else {
            continue;
        };
        match prober.tree.language {
            Language::Java => java::plant(prober, site, slot),
            Language::Rust => rust::plant(prober, site, slot),
        };
    }
    prober.insertions.site = None;
}

/// The characters by which the runtimes know an operator on numbers, and the fault's.
fn characters_of(operator: &str) -> Option<(char, char)> {
    let character = |operator: &str| match operator {
        ">>>" => Some('u'),
        _ => operator.chars().next(),
    };
    Some((character(operator)?, character(other_operator(operator)?)?))
}
