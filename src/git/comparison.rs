//! Has git compare old and new texts, which needn't lie in any work tree.

use std::fs;
use std::path::Path;

use tempfile::TempDir;

use super::command::{Git, cannot_run};
use super::patches::{PLAIN_PATCH, read_patch};
use crate::coverage::LineRange;
use crate::error::{Error, IoContext, Result};
use crate::language::Language;

/// An old and a new text of one number are versions of one file. git pairs the rest by likeness,
/// as it does for renamed files.
pub(super) struct TextComparison {
    folder: TempDir,
}

/// The runs of new and changed lines in the new text of that number.
pub(super) struct NewLines {
    pub number: usize,
    pub ranges: Vec<LineRange>,
}

impl TextComparison {
    pub fn new() -> Result<Self> {
        let folder = tempfile::tempdir().on("create a folder in", std::env::temp_dir())?;
        for side in ["old", "new"] {
            fs::create_dir(folder.path().join(side)).on("write in", folder.path())?;
        }
        Ok(Self { folder })
    }

    pub fn add_old(&self, number: usize, path: &str, content: &[u8]) -> Result<()> {
        self.add("old", number, path, content)
    }

    pub fn add_new(&self, number: usize, path: &str, content: &[u8]) -> Result<()> {
        self.add("new", number, path, content)
    }

    /// The file keeps its name, by which git chooses among equally likely renames.
    fn add(&self, side: &str, number: usize, path: &str, content: &[u8]) -> Result<()> {
        let folder = self.folder.path().join(side).join(number.to_string());
        fs::create_dir(&folder).on("make the folder", &folder)?;
        let file = folder.join(Path::new(path).file_name().unwrap_or_default());
        fs::write(&file, with_plain_line_ends(path, content)).on("write", &file)
    }

    pub fn new_lines(self) -> Result<Vec<NewLines>> {
        let mut diff = Git::in_folder(self.folder.path()).command();
        // `-l0` looks for renames among any number of files.
        diff.args(["diff", "--no-index", "-l0"]).args(PLAIN_PATCH);
        let output = diff.args(["old", "new"]).output().map_err(cannot_run)?;
        // It exits with 1 both for a difference and for some failures, which print no patch.
        let found_differences = output.status.code() == Some(1) && !output.stdout.is_empty();
        if !output.status.success() && !found_differences {
            let said = String::from_utf8_lossy(&output.stderr);
            return Err(Error::input(format!(
                "git fails to compare the sources: {}",
                said.trim()
            )));
        }

        let patch = read_patch(&mut output.stdout.as_slice()).on("compare", self.folder.path())?;
        let mut all = Vec::new();
        for (path, change) in patch {
            let number = path
                .split('/')
                .nth(1)
                .and_then(|number| number.parse().ok());
            let Some(number) = number else {
                return Err(Error::internal(format!(
                    "git compared the unknown file {path}"
                )));
            };
            let ranges = change.new_lines().collect();
            all.push(NewLines { number, ranges });
        }
        Ok(all)
    }
}

/// A work tree may end its lines otherwise than the repository does, and that is no change.
/// In Java a lone CR ends a line too, though not for git.
fn with_plain_line_ends(path: &str, content: &[u8]) -> Vec<u8> {
    let mut plain = Vec::with_capacity(content.len());
    for line in content.split_inclusive(|&byte| byte == b'\n') {
        match line.strip_suffix(b"\r\n") {
            Some(text) => plain.extend(text.iter().chain(b"\n")),
            None => plain.extend(line),
        }
    }
    if Language::of_file(path) == Some(Language::Java) {
        for byte in plain.iter_mut().filter(|byte| **byte == b'\r') {
            *byte = b'\n';
        }
    }
    plain
}
