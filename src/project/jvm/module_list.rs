//! Finds a project's modules, with as few starts of the build tool as possible.

use std::fs;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::builder::{Goal, JvmBuilder};
use super::modules::Module;
use super::places::top_of;
use crate::digest::{digest_of, short_digest};
use crate::error::{Error, IoContext, Result};
use crate::files::{remove, write_whole};
use crate::layout::walk_inputs;
use crate::sandbox::Sandbox;

#[derive(Serialize, Deserialize)]
struct KnownModules {
    /// Stands for all that the tool's answer depended on.
    key: String,
    modules: Vec<Module>,
}

/// `settings` is a digest of the build's arguments and tools.
pub(super) fn find(
    builder: &impl JvmBuilder,
    settings: &str,
    sandbox: &Sandbox,
) -> Result<Vec<Module>> {
    if let Some(modules) = builder.plain_modules(sandbox.snapshot()) {
        return Ok(modules);
    }
    let key = key_of(builder, settings, sandbox)?;
    if let Ok(bytes) = fs::read(cache_file(sandbox))
        && let Ok(known) = serde_json::from_slice::<KnownModules>(&bytes)
        && known.key == key
    {
        return Ok(known.modules);
    }

    let answer = builder.build(sandbox, Goal::Describe)?;
    if let Some(log) = answer.failure {
        let reason = sandbox.in_users_terms(&builder.reason_for_failure(&log));
        return Err(Error::project(format!(
            "the project's build files can't be loaded:\n{reason}"
        )));
    }
    let known = KnownModules {
        key,
        modules: answer.description.modules,
    };
    let text = serde_json::to_vec(&known).expect("JSON holds any text");
    write_whole(&cache_file(sandbox), text)?;
    Ok(known.modules)
}

/// Has the next run ask the tool again.
pub(super) fn forget(sandbox: &Sandbox) -> Result<()> {
    remove(&cache_file(sandbox))
}

/// The build files, and the names of all folders, since a build may take in those that it finds.
fn key_of(builder: &impl JvmBuilder, settings: &str, sandbox: &Sandbox) -> Result<String> {
    let top = top_of(sandbox);
    let mut parts = vec![settings.to_owned()];
    for entry in walk_inputs(top).flatten() {
        let path = entry.path().strip_prefix(top).unwrap_or(entry.path());
        if entry.file_type().is_dir() {
            parts.push(path.to_string_lossy().into_owned());
        } else if builder.is_build_file(path) && entry.path().is_file() {
            let content = fs::read(entry.path()).on("read", entry.path())?;
            parts.push(path.to_string_lossy().into_owned());
            parts.push(short_digest(&content));
        }
    }
    Ok(digest_of(&parts))
}

fn cache_file(sandbox: &Sandbox) -> PathBuf {
    sandbox.shared.join("modules.json")
}
