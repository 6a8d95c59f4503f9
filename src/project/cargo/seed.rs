//! Giving a sandbox the dependencies that another has compiled.
//!
//! Sandboxes can't share a target folder: Cargo would lock it, and take one variant's build for
//! another's.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use cargo_metadata::Package;

use crate::error::{IoContext, Result};
use crate::files::{entries_of, remove};
use crate::os;

const FINGERPRINTS: &str = ".fingerprint";
const COMPILER_FACTS: &str = "target/.rustc_info.json";

/// Both paths are roots of the workspace. What `to` already has stays, and members are never taken.
pub(super) fn take_dependencies(from: &Path, to: &Path, members: &[Package]) -> Result<()> {
    let facts = to.join(COMPILER_FACTS);
    if from.join(COMPILER_FACTS).is_file() && !facts.exists() {
        fs::copy(from.join(COMPILER_FACTS), &facts).on("write", &facts)?;
    }
    for profile in profiles_in(&from.join("target"))? {
        let copy = to.join(profile.strip_prefix(from).unwrap_or(&profile));
        take_profile(&profile, &copy, members)?;
    }
    Ok(())
}

/// They are `target/debug` and the like, or lie a level deeper under `--target`.
fn profiles_in(target: &Path) -> Result<Vec<PathBuf>> {
    let mut profiles = Vec::new();
    for folder in paths_in(target)? {
        if is_profile(&folder) {
            profiles.push(folder);
        } else if folder.is_dir() {
            profiles.extend(paths_in(&folder)?.into_iter().filter(|it| is_profile(it)));
        }
    }
    Ok(profiles)
}

fn is_profile(folder: &Path) -> bool {
    folder.join(FINGERPRINTS).is_dir()
}

fn take_profile(from: &Path, to: &Path, members: &[Package]) -> Result<()> {
    let mut wanted = BTreeSet::new();
    for name in entries_of(&from.join(FINGERPRINTS))?.keys() {
        if let Some((package, hash)) = name_and_hash(name)
            && members.iter().all(|member| *member.name != *package)
            && !to.join(FINGERPRINTS).join(name).exists()
        {
            wanted.insert(hash.to_owned());
        }
    }

    // Fingerprints come last, so that an interrupted copy is not trusted.
    for kind in ["deps", "build", FINGERPRINTS] {
        let folder = to.join(kind);
        for name in entries_of(&from.join(kind))?.keys() {
            if name_and_hash(name).is_some_and(|(_, hash)| wanted.contains(hash)) {
                let copy = folder.join(name);
                remove(&copy)?;
                fs::create_dir_all(&folder).on("create", &folder)?;
                duplicate(&from.join(kind).join(name), &copy).on("write", &copy)?;
            }
        }
    }
    Ok(())
}

/// The name of each thing that Cargo builds ends in a hash, which its fingerprint's name has too.
fn name_and_hash(file_name: &OsStr) -> Option<(&str, &str)> {
    Path::new(file_name).file_stem()?.to_str()?.rsplit_once('-')
}

fn paths_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let names = entries_of(folder)?.into_keys();
    Ok(names.map(|name| folder.join(name)).collect())
}

/// Keeps time stamps, by which Cargo judges freshness.
fn duplicate(from: &Path, to: &Path) -> io::Result<()> {
    let original = fs::symlink_metadata(from)?;
    if original.is_symlink() {
        return os::make_link(&fs::read_link(from)?, to);
    }
    if original.is_dir() {
        fs::create_dir(to)?;
        for entry in fs::read_dir(from)? {
            let name = entry?.file_name();
            duplicate(&from.join(&name), &to.join(&name))?;
        }
        return Ok(());
    }
    if !original.is_file() || (is_never_written_into(from) && fs::hard_link(from, to).is_ok()) {
        return Ok(());
    }
    fs::copy(from, to)?;
    File::open(to)?.set_modified(original.modified()?)
}

/// The compiler replaces libraries and build scripts whole, so sandboxes can share them.
fn is_never_written_into(file: &Path) -> bool {
    let Some(extension) = file.extension() else {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        return name.replace('_', "-").starts_with("build-script-");
    };
    let is_library = ["rlib", "rmeta", "so", "dylib"]
        .iter()
        .any(|it| extension == *it);
    is_library && file.parent().is_some_and(|folder| folder.ends_with("deps"))
}
