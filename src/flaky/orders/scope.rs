//! What one call of the search can speak for. Its flags may leave out packages, targets or tests,
//! and a finding among those is none of its business.

use serde::{Deserialize, Serialize};

/// The flags that choose the tests and say how they run.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct SearchFlags {
    pub packages: Vec<String>,
    pub features: Vec<String>,
    /// For the build tool.
    pub arguments: Vec<String>,
    /// In seconds, unless it is the default.
    pub timeout: Option<u64>,
}

pub(crate) struct SearchScope<'a> {
    /// Of the sources, the features and the build arguments.
    pub digest: String,
    pub flags: SearchFlags,
    /// Whether any package of the project has the source of this test; `None` if that is unknown.
    pub has_source: &'a dyn Fn(&str) -> Option<bool>,
}

/// How a finding was last seen to hold.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Confirmation {
    pub digest: String,
    pub flags: SearchFlags,
    /// False if a macro writes the test or a culprit.
    pub had_sources: bool,
    /// The shortest order in which the test fails. It comes last.
    pub failing_order: Vec<String>,
    pub tool_command: ToolCommand,
}

/// The build tool's own command for the failing order.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum ToolCommand {
    Untried,
    /// There is none, or the test didn't fail in it.
    Useless,
    /// The test failed in this one, run from the project's folder.
    ShowsFailure(String),
}

impl SearchScope<'_> {
    /// `tests` are a finding's test and its culprits.
    pub(super) fn confirm(&self, tests: &[&str], failing_order: Vec<String>) -> Confirmation {
        Confirmation {
            digest: self.digest.clone(),
            flags: self.flags.clone(),
            had_sources: tests.iter().all(|id| (self.has_source)(id) == Some(true)),
            failing_order,
            tool_command: ToolCommand::Untried,
        }
    }

    /// Whether a test that didn't run has left the project, rather than been left out of this call.
    /// The findings of firmcov 0.1 have no confirmation.
    pub(super) fn is_gone(
        &self,
        id: &str,
        has_package_run: bool,
        last: Option<&Confirmation>,
    ) -> bool {
        let lacks_source = (self.has_source)(id) == Some(false);
        let Some(last) = last else {
            return lacks_source && (has_package_run || self.flags.packages.is_empty());
        };
        let is_chosen_alike = last.flags.features == self.flags.features
            && last.flags.arguments == self.flags.arguments;
        let would_have_run = has_package_run && is_chosen_alike && last.digest != self.digest;
        would_have_run || (last.had_sources && lacks_source)
    }

    /// Without a feature that a finding was made with, a pass says nothing of it.
    pub(super) fn has_features_of(&self, last: &Confirmation) -> bool {
        let mut features = last.flags.features.iter();
        features.all(|feature| self.flags.features.contains(feature))
    }
}
