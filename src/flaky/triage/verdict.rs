//! What triage says of a job, and of each of its clusters.

use serde::Serialize;

use super::baseline::Signature;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum TriageVerdict {
    Pass,
    Regression,
}

#[derive(Debug, Serialize)]
pub(crate) struct Triage {
    pub verdict: TriageVerdict,
    pub why: Conclusion,
    pub baseline: BaselineSize,
    pub new_clusters: NewClusters,
    /// Those of the job, regressions first.
    pub clusters: Vec<Cluster>,
    /// Failed tests of which there is no second execution.
    #[serde(rename = "not_rerun")]
    pub not_retried: usize,
}

#[derive(Debug, Serialize)]
pub(crate) struct BaselineSize {
    pub jobs: usize,
    pub executions: u64,
    pub clusters: usize,
    pub too_small: bool,
}

#[derive(Debug, Serialize)]
pub(crate) struct NewClusters {
    pub found: u64,
    pub expected: f64,
    /// `None` for a baseline that is too small.
    pub allowed: Option<u64>,
}

#[derive(Debug, Serialize)]
pub(crate) struct Cluster {
    pub pattern: String,
    pub example: String,
    /// `None` for one that the baseline has too seldom to tell.
    pub signature: Option<Signature>,
    pub baseline_failures: u64,
    pub tests: Vec<String>,
    /// The tests that failed in this way again on the retry.
    pub repeated: Vec<String>,
    pub verdict: TriageVerdict,
    pub why: ClusterReason,
}

#[derive(Debug, PartialEq)]
pub(crate) enum Conclusion {
    NoFailure,
    OnlyNoise,
    Regression { first: Suspicious, further: usize },
}

/// One sign of a regression.
#[derive(Debug, PartialEq)]
pub(crate) enum Suspicious {
    Cluster {
        example: String,
        why: ClusterReason,
    },
    TooManyNewClusters {
        found: u64,
        expected: f64,
        allowed: u64,
    },
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum ClusterReason {
    NewAndRepeats {
        test: String,
    },
    NewAndFrequent {
        tests: u64,
        baseline_jobs: usize,
    },
    /// It wasn't retried, and new clusters are rare in this suite.
    NewInQuietSuite,
    NewAndNotRetried,
    NewButDidNotRepeat,
    KnownOutage {
        jobs: usize,
        baseline_jobs: usize,
    },
    KnownAndNoWorse {
        jobs: usize,
        baseline_jobs: usize,
    },
    /// A steady failure has reached one more test.
    RepeatsInNewTest {
        test: String,
    },
    /// A flaky failure has turned steady.
    NowRepeats {
        repeated: u64,
        retried: u64,
    },
    Spread {
        new_tests: u64,
        baseline_tests: u64,
    },
    Worsened {
        tests: u64,
        usual: f64,
    },
}

impl ClusterReason {
    pub(super) fn verdict(&self) -> TriageVerdict {
        match self {
            Self::NewAndNotRetried
            | Self::NewButDidNotRepeat
            | Self::KnownOutage { .. }
            | Self::KnownAndNoWorse { .. } => TriageVerdict::Pass,
            Self::NewAndRepeats { .. }
            | Self::NewAndFrequent { .. }
            | Self::NewInQuietSuite
            | Self::RepeatsInNewTest { .. }
            | Self::NowRepeats { .. }
            | Self::Spread { .. }
            | Self::Worsened { .. } => TriageVerdict::Regression,
        }
    }
}
