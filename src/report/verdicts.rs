//! The verdict on each gate, with the steps that would mend one that fails.

use std::collections::HashMap;

use super::case_entries::CaseEntry;
use super::steps::{CriterionGaps, lacking_cases, new_findings};
use crate::coverage::{ChangedLines, Measurement};
use crate::error::Result;
use crate::fragility::{
    Analysis, Findings, Policy, Verdict, Witnesses, judge_gates, judge_new_findings,
};

/// All that the gates are judged by.
pub(super) struct Evidence<'a> {
    pub measurement: &'a Measurement,
    pub witnesses: &'a Witnesses,
    pub changed: Option<&'a ChangedLines>,
    pub analysis: &'a Analysis,
    pub findings: &'a Findings,
    /// The cases that lower case coverage.
    pub untried_cases: &'a [CaseEntry],
    /// Unless it is, no gate holds.
    pub is_measured: bool,
}

impl Evidence<'_> {
    pub fn verdicts(&self, policy: &Policy) -> Result<Vec<Verdict>> {
        let (analysis, findings) = (self.analysis, &self.findings.untried);
        let mut verdicts = judge_gates(&policy.gates, analysis, findings, self.is_measured)?;
        for verdict in &mut verdicts {
            let Some(mend) = &mut verdict.mend else {
                continue;
            };
            mend.steps = match verdict.criterion {
                Some(criterion) => {
                    let gaps = CriterionGaps {
                        measurement: self.measurement,
                        witnesses: self.witnesses,
                        changed: self.changed,
                        lacking_cases: by_path(self.untried_cases),
                        gate: verdict.gate,
                        criterion,
                    };
                    gaps.steps(&mend.failing_rules)
                }
                None => lacking_cases(self.untried_cases, self.findings),
            };
        }

        if let Some(known) = &policy.known_cases {
            let new = new_findings(self.untried_cases, self.findings, known);
            let verdict = judge_new_findings(new, analysis, findings, self.is_measured)?;
            verdicts.push(verdict);
        }
        Ok(verdicts)
    }
}

fn by_path(cases: &[CaseEntry]) -> HashMap<&str, &[CaseEntry]> {
    let files = cases.chunk_by(|one, next| one.path == next.path);
    files.map(|cases| (cases[0].path.as_str(), cases)).collect()
}
