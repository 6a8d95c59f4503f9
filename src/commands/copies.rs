//! Rewritten copies of a project, a folder or a file, for the user to keep.

use std::fs;
use std::path::Path;

use percent_encoding::percent_encode_byte;

use crate::engine::{ChangedFile, TransformedVariant};
use crate::error::{Error, IoContext, Result};
use crate::files::require_no_detour;
use crate::sandbox::copy_project;

/// The copy must replace nothing, least of all the sources themselves.
pub(crate) fn require_room(out: &Path) -> Result<()> {
    require_no_detour(out)?;
    if out.exists() && fs::read_dir(out).on("read", out)?.next().is_some() {
        return Err(Error::input(format!(
            "{} isn't empty; give --out a new or empty folder",
            out.display()
        )));
    }
    Ok(())
}

pub(crate) fn write_copies(path: &Path, out: &Path, variants: &[TransformedVariant]) -> Result<()> {
    // `out` may lie inside `path`, and must not be copied into itself.
    let original = tempfile::tempdir().on("create a folder in", std::env::temp_dir())?;
    if let Some(name) = path.file_name().filter(|_| path.is_file()) {
        fs::copy(path, original.path().join(name)).on("copy", path)?;
    } else {
        copy_project(path, original.path())?;
    }

    for variant in variants {
        let mut folder = out.to_owned();
        if variants.len() > 1 {
            folder.push(folder_name(&variant.name));
        }
        fs::create_dir_all(&folder).on("create", &folder)?;
        copy_project(original.path(), &folder)?;
        for file in &variant.files {
            replace_in_copy(&folder, file)?;
        }
    }
    Ok(())
}

/// A variant's name as one step of a path: what would lead elsewhere is percent-encoded.
fn folder_name(variant: &str) -> String {
    let is_only_dots = variant.chars().all(|letter| letter == '.');
    let mut name = String::new();
    for letter in variant.chars() {
        if is_only_dots || matches!(letter, '/' | '\\' | '%') {
            name += percent_encode_byte(letter as u8);
        } else {
            name.push(letter);
        }
    }
    name
}

fn replace_in_copy(copy: &Path, file: &ChangedFile) -> Result<()> {
    let target = copy.join(&file.path);
    let folder = target.parent().unwrap_or(copy);
    let real_folder = folder.canonicalize().on("find", folder)?;
    if !real_folder.starts_with(copy.canonicalize().on("find", copy)?) {
        return Err(Error::input(format!(
            "{} lies behind a link that leads out of the copy; exclude it, or leave out --out",
            file.path
        )));
    }
    // It may be a link, or read-only.
    fs::remove_file(&target).on("write", &target)?;
    fs::write(&target, &file.bytes).on("write", &target)
}

#[cfg(test)]
mod tests {
    use super::folder_name;

    #[test]
    fn no_name_of_a_variant_leads_out_of_its_folder() {
        let names = ["seq(a, b)", "..", "../src", "/tmp", "a%2Fb"].map(folder_name);
        assert_eq!(
            names,
            ["seq(a, b)", "%2E%2E", "..%2Fsrc", "%2Ftmp", "a%252Fb"]
        );
    }
}
