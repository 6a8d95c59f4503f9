//! What decides whether rustc accepts some code, beside the project's files.

use std::collections::BTreeMap;
use std::env;

use cargo_metadata::{DependencyKind, Target};

use super::build_scripts::BuildScript;
use super::builder::CargoBuilder;
use crate::digest::digest_of;
use crate::error::Result;
use crate::project::tool::Compilation;
use crate::sandbox::Sandbox;

/// A shell changes these from one command to the next.
const VOLATILE: [&str; 4] = ["_", "OLDPWD", "PWD", "SHLVL"];

/// `None` if a dependency lies in a folder that the snapshot lacks, and so may change unseen.
pub(super) fn compilation(
    builder: &CargoBuilder,
    sandbox: &Sandbox,
) -> Result<Option<Compilation>> {
    let workspace = &builder.workspace;
    let mut may_read_bodies = false;
    for package in &workspace.members {
        may_read_bodies |= package.targets.iter().any(Target::is_proc_macro);
        for dependency in &package.dependencies {
            let Some(path) = &dependency.path else {
                continue;
            };
            if !path.starts_with(&sandbox.top) {
                return Ok(None);
            }
            may_read_bodies |= dependency.kind == DependencyKind::Build;
        }
    }
    for script in BuildScript::all_of(workspace, sandbox)? {
        may_read_bodies |= script.names_sources;
    }

    let mut environment = BTreeMap::new();
    for (name, value) in env::vars_os() {
        if !VOLATILE.iter().any(|volatile| name == *volatile) {
            let name = name.to_string_lossy().into_owned();
            environment.insert(name, value.into_encoded_bytes());
        }
    }
    let setup = digest_of(&(
        builder.tools_in_use(),
        workspace.selection(),
        &builder.arguments.for_build,
        &builder.arguments.targets,
        builder.arguments.doctests,
        builder.configuration.contents(),
        environment,
    ));
    Ok(Some(Compilation {
        setup,
        may_read_bodies,
    }))
}
