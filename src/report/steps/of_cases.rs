//! The steps for a gate on cases: one for each case that counts against it.

use std::collections::{HashMap, HashSet};

use super::wording::step;
use crate::coverage::CaseId;
use crate::fragility::{CaseState, Finding, Findings, KnownCases, Step};
use crate::report::case_entries::CaseEntry;

/// The findings come first, in their order; then the cases that tests come near; then the rest.
pub(in crate::report) fn lacking_cases(cases: &[CaseEntry], findings: &Findings) -> Vec<Step> {
    let mut ranks: HashMap<&CaseId, usize> = HashMap::new();
    for (rank, finding) in findings.untried.iter().enumerate() {
        ranks.insert(&finding.id, rank);
    }
    let mut cases: Vec<&CaseEntry> = cases.iter().collect();
    cases.sort_by_key(|case| {
        let rank = ranks.get(&case.id).copied().unwrap_or(usize::MAX);
        (rank, !case.is_within_reach)
    });
    cases.into_iter().map(step_of_case).collect()
}

pub(super) fn step_of_case(case: &CaseEntry) -> Step {
    Step {
        id: Some(case.id.clone()),
        nearest_test: case.nearest_test.clone(),
        ..step(&case.path, case.place, &case.action, case.state)
    }
}

/// Code that no test runs has no finding, since plain coverage shows it. Its cases are new debt all
/// the same, so every lacking case counts here, and so do the findings of a user's own rules.
pub(in crate::report) fn new_findings(
    cases: &[CaseEntry],
    findings: &Findings,
    known: &KnownCases,
) -> Vec<Step> {
    let listed: HashSet<&CaseId> = cases.iter().map(|case| &case.id).collect();
    let of_variants = findings.untried.iter().chain(&findings.flakily_tried);
    let of_variants = of_variants.filter(|finding| !listed.contains(&finding.id));

    let mut steps: Vec<Step> = of_variants.map(step_of_finding).collect();
    steps.extend(lacking_cases(cases, findings));
    steps.retain(|step| !step.id.as_ref().is_some_and(|id| known.ids.contains(id)));
    steps
}

fn step_of_finding(finding: &Finding) -> Step {
    let Finding { path, message, .. } = finding;
    Step {
        id: Some(finding.id.clone()),
        nearest_test: finding.nearest_test.clone(),
        ..step(path, finding.place, message, CaseState::Untried)
    }
}
