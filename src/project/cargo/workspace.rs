//! The packages of a workspace, and which of them are measured.

use std::fs;
use std::path::{Path, PathBuf};

use cargo_metadata::{Metadata, Package, Target, TargetKind};

use super::arguments::Arguments;
use super::toolkit::Toolchain;
use crate::error::{Error, Result};
use crate::files::{normalized, path_between, relative};
use crate::project::SourceEntry;
use crate::sandbox::{Process, Sandbox, read_log, stop_if_disk_is_full};

pub(super) struct Workspace {
    /// The way from the project up to the workspace's root.
    way_up: PathBuf,
    /// The root in the sandbox that Cargo was asked in, where the paths of `members` lie.
    asked_at: PathBuf,
    pub members: Vec<Package>,
    /// The names of the members that are measured and tested.
    chosen: Vec<String>,
    pub sources: Vec<SourceEntry>,
    pub warnings: Vec<String>,
}

impl Workspace {
    pub fn read(toolchain: &Toolchain, arguments: &Arguments, sandbox: &Sandbox) -> Result<Self> {
        let metadata = metadata(toolchain, sandbox)?;
        let depth = sandbox
            .root
            .strip_prefix(&metadata.workspace_root)
            .map_or(0, |below| below.components().count());
        let mut workspace = Self {
            way_up: "../".repeat(depth).into(),
            asked_at: metadata.workspace_root.clone().into(),
            members: metadata.packages.clone(),
            chosen: Vec::new(),
            sources: Vec::new(),
            warnings: Vec::new(),
        };
        workspace.choose(&metadata, arguments, sandbox)?;
        workspace.check_features(arguments)?;
        let targets: Vec<Target> = workspace
            .chosen()
            .flat_map(|package| &package.targets)
            .filter(|target| is_production(target))
            .cloned()
            .collect();
        for target in targets {
            let edition = target.edition.as_str().parse().unwrap_or(2024);
            match relative(&sandbox.root, &target.src_path) {
                Some(path) if workspace.sources.iter().any(|known| known.path == path) => {}
                Some(path) => workspace.sources.push(SourceEntry {
                    path,
                    edition,
                    encoding: None,
                }),
                None => workspace.warnings.push(format!(
                    "`{}` lies outside the project and isn't measured",
                    target.name
                )),
            }
        }
        Ok(workspace)
    }

    fn choose(
        &mut self,
        metadata: &Metadata,
        arguments: &Arguments,
        sandbox: &Sandbox,
    ) -> Result<()> {
        let inside = self
            .members
            .iter()
            .filter(|package| relative(&sandbox.root, &package.manifest_path).is_some());
        let inside: Vec<&str> = inside.map(|package| package.name.as_str()).collect();
        let matching = |patterns: &[String], names: &[&str]| -> Result<Vec<String>> {
            let found = patterns.iter().map(|pattern| matching(pattern, names));
            Ok(found.collect::<Result<Vec<_>>>()?.concat())
        };
        let all: Vec<&str> = self
            .members
            .iter()
            .map(|package| package.name.as_str())
            .collect();
        self.chosen = if !arguments.packages.is_empty() {
            matching(&arguments.packages, &all)?
        } else if !arguments.whole_workspace && names_default_members(sandbox) {
            let defaults: Vec<String> = metadata
                .workspace_default_packages()
                .iter()
                .map(|package| package.name.to_string())
                .collect();
            let others: Vec<&str> = inside
                .into_iter()
                .filter(|name| !defaults.iter().any(|it| it == name))
                .collect();
            if !others.is_empty() {
                let others = others.join(", ");
                self.warnings.push(format!(
                    "not default members, so not measured without `-- --workspace`: {others}"
                ));
            }
            defaults
        } else {
            inside.into_iter().map(str::to_owned).collect()
        };
        let excluded = matching(&arguments.excluded, &all)?;
        self.chosen.retain(|name| !excluded.contains(name));
        if self.chosen.is_empty() {
            return Err(Error::input(
                "the Cargo workspace has no package to measure",
            ));
        }
        Ok(())
    }

    /// Cargo would refuse it too, but as a build that fails.
    fn check_features(&self, arguments: &Arguments) -> Result<()> {
        let known: Vec<&str> = self
            .chosen()
            .flat_map(|package| package.features.keys().map(String::as_str))
            .collect();
        let is_unknown = |name: &&String| !name.contains('/') && !known.contains(&name.as_str());
        arguments
            .features
            .iter()
            .find(is_unknown)
            .map_or(Ok(()), |name| Err(Error::unknown("feature", name, known)))
    }

    pub fn chosen(&self) -> impl Iterator<Item = &Package> {
        self.members
            .iter()
            .filter(|package| self.is_chosen(package))
    }

    fn is_chosen(&self, package: &Package) -> bool {
        self.chosen.iter().any(|name| *name == *package.name)
    }

    /// Cargo's arguments for the chosen packages. `--package` could be taken for a dependency of the same name.
    pub fn selection(&self) -> Vec<String> {
        let others = self
            .members
            .iter()
            .filter(|package| !self.is_chosen(package));
        ["--workspace".to_owned()]
            .into_iter()
            .chain(others.map(|other| format!("--exclude={}", other.name)))
            .collect()
    }

    /// Whether a test seems to start an example's binary. Examples can be slow to build, and are seldom needed.
    pub fn may_run_examples(&self) -> bool {
        let names_their_folder = |test: &Target| {
            let text = fs::read_to_string(&test.src_path).unwrap_or_default();
            ["\"examples\"", "/examples/"]
                .iter()
                .any(|sign| text.contains(sign))
        };
        let targets = || self.chosen().flat_map(|package| &package.targets);
        targets().any(Target::is_example)
            && targets()
                .filter(|target| target.is_test())
                .any(names_their_folder)
    }

    pub fn root_in(&self, sandbox: &Sandbox) -> PathBuf {
        normalized(&sandbox.root.join(&self.way_up))
    }

    /// The name of the member with this manifest.
    pub fn member_at(&self, sandbox: &Sandbox, manifest: &Path) -> Option<&str> {
        let asked = normalized(
            &self
                .asked_at
                .join(path_between(&self.root_in(sandbox), manifest)),
        );
        self.members
            .iter()
            .find(|member| member.manifest_path == asked)
            .map(|member| member.name.as_str())
    }

    pub fn prefix_of(&self, package: &str, target: &Target) -> String {
        prefix_among(&self.members, package, target)
    }
}

/// The first two parts of the ids of a target's tests. Where targets of a package share a name, all but the
/// library get their kind before it, as in `tool::bin/tool`.
pub(super) fn prefix_among(members: &[Package], package: &str, target: &Target) -> String {
    let siblings = members
        .iter()
        .filter(|member| *member.name == *package)
        .flat_map(|member| &member.targets);
    let is_shared = siblings
        .filter(|sibling| sibling.name == target.name)
        .count()
        > 1;
    match target.kind.first() {
        Some(kind) if is_shared && !is_library(target) => {
            format!("{package}::{kind}/{}", target.name)
        }
        _ => format!("{package}::{}", target.name),
    }
}

fn metadata(toolchain: &Toolchain, sandbox: &Sandbox) -> Result<Metadata> {
    let (answer, log) = (
        sandbox.scratch.join("metadata.json"),
        sandbox.scratch.join("metadata.log"),
    );
    let mut command = toolchain.command("cargo");
    command.args([
        "metadata",
        "--no-deps",
        "--format-version=1",
        "--color=never",
        "--manifest-path",
    ]);
    if !Process::spawn_apart(command.arg(sandbox.root.join("Cargo.toml")), &answer, &log)?
        .wait()?
        .succeeded()
    {
        let log = sandbox.in_users_terms(&read_log(&log)?);
        stop_if_disk_is_full(&sandbox.scratch, &log)?;
        let manifest = toolchain.project.join("Cargo.toml");
        return Err(Error::project(format!(
            "Cargo cannot read {}:\n{}",
            manifest.display(),
            log.trim_end()
        )));
    }
    serde_json::from_str(&read_log(&answer)?)
        .map_err(|cause| Error::internal(format!("cannot understand `cargo metadata`: {cause}")))
}

fn names_default_members(sandbox: &Sandbox) -> bool {
    let manifest = fs::read_to_string(sandbox.root.join("Cargo.toml"))
        .unwrap_or_default()
        .parse::<toml::Table>();
    manifest.is_ok_and(|manifest| {
        manifest
            .get("workspace")
            .is_some_and(|table| table.get("default-members").is_some())
    })
}

/// The names that a name or glob stands for; a version after `@` says nothing more within a workspace.
fn matching(pattern: &str, names: &[&str]) -> Result<Vec<String>> {
    let glob = globset::Glob::new(pattern.split('@').next().unwrap_or(pattern))
        .ok()
        .map(|glob| glob.compile_matcher());
    let found = names
        .iter()
        .filter(|name| glob.as_ref().is_some_and(|glob| glob.is_match(name)));
    let found: Vec<String> = found.map(|name| (*name).to_owned()).collect();
    if found.is_empty() {
        Err(Error::unknown("package", pattern, names.iter().copied()))
    } else {
        Ok(found)
    }
}

pub(super) fn is_production(target: &Target) -> bool {
    use TargetKind::{Bench, CustomBuild, Example, Test};
    !target
        .kind
        .iter()
        .any(|kind| matches!(kind, Bench | CustomBuild | Example | Test))
}

pub(super) fn is_library(target: &Target) -> bool {
    is_production(target) && !target.is_bin()
}
