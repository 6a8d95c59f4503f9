//! What the members' build scripts may read, to judge by their sources.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use cargo_metadata::{DependencyKind, Package};
use regex::Regex;

use super::workspace::{Workspace, folder_of};
use crate::error::{IoContext, Result};
use crate::sandbox::Sandbox;

/// These ask the compiler, or compile what they are given.
const PLAIN_HELPERS: [&str; 7] = [
    "autocfg",
    "cc",
    "cfg_aliases",
    "pkg-config",
    "rustc_version",
    "rustversion",
    "version_check",
];

/// A way out of the package's folder, or code that isn't in the script's root file.
static WAY_OUT: LazyLock<Regex> = LazyLock::new(|| {
    let signs = r#"(?i)["/]\.\.["/]|"/|parent|ancestors|\.pop\(|components|rsplit|workspace|root|\bmod\s|include!"#;
    Regex::new(signs).expect("a valid pattern")
});
/// With the program that it starts.
static COMMAND: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r"Command::new\b(.*)").expect("a valid pattern"));

pub(super) struct BuildScript {
    /// In the sandbox.
    pub root_file: PathBuf,
    /// Its package's folder among the user's files, if it shows no sign of looking elsewhere.
    pub confined_to: Option<PathBuf>,
    /// Whether it shows a sign of reading Rust sources.
    pub names_sources: bool,
}

impl BuildScript {
    pub fn all_of(workspace: &Workspace, sandbox: &Sandbox) -> Result<Vec<Self>> {
        let mut scripts = Vec::new();
        for package in &workspace.members {
            for target in package.targets.iter().filter(|it| it.is_custom_build()) {
                let root_file = workspace.moved_to(&sandbox.root, target.src_path.as_ref());
                let text = code_of(&root_file)?;
                let folder = workspace.moved_to(sandbox.project(), folder_of(package));
                scripts.push(Self {
                    root_file,
                    confined_to: (!may_look_elsewhere(&text, package)).then_some(folder),
                    names_sources: text.contains("src") || has_other_helpers(package),
                });
            }
        }
        Ok(scripts)
    }
}

/// Without its lines of comment. A missing file is for the build to report.
fn code_of(file: &Path) -> Result<String> {
    if !file.is_file() {
        return Ok(String::new());
    }
    let bytes = fs::read(file).on("read", file)?;
    let text = String::from_utf8_lossy(&bytes);
    let code = text.lines().filter(|it| !it.trim_start().starts_with("//"));
    Ok(code.collect::<Vec<_>>().join("\n"))
}

fn may_look_elsewhere(text: &str, package: &Package) -> bool {
    let mut commands = COMMAND.captures_iter(text);
    let starts_other_program = commands.any(|it| !it[1].to_lowercase().contains("rustc"));
    starts_other_program || WAY_OUT.is_match(text) || has_other_helpers(package)
}

fn has_other_helpers(package: &Package) -> bool {
    let dependencies = package.dependencies.iter();
    let mut helpers = dependencies.filter(|it| it.kind == DependencyKind::Build);
    helpers.any(|it| it.path.is_some() || !PLAIN_HELPERS.contains(&it.name.as_str()))
}
