//! Finds the larger builds that a project is a member of.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use crate::files::{normalized, read_text};

const GRADLE_SETTINGS: [&str; 2] = ["settings.gradle", "settings.gradle.kts"];
const GRADLE_SIGNS: [&str; 3] = ["build.gradle", "build.gradle.kts", "src/main"];

/// The folders of the builds around the absolute `project`, the nearest first.
///
/// A manifest that can't be read holds no member here: the build tool will say what is wrong.
pub(super) fn enclosing_builds(project: &Path) -> Vec<PathBuf> {
    if project.join("Cargo.toml").is_file() {
        cargo_workspace(project).into_iter().collect()
    } else if project.join("pom.xml").is_file() {
        maven_aggregators(project)
    } else {
        gradle_root(project).into_iter().collect()
    }
}

/// As Cargo does: the workspace that the package names, else the nearest that doesn't exclude it.
fn cargo_workspace(project: &Path) -> Option<PathBuf> {
    let own = cargo_manifest(project)?;
    if own.get("workspace").is_some() {
        return None;
    }
    let named = own
        .get("package")
        .and_then(|package| package.get("workspace"));
    if let Some(way) = named.and_then(toml::Value::as_str) {
        return Some(normalized(&project.join(way)));
    }

    for folder in project.ancestors().skip(1) {
        let manifest = cargo_manifest(folder);
        let Some(workspace) = manifest.as_ref().and_then(|it| it.get("workspace")) else {
            continue;
        };
        let is_excluded = lists(workspace.get("exclude"), folder, project)
            && !lists(workspace.get("members"), folder, project);
        if !is_excluded {
            return Some(folder.to_owned());
        }
    }
    None
}

fn cargo_manifest(folder: &Path) -> Option<toml::Table> {
    toml::from_str(&read_text(&folder.join("Cargo.toml")).ok()?).ok()
}

/// Whether one of `paths`, each taken from `folder`, is `project` or a folder above it.
fn lists(paths: Option<&toml::Value>, folder: &Path, project: &Path) -> bool {
    let paths = paths.and_then(toml::Value::as_array).into_iter().flatten();
    paths
        .filter_map(toml::Value::as_str)
        .any(|path| project.starts_with(normalized(&folder.join(path))))
}

/// A comment, which is passed over, or a module. Maven 4 says `subproject`.
static MAVEN_MODULE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"(?s)<!--.*?-->|<(?:module|subproject)>([^<]*)<").expect("the pattern is valid")
});

fn maven_aggregators(project: &Path) -> Vec<PathBuf> {
    let mut members = vec![project.to_owned()];
    for folder in project.ancestors().skip(1) {
        if maven_modules(folder)
            .iter()
            .any(|module| members.contains(module))
        {
            members.push(folder.to_owned());
        }
    }
    members.split_off(1)
}

fn maven_modules(folder: &Path) -> Vec<PathBuf> {
    let pom = read_text(&folder.join("pom.xml")).unwrap_or_default();
    let mut modules = Vec::new();
    for name in MAVEN_MODULE.captures_iter(&pom).filter_map(|it| it.get(1)) {
        let mut module = normalized(&folder.join(name.as_str().trim()));
        // A module may be named by its POM.
        if module.is_file() {
            module.pop();
        }
        modules.push(module);
    }
    modules
}

/// As Gradle does: the nearest folder with a settings script.
fn gradle_root(project: &Path) -> Option<PathBuf> {
    if !holds_one_of(project, &GRADLE_SIGNS) {
        return None;
    }
    let root = project
        .ancestors()
        .find(|folder| holds_one_of(folder, &GRADLE_SETTINGS))?;
    (root != project).then(|| root.to_owned())
}

fn holds_one_of(folder: &Path, names: &[&str]) -> bool {
    names.iter().any(|name| folder.join(name).exists())
}
