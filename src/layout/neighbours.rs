//! What a project's build needs from outside its folder: the workspace around it, and what it names by `../`.
//!
//! A sandbox holds copies of these at the same relative places, so no manifest has to be edited.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use regex::Regex;

use super::{GRADLE_BUILDS, GRADLE_SETTINGS, holds_manifest, holds_one_of, is_left_out};
use crate::error::Result;
use crate::files::{entries_of, normalized};

/// Larger files are data, and aren't searched for paths.
const LARGEST_SEARCHED: u64 = 4 << 20;

/// A path that begins by going up, in quotes or between tags, perhaps after a variable such as `${basedir}/`.
static UPWARD_PATH: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"["'>=](?:\$\{?[A-Za-z_.]+\}?|\{\})?/?(?:\./)?(\.\.(?:/[^"'<>\r\n*${]*)?)"#)
        .expect("a valid pattern")
});

/// The folders and files to copy for `project`, which is or lies in one of them. None lies within another.
pub(crate) fn parts_of(project: &Path) -> Result<Vec<PathBuf>> {
    let repository = project
        .ancestors()
        .find(|folder| folder.join(".git").exists());
    let mut search = Search {
        project,
        repository,
        parts: Vec::new(),
        waiting: vec![project.to_owned()],
    };
    while let Some(part) = search.waiting.pop() {
        if search.parts.iter().any(|known| part.starts_with(known)) {
            continue;
        }
        search.parts.retain(|known| !known.starts_with(&part));
        search.parts.push(part.clone());
        if part.is_dir() {
            search
                .waiting
                .extend(cargo_workspace_around(&part).or_else(|| gradle_build_around(&part)));
            search.folder(&part, &part)?;
        } else {
            search.file(&part, part.parent().unwrap_or(&part));
        }
    }
    Ok(search.parts)
}

struct Search<'a> {
    project: &'a Path,
    repository: Option<&'a Path>,
    parts: Vec<PathBuf>,
    waiting: Vec<PathBuf>,
}

impl Search<'_> {
    /// `module` is the nearest folder with a manifest, where tests run.
    fn folder(&mut self, folder: &Path, module: &Path) -> Result<()> {
        let module = if holds_manifest(folder) {
            folder
        } else {
            module
        };
        for (name, kind) in entries_of(folder)? {
            if !kind.is_dir() {
                self.file(&folder.join(name), module);
            } else if !is_left_out(folder, &name) {
                self.folder(&folder.join(name), module)?;
            }
        }
        Ok(())
    }

    fn file(&mut self, file: &Path, module: &Path) {
        let (Some(folder), Some(name)) = (
            file.parent(),
            file.file_name().and_then(|name| name.to_str()),
        ) else {
            return;
        };
        let is_build_file = ["Cargo.toml", "build.rs", "pom.xml", "gradle.properties"]
            .contains(&name)
            || name.ends_with(".gradle")
            || name.ends_with(".gradle.kts");
        let is_searched = is_build_file || name.ends_with(".rs") || name.ends_with(".java");
        if !is_searched
            || !fs::metadata(file)
                .is_ok_and(|file| file.is_file() && file.len() <= LARGEST_SEARCHED)
        {
            return;
        }
        let text = String::from_utf8_lossy(&fs::read(file).unwrap_or_default()).into_owned();
        if name == "pom.xml" && text.contains("<parent>") {
            self.want(normalized(&folder.join("../pom.xml")));
        }
        for line in text.lines().filter(|line| line.contains("..")) {
            let is_compiled = is_build_file || line.contains("include") || line.contains("#[path");
            for found in UPWARD_PATH.captures_iter(line) {
                for path in
                    [folder, module].map(|start| normalized(&start.join(found[1].trim_end())))
                {
                    if self.project.starts_with(&path) {
                        self.want_of_ancestor(path, name);
                    } else if is_compiled
                        || self
                            .repository
                            .is_some_and(|repository| path.starts_with(repository))
                    {
                        // Any other string in a source may be mere test data, so it can't reach past the repository.
                        self.want(path);
                    }
                }
            }
        }
    }

    /// A folder above the project may hold anything, so only a manifest that names another brings it in.
    fn want_of_ancestor(&mut self, ancestor: PathBuf, named_in: &str) {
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
        let is_copied = |(folder, name)| !is_left_out(folder, name);
        if path.exists() && path.parent().zip(path.file_name()).is_some_and(is_copied) {
            self.waiting.push(path);
        }
    }
}

fn cargo_workspace_around(package: &Path) -> Option<PathBuf> {
    let manifest = |folder: &Path| {
        fs::read_to_string(folder.join("Cargo.toml"))
            .ok()?
            .parse::<toml::Table>()
            .ok()
    };
    if manifest(package)?.contains_key("workspace") {
        return None;
    }
    let takes_in = |root: &&Path| {
        let Some(workspace) = manifest(root).and_then(|mut manifest| manifest.remove("workspace"))
        else {
            return false;
        };
        let lists = |key: &str| {
            let paths = workspace
                .get(key)
                .and_then(toml::Value::as_array)
                .into_iter()
                .flatten();
            paths
                .filter_map(toml::Value::as_str)
                .any(|path| package.starts_with(root.join(path)))
        };
        lists("members") || !lists("exclude")
    };
    package
        .ancestors()
        .skip(1)
        .find(takes_in)
        .map(Path::to_owned)
}

fn gradle_build_around(subproject: &Path) -> Option<PathBuf> {
    let root = subproject
        .ancestors()
        .find(|folder| holds_one_of(folder, &GRADLE_SETTINGS))?;
    holds_one_of(subproject, &GRADLE_BUILDS).then(|| root.to_owned())
}
