//! What Maven and Gradle each do in their own way.

use std::path::Path;

use super::description::Description;
use super::launch::JvmLaunch;
use super::modules::Module;
use crate::error::Result;
use crate::sandbox::Sandbox;

/// How far a build goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Goal {
    /// Only name the modules.
    Describe,
    /// Compile the production code.
    Compile,
    /// Compile the tests too, and say how to start them.
    Launch,
}

impl Goal {
    /// As the Maven extension and the Gradle init script know it.
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Describe => "describe",
            Self::Compile => "compile",
            Self::Launch => "launch",
        }
    }
}

pub(crate) struct BuildAnswer {
    pub description: Description,
    /// The tool's output, if it failed.
    pub failure: Option<String>,
}

pub(crate) trait JvmBuilder: Send + Sync {
    /// The modules, if the build files are so plain that the tool needn't be asked.
    fn plain_modules(&self, _root: &Path) -> Option<Vec<Module>> {
        None
    }

    /// Whether a change to this file may change the modules.
    fn is_build_file(&self, path: &Path) -> bool;

    /// Whether the tool can be trusted to compile all that an edit within a Java file affects.
    fn tracks_edited_sources(&self) -> bool;

    fn build(&self, sandbox: &Sandbox, goal: Goal) -> Result<BuildAnswer>;

    /// The part of a failed build's output that says why.
    fn reason_for_failure(&self, log: &str) -> String;

    /// `launch` is that of the tests' module, and `ids` lack the module.
    fn command_for_order(&self, launch: &JvmLaunch, ids: &[&str]) -> Option<String>;
}
