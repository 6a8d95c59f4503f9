//! The cases that the variants show in a file: which of them the original has too, and which they
//! add.

use std::collections::{BTreeMap, HashMap};

use super::selection::JudgedPart;
use crate::coverage::{Case, CaseId, CaseKind, Fate, MeasuredFile, Measurement, Place, Site};
use crate::rewrite::default_rule_names;

/// One rule's account of a case. Several rules, or several copies of a site, may speak of one case.
#[derive(Clone, Copy)]
pub(super) struct Account<'m> {
    pub rule: &'m str,
    /// Whether the user asked for the rule by its name, and not as one of the default rules.
    is_named: bool,
    pub site: &'m Site,
    pub case: &'m Case,
}

/// Tells one case from all others in its file. In this order, cases follow the source.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct CaseKey<'m> {
    place: Place,
    kind: &'m CaseKind,
    id: &'m CaseId,
}

/// For each file of the measurement.
pub(super) fn accounts_by_file(measurement: &Measurement) -> Vec<Vec<Account<'_>>> {
    let variants = &measurement.variants;
    let has_all_defaults = default_rule_names().all(|it| variants.iter().any(|v| v.name == it));
    let mut by_file = vec![Vec::new(); measurement.files.len()];
    for variant in variants {
        let is_default = has_all_defaults && default_rule_names().any(|it| it == variant.name);
        for site in variant.sites.iter().filter(|it| it.fate == Fate::Rewritten) {
            by_file[site.file].extend(site.cases.iter().map(|case| Account {
                rule: &variant.name,
                is_named: !is_default,
                site,
                case,
            }));
        }
    }
    by_file
}

/// The accounts of each judged case that adds to those of `file` itself.
pub(super) fn added_cases<'m>(
    file: &MeasuredFile,
    accounts: &[Account<'m>],
    judged: &JudgedPart<'_>,
) -> Vec<Vec<Account<'m>>> {
    let mut by_case: BTreeMap<CaseKey<'m>, Vec<Account<'m>>> = BTreeMap::new();
    for &account in accounts {
        let Account { site, case, .. } = account;
        let head = Place {
            last_line: site.place.line,
            ..site.place
        };
        let adds = file.cases.is_none() || account.adds_to_original();
        if adds && (judged.has(head) || judged.has(case.place)) {
            let key = CaseKey {
                place: case.place,
                kind: &case.kind,
                id: &case.id,
            };
            by_case.entry(key).or_default().push(account);
        }
    }
    by_case.into_values().collect()
}

impl Account<'_> {
    fn adds_to_original(&self) -> bool {
        match self.case.kind {
            CaseKind::Custom { .. } | CaseKind::Unknown => true,
            CaseKind::Sequence { .. } => self.is_named,
            CaseKind::Bound { .. } => self.is_named && !self.is_at_bound(),
            _ => false,
        }
    }

    /// As against on the far side of the bound.
    fn is_at_bound(&self) -> bool {
        let CaseKind::Bound {
            is_inclusive: true,
            value: true,
            test,
            ..
        } = &self.case.kind
        else {
            return false;
        };
        let sentence = self.case.sentence.as_ref();
        test.contains("==") || sentence.is_some_and(|it| it.template.contains("=="))
    }

    /// Whether it speaks of what the original has as `own`. That of a flag must be in its function.
    fn is_about(&self, own: &Case) -> bool {
        let holds_own = self.case.place.holds_start_of(own.place);
        match (&self.case.kind, &own.kind) {
            (CaseKind::Operand { .. }, CaseKind::Operand { .. }) => holds_own,
            (CaseKind::Bound { .. }, CaseKind::AtBound { .. }) => holds_own && self.is_at_bound(),
            (CaseKind::Arm { .. }, CaseKind::Arm { .. }) => holds_own && self.case.kind == own.kind,
            (
                CaseKind::FlagOperand { operand, value, .. },
                CaseKind::Operand {
                    operand: own_operand,
                    value: own_value,
                    ..
                },
            ) => {
                (operand, value) == (own_operand, own_value)
                    && own.place.start < self.case.place.start
            }
            _ => false,
        }
    }
}

/// Finds the accounts of a case without a look at all those of its file.
pub(super) struct AccountIndex<'m> {
    file: &'m MeasuredFile,
    accounts: Vec<Account<'m>>,
    /// Indices of the accounts of flags, which stand apart from their operands, by function.
    of_flags: HashMap<Option<usize>, Vec<usize>>,
    /// Those of the others, by where they start.
    by_start: Vec<usize>,
    /// The most bytes that one of these spans.
    longest: u32,
}

impl<'m> AccountIndex<'m> {
    pub fn new(file: &'m MeasuredFile, accounts: Vec<Account<'m>>) -> Self {
        let mut of_flags: HashMap<Option<usize>, Vec<usize>> = HashMap::new();
        let mut by_start = Vec::new();
        let mut longest = 0;
        for (index, Account { case, .. }) in accounts.iter().enumerate() {
            if matches!(case.kind, CaseKind::FlagOperand { .. }) {
                let function = file.function_at(case.place);
                of_flags.entry(function).or_default().push(index);
            } else {
                by_start.push(index);
                longest = longest.max(case.place.end.saturating_sub(case.place.start));
            }
        }
        by_start.sort_by_key(|&index| accounts[index].case.place.start);
        Self {
            file,
            accounts,
            of_flags,
            by_start,
            longest,
        }
    }

    /// Those that speak of what the original has as `own`, in the order in which they were given.
    pub fn about(&self, own: &Case) -> Vec<Account<'m>> {
        let start_of = |&index: &usize| self.accounts[index].case.place.start;
        let earliest = own.place.start.saturating_sub(self.longest);
        let by_start = &self.by_start;
        let first = by_start.partition_point(|it| start_of(it) < earliest);
        let past = by_start.partition_point(|it| start_of(it) <= own.place.start);

        let mut indices = by_start[first..past].to_vec();
        if !self.of_flags.is_empty() {
            let function = self.file.function_at(own.place);
            indices.extend(self.of_flags.get(&function).into_iter().flatten());
        }
        indices.retain(|&index| self.accounts[index].is_about(own));
        indices.sort_unstable();
        indices.iter().map(|&index| self.accounts[index]).collect()
    }
}
