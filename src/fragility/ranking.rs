//! The order of findings: first those that are likeliest to be a gap which a test can close.

use std::collections::HashMap;

use super::finding::Finding;
use crate::coverage::{Case, CaseKind};

/// Puts a doubtful finding behind the first few of every function.
const DOUBT: usize = 5;

pub(super) struct UnrankedFinding<'a> {
    pub case: &'a Case,
    pub finding: Finding,
}

impl UnrankedFinding<'_> {
    /// Those of the `weakest` rule come first, as only they can lower the worst index. So do
    /// untried bounds and the operands of flags, where an off-by-one or a dead condition hides from
    /// every plain criterion.
    fn own_rank(&self, weakest: Option<&str>) -> usize {
        let hides_well = matches!(
            self.case.kind,
            CaseKind::FlagOperand { .. }
                | CaseKind::Bound {
                    is_inclusive: true,
                    ..
                }
        );
        let leads = hides_well || weakest.is_some_and(|rule| self.finding.is_of(rule));
        let doubt = if self.case.doubt.is_some() { DOUBT } else { 0 };
        usize::from(!leads) + doubt
    }
}

/// A finding falls for each that its function already has, and for each about the same code
/// elsewhere, so that the top is varied.
pub(super) fn rank(
    mut candidates: Vec<UnrankedFinding<'_>>,
    weakest: Option<&str>,
) -> Vec<Finding> {
    candidates.sort_by_key(|candidate| candidate.own_rank(weakest));
    let mut by_function = HashMap::new();
    let mut by_kind = HashMap::new();
    let mut ranked = Vec::new();
    for candidate in candidates {
        let function = (
            candidate.finding.path.clone(),
            candidate.finding.function.clone(),
        );
        let neighbours = by_function.entry(function).or_insert(0);
        let twins = by_kind.entry(&candidate.case.kind).or_insert(0);
        ranked.push((
            candidate.own_rank(weakest) + *neighbours + *twins,
            candidate.finding,
        ));
        *neighbours += 1;
        *twins += usize::from(candidate.case.kind != CaseKind::Unknown);
    }
    ranked.sort_by_key(|(rank, _)| *rank);
    ranked.into_iter().map(|(_, finding)| finding).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::coverage::{CaseId, Doubt, Place, Presence, Slots};

    fn case(kind: CaseKind, doubt: Option<Doubt>) -> Case {
        Case {
            id: CaseId::default(),
            place: Place::default(),
            kind,
            doubt,
            sentence: None,
            tried: Slots::default(),
            plainly: Vec::new(),
            reached: Slots::default(),
            presence: Presence::Certain,
            ignored: None,
        }
    }

    /// The lines of the cases, which stand each in a function of its own, in their order.
    fn order(cases: &[Case]) -> Vec<u32> {
        let candidates = cases.iter().zip(1..).map(|(case, line)| UnrankedFinding {
            case,
            finding: Finding {
                id: case.id.clone(),
                kind: case.kind.name(),
                path: format!("{line}.rs"),
                line,
                rule: "any".into(),
                message: String::new(),
                last_line: line,
                place: case.place,
                function: None,
                also: Vec::new(),
                rewrite: String::new(),
                tests: Vec::new(),
            },
        });
        rank(candidates.collect(), None)
            .iter()
            .map(|finding| finding.line)
            .collect()
    }

    #[test]
    fn a_flag_leads_and_a_twin_or_a_doubtful_case_falls() {
        let arm = |name: &str| CaseKind::Arm {
            alternative: name.into(),
        };
        let flag = CaseKind::FlagOperand {
            flag: "f".into(),
            operand: "a".into(),
            value: true,
        };
        let cases = [
            case(arm("MAX"), Some(Doubt::LimitOfType)),
            case(arm("1"), None),
            case(arm("1"), None),
            case(arm("2"), None),
            case(flag, None),
        ];
        assert_eq!(order(&cases), [5, 2, 4, 3, 1]);
    }
}
