//! The faults of a probed file, each with the slots that record it.

use std::collections::HashMap;

use super::faults::{CHANGES_A_VALUE, OTHER_TYPE};
use super::slots::SlotMap;
use crate::cases::{Context, Doubter, FaultKind, FaultSite, Identifier, Typing};
use crate::coverage::{CaseId, Fault, Hits, MeasuredFile};
use crate::source::place;
use crate::syntax::Tree;

/// How a fault shows in the tests' hits.
#[derive(Clone, Copy)]
pub(crate) struct FaultSlots {
    /// It is reached. The runtime knows the fault by the address of this slot.
    pub reached: u32,
    pub changes_a_value: u32,
    other_type: u32,
    /// Its operand may just as well be an integer, as a side of `&` may.
    needs_proof_of_type: bool,
}

impl FaultSlots {
    /// `None` for a fault that isn't planted.
    pub fn of(site: FaultSite, slots: &SlotMap) -> Option<Self> {
        let first = slots.first_of_fault(site)?;
        Some(Self {
            reached: first,
            changes_a_value: first + CHANGES_A_VALUE,
            other_type: first + OTHER_TYPE,
            needs_proof_of_type: site.kind == FaultKind::Negate(Typing::Unknown),
        })
    }

    /// Whether the code has this fault at all, given all that the tests hit.
    pub fn is_present(self, all_hits: &Hits) -> bool {
        let may_apply = !self.needs_proof_of_type && !all_hits.contains(self.other_type);
        may_apply || all_hits.contains(self.reached)
    }
}

/// Describes each of `sites`, which are all those of the file.
pub(crate) fn describe_faults(
    file: &MeasuredFile,
    tree: &Tree,
    context: Context<'_>,
    sites: &[FaultSite],
) -> Vec<Fault> {
    let mut identifier = Identifier::new(&file.path, tree);
    let mut doubter = Doubter::new(context);
    // The initialisers of one class have the same key, and may have the same code.
    let mut namesakes: HashMap<CaseId, usize> = HashMap::new();
    let mut faults = Vec::new();
    for &site in sites {
        let place = place(tree, site.span(tree));
        let operator = site.kind.operator();
        let replacement = site.replacement(tree);
        let mut id = identifier.id_of_fault(place, operator, &replacement);
        let count = namesakes.entry(id.clone()).or_default();
        *count += 1;
        if *count > 1 {
            id = CaseId::of(&[id.as_str(), &count.to_string()]);
        }

        let function = file.function_at(place);
        faults.push(Fault {
            id,
            path: file.path.clone(),
            place,
            function: function.map(|index| file.functions[index].name.clone()),
            operator,
            replacement,
            doubt: doubter.doubt_of_fault(site, tree),
        });
    }
    faults
}
