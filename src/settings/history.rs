//! The table `[history]` of `firmcov.toml`.

use std::path::PathBuf;

use serde::Deserialize;

use crate::fragility::Percent;

#[derive(Clone, Deserialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub(crate) struct HistorySettings {
    /// The branches whose jobs form the baseline. Empty for the usual ones.
    pub main_branches: Vec<String>,
    /// Where `run` writes JUnit XML.
    pub junit: Option<PathBuf>,
    /// Whether known flaky tests fail `run` and `triage` only once they have turned broken.
    pub quarantine: bool,
    /// The share of the usual tests that a job may lack.
    max_missing: Option<Percent>,
    pub allow_no_baseline: bool,
    /// How sure `flaky verify` must be.
    confidence: Option<Percent>,
    /// The branch that is being tested, where it is known.
    #[serde(skip)]
    pub branch: Option<String>,
    /// Whether the run is of the user's own suite, and so a job of the history. An audit's isn't.
    #[serde(skip)]
    pub is_job: bool,
}

impl Default for HistorySettings {
    fn default() -> Self {
        Self {
            main_branches: Vec::new(),
            junit: None,
            quarantine: true,
            max_missing: None,
            allow_no_baseline: false,
            confidence: None,
            branch: None,
            is_job: false,
        }
    }
}

impl HistorySettings {
    /// As a fraction. `flag` wins over the key.
    pub fn max_missing(&self, flag: Option<Percent>) -> f64 {
        flag.or(self.max_missing).map_or(0.1, Percent::fraction)
    }

    /// As a fraction. `flag` wins over the key.
    pub fn confidence(&self, flag: Option<Percent>) -> f64 {
        flag.or(self.confidence).map_or(0.95, Percent::fraction)
    }
}
