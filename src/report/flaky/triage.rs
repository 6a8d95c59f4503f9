//! The answer of `triage`. To users a retry is a rerun, as in the flag `--rerun`.

use std::fmt::{self, Display, Formatter};

use serde::{Serialize, Serializer};

use crate::flaky::triage::{
    Cluster, ClusterReason, Conclusion, FEWEST_JOBS, Signature, Suspicious, Triage, TriageVerdict,
};
use crate::text::some_of;

/// How many clusters that are no regression the terminal shows.
const NOISE_SHOWN: usize = 10;

/// How many of a cluster's tests it names.
const TESTS_SHOWN: usize = 3;

pub(crate) fn empty_jobs(count: usize) -> String {
    format!("Left out of the baseline, as no test ran in them: {count} jobs.")
}

pub(crate) fn warnings(triage: &Triage) -> Vec<String> {
    let mut warnings = Vec::new();
    if triage.baseline.too_small {
        warnings.push(format!(
            "warning: the baseline is too small to judge flaky failures by: it has {} of the \
             {FEWEST_JOBS} jobs needed, and 20 or more are better. Only new failures that repeat \
             were looked for.",
            triage.baseline.jobs
        ));
    }
    if triage.not_retried > 0 {
        warnings.push(format!(
            "warning: failed tests that weren't rerun: {}. Rerun them once, and give the result \
             with --rerun.",
            triage.not_retried
        ));
    }
    warnings
}

impl Display for Triage {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let verdict = match self.verdict {
            TriageVerdict::Pass => "Pass",
            TriageVerdict::Regression => "Regression",
        };
        writeln!(f, "{verdict}: {}\n", self.why)?;

        let baseline = &self.baseline;
        let new = &self.new_clusters;
        writeln!(
            f,
            "Baseline  jobs {}, executions {}, clusters {}",
            baseline.jobs, baseline.executions, baseline.clusters
        )?;
        write!(
            f,
            "Job       clusters {}, new {}",
            self.clusters.len(),
            new.found
        )?;
        if let Some(allowed) = new.allowed {
            write!(f, " ({:.1} expected, {allowed} allowed)", new.expected)?;
        }
        writeln!(f)?;

        let regressions = self
            .clusters
            .iter()
            .filter(|cluster| cluster.verdict == TriageVerdict::Regression)
            .count();
        let shown = regressions + NOISE_SHOWN;
        for cluster in self.clusters.iter().take(shown) {
            writeln!(f, "\n{cluster}")?;
        }
        if self.clusters.len() > shown {
            let further = self.clusters.len() - shown;
            writeln!(
                f,
                "\nFurther clusters that are no regression: {further}; --json lists all."
            )?;
        }
        Ok(())
    }
}

impl Display for Cluster {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let mark = match self.verdict {
            TriageVerdict::Pass => "noise",
            TriageVerdict::Regression => "REGRESSION",
        };
        let signature = match self.signature {
            Some(Signature::Decreasing) => "decreasing",
            Some(Signature::Constant) => "constant",
            Some(Signature::System) => "system",
            None if self.baseline_failures == 0 => "new",
            None => "rare",
        };
        writeln!(f, "{mark} [{signature}] {}", self.example)?;
        writeln!(f, "  {}", self.why)?;
        write!(
            f,
            "  In {}",
            some_of(self.tests.iter().cloned(), TESTS_SHOWN)
        )
    }
}

impl Display for Conclusion {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::NoFailure => write!(f, "No test failed."),
            Self::OnlyNoise => write!(
                f,
                "No new failure is shown to repeat, and the rest are what the baseline leads one \
                 to expect."
            ),
            Self::Regression { first, further: 0 } => write!(f, "{first}"),
            Self::Regression { first, further } => {
                write!(f, "{first} There are further reasons: {further}.")
            }
        }
    }
}

impl Display for Suspicious {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::Cluster { example, why } => write!(f, "{example}. {why}"),
            Self::TooManyNewClusters {
                found,
                expected,
                allowed,
            } => write!(
                f,
                "{found} clusters are new, where the discovery curve expects {expected:.1} and \
                 allows {allowed}."
            ),
        }
    }
}

impl Display for ClusterReason {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Self::NewAndRepeats { test } => write!(
                f,
                "It is new, and {test} failed this way again on the rerun."
            ),
            Self::NewAndFrequent {
                tests,
                baseline_jobs,
            } => write!(
                f,
                "It is new and hit {tests} tests, too many for {baseline_jobs} baseline jobs to \
                 have missed by chance."
            ),
            Self::NewInQuietSuite => write!(
                f,
                "It is new, as failures here seldom are, and no rerun shows it to be flaky."
            ),
            Self::NewAndNotRetried => write!(
                f,
                "It is new, but only a rerun can tell whether it repeats."
            ),
            Self::NewButDidNotRepeat => write!(f, "It is new, but didn't repeat on the rerun."),
            Self::KnownOutage {
                jobs,
                baseline_jobs,
            } => write!(
                f,
                "It is an outage that the baseline knows, from {jobs} of its {baseline_jobs} jobs."
            ),
            Self::KnownAndNoWorse {
                jobs,
                baseline_jobs,
            } => write!(
                f,
                "The baseline has it in {jobs} of its {baseline_jobs} jobs, and it is no worse."
            ),
            Self::RepeatsInNewTest { test } => write!(
                f,
                "It is new to {test}, which failed this way again on the rerun."
            ),
            Self::NowRepeats { repeated, retried } => write!(
                f,
                "It is flaky in the baseline, but now repeats in {repeated} of {retried} tests."
            ),
            Self::Spread {
                new_tests,
                baseline_tests,
            } => write!(
                f,
                "It has spread to {new_tests} new tests, having kept to {baseline_tests} in the \
                 baseline."
            ),
            Self::Worsened { tests, usual } => write!(
                f,
                "It has worsened: it hit {tests} tests, where {usual:.1} is usual."
            ),
        }
    }
}

impl Serialize for Conclusion {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}

impl Serialize for ClusterReason {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(self)
    }
}
