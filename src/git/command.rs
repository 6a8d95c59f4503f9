//! Runs `git` in one folder.

use std::env;
use std::ffi::OsStr;
use std::io;
use std::path::{Path, PathBuf, absolute};
use std::process::{Command, Output, Stdio};

use crate::error::{Error, Result};

/// git sets the first of these for a hook. They hold for the folder in which the hook began, and
/// mislead anywhere else. The rest change what a pattern or a patch means.
const INHERITED_VARIABLES: [&str; 11] = [
    "GIT_DIR",
    "GIT_COMMON_DIR",
    "GIT_WORK_TREE",
    "GIT_IMPLICIT_WORK_TREE",
    "GIT_INDEX_FILE",
    "GIT_PREFIX",
    "GIT_DIFF_OPTS",
    "GIT_LITERAL_PATHSPECS",
    "GIT_GLOB_PATHSPECS",
    "GIT_NOGLOB_PATHSPECS",
    "GIT_ICASE_PATHSPECS",
];

/// git, run in one folder of a work tree.
#[derive(Clone)]
pub(crate) struct Git {
    pub(super) folder: PathBuf,
    named_repository: Option<NamedRepository>,
}

/// A repository that only the environment tells of, as when a hook deploys a bare one.
#[derive(Clone)]
struct NamedRepository {
    git_folder: PathBuf,
    work_tree: PathBuf,
}

impl NamedRepository {
    fn around(folder: &Path) -> Option<Self> {
        let git_folder = absolute(env::var_os("GIT_DIR")?).ok()?;
        let work_tree = PathBuf::from(env::var_os("GIT_WORK_TREE").unwrap_or(".".into()));
        let work_tree = work_tree.canonicalize().ok()?;
        let is_around = folder.canonicalize().ok()?.starts_with(&work_tree);
        is_around.then_some(Self {
            git_folder,
            work_tree,
        })
    }
}

pub(super) fn cannot_run(cause: io::Error) -> Error {
    Error::input(format!("cannot run git: {cause}; is it installed?")).caused_by(cause)
}

impl Git {
    /// Fails, with git's own words, where git is missing or `folder` is in no work tree.
    pub fn open(folder: &Path) -> Result<Self> {
        let mut git = Self::in_folder(folder);
        if git.at_top().is_err() {
            git.named_repository = NamedRepository::around(folder);
            git.at_top()?;
        }
        Ok(git)
    }

    pub(super) fn in_folder(folder: &Path) -> Self {
        Self {
            folder: folder.to_owned(),
            named_repository: None,
        }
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
        for variable in INHERITED_VARIABLES {
            command.env_remove(variable);
        }
        if let Some(repository) = &self.named_repository {
            command.env("GIT_DIR", &repository.git_folder);
            command.env("GIT_WORK_TREE", &repository.work_tree);
        }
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

    /// The records that a command ends with a NUL each, as `-z` asks.
    pub(super) fn records(&self, arguments: &[&str]) -> Result<Vec<String>> {
        let text = self.text(arguments)?;
        Ok(text.split_terminator('\0').map(str::to_owned).collect())
    }

    /// git, run at the top of this work tree.
    pub(super) fn at_top(&self) -> Result<Self> {
        Ok(Self {
            folder: self.text(["rev-parse", "--show-toplevel"])?.into(),
            named_repository: self.named_repository.clone(),
        })
    }

    /// The way from the top of the work tree to this folder: empty, or ending in `/`.
    pub(super) fn prefix(&self) -> Result<String> {
        self.text(["rev-parse", "--show-prefix"])
    }

    /// git, run in the submodule at `path`, if that is checked out.
    pub(super) fn submodule(&self, path: &str) -> Option<Self> {
        let folder = self.folder.join(path);
        folder
            .join(".git")
            .exists()
            .then(|| Self::in_folder(&folder))
    }

    /// Runs what [`Self::command`] began.
    pub fn finish(&self, command: &mut Command) -> Result<Vec<u8>> {
        let Output {
            status,
            stdout,
            stderr,
        } = command.output().map_err(cannot_run)?;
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
        if !changes.trim().is_empty() {
            return None;
        }
        self.commit("HEAD").ok()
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
