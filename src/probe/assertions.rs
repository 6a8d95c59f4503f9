//! Keeps the probes in an assertion's condition out of its message.

use super::prober::Prober;
use crate::edit::Edit;

pub(super) fn keep_messages(prober: &mut Prober<'_>) {
    for (condition, message) in prober.tree.implied_messages() {
        if prober.slots.has_probes_in(condition) {
            let edit = Edit::around(condition.span(), "", format!(", {message:?}"));
            prober.insertions.edit_round_operand(condition, edit);
        }
    }
}
