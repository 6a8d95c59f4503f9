//! What a project's build needs from outside its folder: the workspace around it, and what it names
//! by `../`.
//!
//! A sandbox holds copies of these at the same relative places, so no manifest has to be edited.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::inputs::is_left_out;
use super::names::{GRADLE_BUILDS, GRADLE_SETTINGS, holds_manifest, holds_one_of};
use crate::error::{IoContext, Result};
use crate::files::{entries_of, normalized};

/// Larger files are data, and aren't searched for paths.
const LARGEST_SEARCHED: u64 = 4 << 20;

/// A path that begins by going up, in quotes or between tags, perhaps after a variable such as
/// `${basedir}/`.
static UPWARD_PATH: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"["'>=](?:\$\{?[A-Za-z_.]+\}?|\{\})?/?(?:\./)?(\.\.(?:/[^"'<>\r\n*${]*)?)"#)
        .expect("a valid pattern")
});

/// The folders and files to copy for `project`, which is or lies in one of them. None lies within
/// another.
pub(crate) fn parts_of(project: &Path) -> Result<Vec<PathBuf>> {
    let mut search = Search {
        project,
        repository: project.ancestors().find(|it| it.join(".git").exists()),
        waiting: vec![project.to_owned()],
    };
    let mut parts: Vec<PathBuf> = Vec::new();
    while let Some(part) = search.waiting.pop() {
        if parts.iter().any(|known| part.starts_with(known)) {
            continue;
        }
        parts.retain(|known| !known.starts_with(&part));

        if part.is_dir() {
            let around = cargo_workspace_around(&part).or_else(|| gradle_build_around(&part));
            search.waiting.extend(around);
            search.search_folder(&part, &part)?;
        } else {
            search.search_file(&part, part.parent().unwrap_or(&part))?;
        }
        parts.push(part);
    }
    Ok(parts)
}

struct Search<'a> {
    project: &'a Path,
    repository: Option<&'a Path>,
    /// Parts that have been found, but not yet searched.
    waiting: Vec<PathBuf>,
}

impl Search<'_> {
    /// `module` is the nearest folder with a manifest, where tests run.
    fn search_folder(&mut self, folder: &Path, module: &Path) -> Result<()> {
        let module = if holds_manifest(folder) {
            folder
        } else {
            module
        };
        for (name, kind) in entries_of(folder)? {
            if !kind.is_dir() {
                self.search_file(&folder.join(name), module)?;
            } else if !is_left_out(folder, &name) {
                self.search_folder(&folder.join(name), module)?;
            }
        }
        Ok(())
    }

    fn search_file(&mut self, file: &Path, module: &Path) -> Result<()> {
        let folder = file.parent().unwrap_or(module);
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        let is_code = is_build_file(&name) || name.ends_with(".rs") || name.ends_with(".java");
        if !is_code || !is_small_file(file) {
            return Ok(());
        }

        let bytes = fs::read(file).on("read", file)?;
        let text = String::from_utf8_lossy(&bytes);
        if name == "pom.xml" && text.contains("<parent>") {
            self.want(normalized(&folder.join("../pom.xml")));
        }
        for line in text.lines().filter(|line| line.contains("..")) {
            let is_compiled =
                is_build_file(&name) || line.contains("include") || line.contains("#[path");
            for found in UPWARD_PATH.captures_iter(line) {
                for start in [folder, module] {
                    let path = normalized(&start.join(found[1].trim_end()));
                    self.consider(path, &name, is_compiled);
                }
            }
        }
        Ok(())
    }

    /// A string that the build doesn't follow may be mere test data, so it can't reach past the
    /// repository.
    fn consider(&mut self, path: PathBuf, named_in: &str, is_compiled: bool) {
        if self.project.starts_with(&path) {
            self.consider_ancestor(path, named_in);
        } else if is_compiled || self.repository.is_some_and(|top| path.starts_with(top)) {
            self.want(path);
        }
    }

    /// A folder above the project may hold anything, so only a manifest that names another brings
    /// it in.
    fn consider_ancestor(&mut self, ancestor: PathBuf, named_in: &str) {
        match named_in {
            "pom.xml" => self.want(ancestor.join("pom.xml")),
            "Cargo.toml" if ancestor.join("Cargo.toml").is_file() => self.want(ancestor),
            name if GRADLE_SETTINGS.contains(&name) && holds_manifest(&ancestor) => {
                self.want(ancestor)
            }
            _ => {}
        }
    }

    fn want(&mut self, path: PathBuf) {
        if let (Some(folder), Some(name)) = (path.parent(), path.file_name())
            && path.exists()
            && !is_left_out(folder, name)
        {
            self.waiting.push(path);
        }
    }
}

fn is_build_file(name: &str) -> bool {
    ["Cargo.toml", "build.rs", "pom.xml", "gradle.properties"].contains(&name)
        || name.ends_with(".gradle")
        || name.ends_with(".gradle.kts")
}

fn is_small_file(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| file.is_file() && file.len() <= LARGEST_SEARCHED)
}

fn cargo_workspace_around(package: &Path) -> Option<PathBuf> {
    if cargo_manifest(package)?.contains_key("workspace") {
        return None;
    }
    for root in package.ancestors().skip(1) {
        let Some(workspace) = cargo_manifest(root).and_then(|mut it| it.remove("workspace")) else {
            continue;
        };
        if lists(workspace.get("members"), root, package)
            || !lists(workspace.get("exclude"), root, package)
        {
            return Some(root.to_owned());
        }
    }
    None
}

/// What is wrong with a manifest is for Cargo to say.
fn cargo_manifest(folder: &Path) -> Option<toml::Table> {
    let text = fs::read_to_string(folder.join("Cargo.toml")).ok()?;
    text.parse().ok()
}

/// Whether `package` lies in one of the `folders`, which are relative to `root`.
fn lists(folders: Option<&toml::Value>, root: &Path, package: &Path) -> bool {
    let Some(toml::Value::Array(folders)) = folders else {
        return false;
    };
    let mut folders = folders.iter().filter_map(toml::Value::as_str);
    folders.any(|folder| package.starts_with(root.join(folder)))
}

fn gradle_build_around(subproject: &Path) -> Option<PathBuf> {
    if !holds_one_of(subproject, &GRADLE_BUILDS) {
        return None;
    }
    let mut above = subproject.ancestors();
    let root = above.find(|folder| holds_one_of(folder, &GRADLE_SETTINGS))?;
    Some(root.to_owned())
}
