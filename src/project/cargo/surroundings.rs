//! What a Cargo build depends on beside the code that its tests run.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use cargo_metadata::{DependencyKind, Package};

use super::arguments::{Arguments, values_of};
use super::configuration::Configuration;
use super::toolchain::Toolchain;
use super::workspace::{Workspace, folder_of};
use crate::digest::digest_of;
use crate::error::{IoContext, Result};
use crate::files::path_between;
use crate::project::surroundings::Tools;
use crate::project::tool::BuildOptions;
use crate::sandbox::Sandbox;

pub(in crate::project) fn tools(
    root: &Path,
    options: &BuildOptions,
    scratch: &Path,
) -> Result<Tools> {
    let arguments = Arguments::sort(options)?;
    let configuration = Configuration::read(root, &values_of(&arguments.for_build, "--config"))?;
    let toolchain = Toolchain::new(root.to_owned(), arguments.toolchain, &configuration);
    let version = toolchain.ask_rustc(&["-vV"], scratch)?;
    Ok(Tools::from([
        ("the Rust toolchain".into(), digest_of(&version)),
        ("Cargo's configuration".into(), configuration.digest()),
    ]))
}

/// The folders of the packages whose code a build script may run, where no probe records it.
pub(super) fn code_of_build_scripts(
    workspace: &Workspace,
    sandbox: &Sandbox,
) -> Result<Vec<String>> {
    let mut waiting: Vec<PathBuf> = Vec::new();
    for package in &workspace.members {
        waiting.extend(local_dependencies(package, DependencyKind::Build));
        if script_takes_sources(package)? {
            waiting.push(folder_of(package).to_owned());
        }
    }

    let mut folders = BTreeSet::new();
    while let Some(folder) = waiting.pop() {
        let member = workspace.members.iter().find(|it| folder_of(it) == folder);
        if folders.insert(folder)
            && let Some(member) = member
        {
            waiting.extend(local_dependencies(member, DependencyKind::Normal));
        }
    }
    let in_project = |folder: &PathBuf| {
        let way = path_between(&sandbox.root, folder);
        way.to_string_lossy().into_owned()
    };
    Ok(folders.iter().map(in_project).collect())
}

fn local_dependencies(package: &Package, kind: DependencyKind) -> impl Iterator<Item = PathBuf> {
    let of_kind = package
        .dependencies
        .iter()
        .filter(move |it| it.kind == kind);
    of_kind.filter_map(|it| Some(it.path.clone()?.into()))
}

/// By `include!`, by `#[path]`, or by reading them, as cbindgen does.
fn script_takes_sources(package: &Package) -> Result<bool> {
    let Some(script) = package.targets.iter().find(|it| it.is_custom_build()) else {
        return Ok(false);
    };
    let path = script.src_path.as_std_path();
    let bytes = fs::read(path).on("read", path)?;
    let text = String::from_utf8_lossy(&bytes);
    let signs = ["include!", "#[path", "\"src", "/src", "cbindgen"];
    Ok(signs.iter().any(|sign| text.contains(sign)))
}
