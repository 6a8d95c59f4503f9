//! How many tests `--reuse` has spared, and why the others ran.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;

use super::prose::Paragraph;
use crate::coverage::{Cause, MeasuredTest, Provenance, Reason};
use crate::text::counted;

const REASONS_SHOWN: usize = 5;

#[derive(Clone, Debug, Serialize)]
pub(super) struct ReuseEntry {
    reused: usize,
    ran: usize,
    /// That of the most tests first.
    reasons: Vec<ReasonEntry>,
}

#[derive(Clone, Debug, Serialize)]
struct ReasonEntry {
    #[serde(flatten)]
    reason: Reason,
    tests: usize,
    message: String,
}

impl ReuseEntry {
    /// `None` for a run without `--reuse`.
    pub fn of(tests: &[MeasuredTest]) -> Option<Self> {
        let mut reused = 0;
        let mut counts: BTreeMap<&Reason, usize> = BTreeMap::new();
        for provenance in tests.iter().filter_map(|test| test.provenance.as_ref()) {
            match provenance {
                Provenance::Reused => reused += 1,
                Provenance::Ran(reason) => *counts.entry(reason).or_default() += 1,
            }
        }
        if reused == 0 && counts.is_empty() {
            return None;
        }

        let mut reasons = Vec::new();
        for (reason, tests) in counts {
            reasons.push(ReasonEntry {
                reason: reason.clone(),
                tests,
                message: message_of(reason),
            });
        }
        reasons.sort_by_key(|entry| Reverse(entry.tests));
        Some(Self {
            reused,
            ran: tests.len() - reused,
            reasons,
        })
    }

    pub fn paragraph(&self) -> Paragraph {
        let all = counted(self.reused + self.ran, "test");
        if self.ran == 0 {
            return format!("Reused the results of all {all}.").into();
        }
        let line = |entry: &ReasonEntry| format!("{}: {}", entry.tests, entry.message);
        let mut details: Vec<String> = self.reasons.iter().take(REASONS_SHOWN).map(line).collect();
        let others = self.reasons.iter().skip(REASONS_SHOWN);
        let others: usize = others.map(|entry| entry.tests).sum();
        if others > 0 {
            details.push(format!("{others}: other reasons, which --json lists"));
        }
        Paragraph {
            head: format!(
                "Reused the results of {} of {all}, and ran {}:",
                self.reused, self.ran
            ),
            details,
        }
    }
}

fn message_of(reason: &Reason) -> String {
    let subject = &reason.subject;
    // A function or a declaration stands after its file.
    let code = match subject.split_once(".rs ").or(subject.split_once(".java ")) {
        Some((_, name)) => format!(
            "`{name}` in {}",
            subject[..subject.len() - name.len()].trim_end()
        ),
        None => subject.clone(),
    };
    match reason.cause {
        Cause::NoResult => "the store has no earlier result".into(),
        Cause::Flaky => "flaky tests always run".into(),
        Cause::Unstable => "tests whose hits differ between reruns always run".into(),
        Cause::Failed => "failed in the earlier run".into(),
        Cause::WeakerResult => "the earlier run had fewer --reruns or a longer --timeout".into(),
        Cause::ChangedFunction => format!("ran {code}, which has changed"),
        Cause::ChangedDeclaration => format!("may depend on {code}, which has changed"),
        Cause::SharedState => format!("may share state with an affected test, through {code}"),
        Cause::NoHits => "hit no probe before, so what they depend on isn't known".into(),
        Cause::RunsOnce => {
            format!("the change to {code} reaches code that runs once for all tests")
        }
        Cause::ChangedFile => format!("may depend on {subject}, which has changed"),
        Cause::ChangedSetup => format!("there is a change in {subject}"),
        Cause::OrderInDoubt => format!("{subject} failed, and might need others to run before it"),
    }
}
