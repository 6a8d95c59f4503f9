//! Compares two revisions, function by function.

use std::collections::BTreeMap;

use super::functions;
use super::ledger::Ledger;
use super::pairs::compare_pairs;
use super::results::{Apart, Audit, AuditVerdict, TestChange};
use super::suites::{Revision, Suite};
use super::totals::Totals;
use super::trials::Wording;
use crate::coverage::{Criterion, Measurement, Unmeasured};

pub(crate) fn audit(
    base: &Revision,
    head: &Revision,
    criteria: &[Criterion],
    words: Wording,
) -> Audit {
    let units = [base, head].map(|revision| functions::units(&revision.measurement));
    let suites = Suite::both(base, head);
    let pairing = functions::pair(&units[0], &units[1]);
    let mut ledgers = [0, 1].map(|side| Ledger::new(&units[side], &suites[side]));
    let compared = compare_pairs(&pairing, &mut ledgers, words);

    let [deleted, added] = [0, 1].map(|side| ledgers[side].unmatched());
    ledgers[1].credit_added_tests(&added);
    let totals = Totals::new(&ledgers, criteria);
    let mut changes = totals.function_changes(compared);
    changes.sort_by_key(|it| {
        (
            it.inflated.is_empty(),
            !it.changed,
            it.path.clone(),
            it.line,
        )
    });

    let is_inflated = changes.iter().any(|change| !change.inflated.is_empty());
    Audit {
        verdict: if is_inflated {
            AuditVerdict::Inflated
        } else {
            AuditVerdict::Clean
        },
        criteria: (totals.project.iter())
            .map(|(&criterion, shares)| (criterion, shares.change()))
            .collect(),
        cases: totals.cases(&totals.everything),
        tests: TestChange {
            added: suites[1].own_tests(),
            edited: suites[1].edited_tests(),
            removed: suites[0].own_tests(),
        },
        functions: changes,
        deleted: deleted.iter().map(|&at| Apart::of(&units[0][at])).collect(),
        added: added.iter().map(|&at| Apart::of(&units[1][at])).collect(),
        unparsed: unparsed_in_either(&base.measurement, &head.measurement),
    }
}

fn unparsed_in_either(base: &Measurement, head: &Measurement) -> Vec<Unmeasured> {
    let mut by_path = BTreeMap::new();
    let unmeasured = base.unmeasured.iter().chain(&head.unmeasured);
    for file in unmeasured.filter(|code| code.unparsed) {
        by_path.insert(&file.path, file.clone());
    }
    by_path.into_values().collect()
}
