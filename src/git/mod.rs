//! A thin runner of the `git` command. It only reads: nothing here changes a work tree or an index.

mod changes;
mod export;
mod lineage;
mod patches;

use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};

use crate::error::{Error, Result};
pub(crate) use lineage::{Commit, Lineage};

/// git, run in one folder of a work tree.
pub(crate) struct Git {
    folder: PathBuf,
}

impl Git {
    /// Fails, with git's own words, where git is missing or `folder` is in no work tree.
    pub fn open(folder: &Path) -> Result<Self> {
        let git = Self {
            folder: folder.to_owned(),
        };
        git.bytes(["rev-parse", "--show-toplevel"])?;
        Ok(git)
    }

    /// As [`Self::open`], for work that needs all of the history.
    pub fn open_whole(folder: &Path) -> Result<Self> {
        let git = Self::open(folder)?;
        if git.is_shallow() {
            return Err(Error::input(
                "this clone is shallow; `git fetch --unshallow` brings its history",
            ));
        }
        Ok(git)
    }

    /// A command whose paths are literal and unquoted, and which doesn't refresh the index.
    pub fn command(&self) -> Command {
        let mut command = Command::new("git");
        command.arg("-C").arg(&self.folder);
        command.args([
            "--no-optional-locks",
            "--literal-pathspecs",
            "-c",
            "core.quotePath=false",
        ]);
        command
            .args(["-c", "diff.autoRefreshIndex=false", "-c", "color.ui=never"])
            .stdin(Stdio::null());
        command
    }

    /// The standard output of a command that must succeed.
    pub fn bytes(&self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<Vec<u8>> {
        self.finish(self.command().args(arguments))
    }

    /// As [`Self::bytes`], with what isn't UTF-8 replaced and without the last line break.
    pub fn text(&self, arguments: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Result<String> {
        let bytes = self.bytes(arguments)?;
        Ok(String::from_utf8_lossy(bytes.strip_suffix(b"\n").unwrap_or(&bytes)).into_owned())
    }

    /// Runs what [`Self::command`] began.
    pub fn finish(&self, command: &mut Command) -> Result<Vec<u8>> {
        let Output {
            status,
            stdout,
            stderr,
        } = command
            .output()
            .map_err(|cause| Error::input(format!("cannot run git: {cause}; is it installed?")))?;
        if status.success() {
            return Ok(stdout);
        }
        let said = String::from_utf8_lossy(&stderr);
        Err(Error::input(format!(
            "git fails in {} ({status}): {}",
            self.folder.display(),
            said.trim()
        )))
    }

    /// The id of the commit that `revision` names.
    pub fn commit(&self, revision: &str) -> Result<String> {
        let found = self.text([
            "rev-parse",
            "--verify",
            "--quiet",
            "--end-of-options",
            &format!("{revision}^{{commit}}"),
        ]);
        found.map_err(|_| self.lacks(&format!("commit `{revision}`")))
    }

    /// The id of `HEAD`, unless a tracked file is changed: the code is then that of no commit.
    pub fn clean_head(&self) -> Option<String> {
        let changes = self
            .text(["status", "--porcelain", "--untracked-files=no"])
            .ok()?;
        changes
            .trim()
            .is_empty()
            .then(|| self.commit("HEAD").ok())?
    }

    pub fn merge_base(&self, one: &str, other: &str) -> Result<String> {
        let found = self.text(["merge-base", &self.commit(one)?, &self.commit(other)?]);
        found.map_err(|_| self.lacks(&format!("common ancestor of `{one}` and `{other}`")))
    }

    fn lacks(&self, what: &str) -> Error {
        let advice = if self.is_shallow() {
            "this clone is shallow, so fetch its history (on GitHub, `fetch-depth: 0`)"
        } else {
            "check the name, or fetch it"
        };
        Error::input(format!(
            "git knows no {what} in {}; {advice}",
            self.folder.display()
        ))
    }

    pub fn is_shallow(&self) -> bool {
        self.text(["rev-parse", "--is-shallow-repository"])
            .is_ok_and(|answer| answer == "true")
    }
}
