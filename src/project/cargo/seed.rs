//! Giving a sandbox the dependencies that another has compiled.
//!
//! Sandboxes can't share a target folder: Cargo would lock it, and take one variant's build for another's.

use std::collections::BTreeSet;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use cargo_metadata::Package;

use crate::error::{IoContext, Result};
use crate::files::remove;

const FINGERPRINTS: &str = ".fingerprint";

/// Both paths are roots of the workspace. What `to` already has stays, and members are never taken.
pub(super) fn take_dependencies(from: &Path, to: &Path, members: &[Package]) -> Result<()> {
    for name in ["Cargo.lock", "target/.rustc_info.json"] {
        if from.join(name).is_file() && !to.join(name).exists() {
            fs::copy(from.join(name), to.join(name)).on("write", to.join(name))?;
        }
    }
    // Profiles lie in `target/debug` and the like, or a level deeper under `--target`.
    let upper = inside(&from.join("target"));
    let profiles = upper.iter().flat_map(|folder| {
        if is_profile(folder) {
            vec![folder.clone()]
        } else {
            inside(folder)
        }
    });
    for profile in profiles.filter(|folder| is_profile(folder)) {
        take_profile(
            &profile,
            &to.join(profile.strip_prefix(from).unwrap_or(&profile)),
            members,
        )?;
    }
    Ok(())
}

fn is_profile(folder: &Path) -> bool {
    folder.join(FINGERPRINTS).is_dir()
}

/// The name of each thing that Cargo builds ends in a hash, which its fingerprint's name has too.
fn take_profile(from: &Path, to: &Path, members: &[Package]) -> Result<()> {
    let present: BTreeSet<String> = inside(&to.join(FINGERPRINTS))
        .iter()
        .filter_map(|path| Some(parts(path)?.1))
        .collect();
    let units = inside(&from.join(FINGERPRINTS))
        .into_iter()
        .filter_map(|path| parts(&path));
    let wanted = units.filter(|(package, hash)| {
        !present.contains(hash) && members.iter().all(|it| *it.name != *package)
    });
    let wanted: BTreeSet<String> = wanted.map(|(_, hash)| hash).collect();
    // Fingerprints come last, so that an interrupted copy is not trusted.
    for kind in ["deps", "build", FINGERPRINTS] {
        for path in inside(&from.join(kind)) {
            if let (Some((_, hash)), Some(name)) = (parts(&path), path.file_name())
                && wanted.contains(&hash)
            {
                let copy = to.join(kind).join(name);
                remove(&copy)?;
                fs::create_dir_all(to.join(kind))
                    .and_then(|()| duplicate(&path, &copy))
                    .on("write", &copy)?;
            }
        }
    }
    Ok(())
}

fn parts(path: &Path) -> Option<(String, String)> {
    let (name, hash) = path.file_stem()?.to_str()?.rsplit_once('-')?;
    Some((name.to_owned(), hash.to_owned()))
}

fn inside(folder: &Path) -> Vec<PathBuf> {
    fs::read_dir(folder)
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path())
        .collect()
}

/// Keeps time stamps, by which Cargo judges freshness. Only what the compiler replaces whole, and never writes
/// into, is shared by a link.
fn duplicate(from: &Path, to: &Path) -> io::Result<()> {
    let original = fs::symlink_metadata(from)?;
    if original.is_symlink() {
        return std::os::unix::fs::symlink(fs::read_link(from)?, to);
    }
    if original.is_dir() {
        fs::create_dir(to)?;
        return fs::read_dir(from)?
            .flatten()
            .try_for_each(|entry| duplicate(&entry.path(), &to.join(entry.file_name())));
    }
    let is_compiled = from.extension().is_some_and(|kind| {
        ["rlib", "rmeta", "so", "dylib"]
            .iter()
            .any(|it| kind == *it)
    });
    let is_build_script = from.file_name().is_some_and(|name| {
        from.extension().is_none()
            && name
                .to_string_lossy()
                .replace('_', "-")
                .starts_with("build-script-")
    });
    let is_shared = is_build_script
        || (is_compiled && from.parent().is_some_and(|folder| folder.ends_with("deps")));
    if !original.is_file() || (is_shared && fs::hard_link(from, to).is_ok()) {
        return Ok(());
    }
    fs::copy(from, to)?;
    File::open(to)?.set_modified(original.modified()?)
}
