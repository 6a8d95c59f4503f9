//! The flags that say which jobs form the baseline, and what becomes of a run's outcomes.

use std::path::PathBuf;

use clap::builder::NonEmptyStringValueParser;

use crate::git::short_branch;
use crate::settings::Settings;

#[derive(clap::Args)]
pub(super) struct MainBranchFlag {
    /// A branch whose jobs form the baseline. Repeatable [default: main, master, trunk, and the
    /// default branch of origin]
    #[arg(long = "main-branch", value_name = "NAME")]
    main_branches: Vec<String>,
}

impl MainBranchFlag {
    pub fn apply(&self, settings: &mut Settings) {
        if !self.main_branches.is_empty() {
            settings
                .history
                .main_branches
                .clone_from(&self.main_branches);
        }
    }
}

#[derive(clap::Args)]
pub(super) struct BranchFlag {
    /// The branch that the tests ran on [default: the one checked out, or the one that CI names]
    #[arg(long, value_name = "NAME", value_parser = NonEmptyStringValueParser::new())]
    branch: Option<String>,
}

impl BranchFlag {
    pub fn apply(&self, settings: &mut Settings) {
        settings.history.branch = self.branch.as_deref().map(|it| short_branch(it).to_owned());
    }
}

#[derive(clap::Args)]
pub(super) struct QuarantineFlag {
    /// Treat the tests that are known to be flaky like any other
    #[arg(long)]
    no_quarantine: bool,
}

impl QuarantineFlag {
    pub fn apply(&self, settings: &mut Settings) {
        settings.history.quarantine &= !self.no_quarantine;
    }
}

/// Those of `run`.
#[derive(clap::Args)]
#[command(next_help_heading = "History")]
pub(super) struct HistoryArgs {
    /// Write the tests' outcomes to FILE as JUnit XML, also if some fail
    #[arg(long, value_name = "FILE")]
    junit: Option<PathBuf>,
    #[command(flatten)]
    branch: BranchFlag,
    #[command(flatten)]
    quarantine: QuarantineFlag,
}

impl HistoryArgs {
    pub fn apply(&self, settings: &mut Settings) {
        settings.history.junit = self.junit.clone().or(settings.history.junit.take());
        self.branch.apply(settings);
        self.quarantine.apply(settings);
    }
}
