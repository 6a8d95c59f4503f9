//! Finds the invocations that both passed and failed on the same code.

use std::cmp::Reverse;
use std::collections::HashMap;

use super::invocations::{JobId, Origin, StoredInvocation, StoredInvocations};
use super::outcomes::StoredJob;
use crate::formats::{InvocationSet, without_invocation};

/// One invocation that both passed and failed on one code.
pub(crate) struct Flake<'a> {
    pub(super) invocation: &'a StoredInvocation,
    /// The last job in which it failed on that code.
    job: &'a StoredJob,
}

pub(crate) enum SeenIn<'a> {
    OurRuns,
    ImportedJobs {
        commit: &'a str,
    },
    /// The commit is unknown, so the pass and the failure are in one report.
    ImportedRetry,
}

impl Flake<'_> {
    /// `None` unless the test is parameterised.
    pub fn invocation_name(&self) -> Option<&str> {
        let name = self.invocation.name.as_str();
        let is_parameterised = match self.invocation.origin {
            Origin::Firmcov => !name.is_empty(),
            Origin::Imported => name.contains('[') && without_invocation(name) != name,
        };
        is_parameterised.then_some(name)
    }

    pub fn seen_in(&self) -> SeenIn<'_> {
        if self.invocation.origin == Origin::Firmcov {
            return SeenIn::OurRuns;
        }
        match &self.job.outcomes.code {
            Some(commit) => SeenIn::ImportedJobs { commit },
            None => SeenIn::ImportedRetry,
        }
    }

    /// When it failed, in seconds since 1970.
    pub fn time(&self) -> i64 {
        self.job.time()
    }
}

/// What makes jobs comparable.
#[derive(PartialEq, Eq, Hash)]
enum Code<'a> {
    Known(&'a str),
    /// Such a job is compared only with itself.
    Unknown(JobId),
}

/// `jobs` are the oldest first, and the flakes the latest first.
pub(super) fn find_flakes<'a>(
    invocations: &'a StoredInvocations,
    jobs: &'a [StoredJob],
) -> Vec<Flake<'a>> {
    let mut by_code: HashMap<Code, Vec<&StoredJob>> = HashMap::new();
    for job in jobs.iter().rev() {
        let code = match &job.outcomes.code {
            Some(code) => Code::Known(code),
            None => Code::Unknown(job.id),
        };
        by_code.entry(code).or_default().push(job);
    }

    let mut flakes = Vec::new();
    for same_code in by_code.values() {
        flakes.extend(flakes_on_one_code(invocations, same_code));
    }
    flakes.sort_by_key(|flake| Reverse((flake.time(), flake.job.id)));
    flakes
}

/// `jobs` are the latest first.
fn flakes_on_one_code<'a>(
    invocations: &'a StoredInvocations,
    jobs: &[&'a StoredJob],
) -> Vec<Flake<'a>> {
    let mut flakes = Vec::new();
    let mut judged = InvocationSet::default();
    for &job in jobs {
        for (&id, failure) in &job.outcomes.failed {
            let Some(invocation) = invocations.get(&id) else {
                continue;
            };
            // Between two of our runs the user may have mended what the digest doesn't see: a server
            // that was down, a variable, or too short a time-out.
            let is_evidence = invocation.origin.is_imported() || failure.passes > 0;
            if !is_evidence || !job.counts_against(invocation) || !judged.insert(id) {
                continue;
            }

            let has_passed = jobs.iter().any(|other| {
                other.outcomes.passed.contains(id) && other.counts_against(invocation)
            });
            if has_passed {
                flakes.push(Flake { invocation, job });
            }
        }
    }
    flakes
}
