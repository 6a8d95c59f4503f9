//! A copy of the files of one commit, made without touching the work tree or the index.

use std::fs;
use std::path::{Path, PathBuf};

use super::base_tree::EntryKind;
use super::command::Git;
use crate::error::{Error, IoContext, Result};

impl Git {
    /// Writes the whole repository at `commit` into the absolute `folder`, with the submodules that
    /// are checked out. Returns the folder in it that stands for this one.
    pub fn export(&self, commit: &str, folder: &Path) -> Result<PathBuf> {
        let top = self.at_top()?;
        top.lend_objects(commit, &folder.join(".git"))?;
        top.run_in_copy(folder, &["read-tree", "--no-recurse-submodules", commit])?;
        top.run_in_copy(folder, &["checkout-index", "--all", "--force"])?;

        for entry in top.tree_entries(commit)? {
            if entry.kind == EntryKind::Submodule
                && let Some(submodule) = top.submodule(&entry.path)
            {
                let pinned = submodule.commit(&entry.object)?;
                submodule.export(&pinned, &folder.join(&entry.path))?;
            }
        }

        let prefix = self.prefix()?;
        let copy = folder.join(&prefix);
        if !copy.is_dir() {
            return Err(Error::input(format!(
                "commit {commit} has no folder {prefix}"
            )));
        }
        Ok(copy)
    }

    /// Runs with `copy` as the work tree, and an index of its own. Unlike `git archive`, that keeps
    /// what is marked export-ignore, as tests often are.
    fn run_in_copy(&self, copy: &Path, arguments: &[&str]) -> Result<()> {
        let mut command = self.command();
        command.env("GIT_INDEX_FILE", copy.join(".git/index"));
        for feature in ["sparseCheckout", "splitIndex", "fsmonitor"] {
            command.arg("-c").arg(format!("core.{feature}=false"));
        }
        self.finish(command.arg("--work-tree").arg(copy).args(arguments))?;
        Ok(())
    }

    /// Makes a repository that is at `commit` and reads this one's objects, for a build script that
    /// asks git.
    fn lend_objects(&self, commit: &str, git_folder: &Path) -> Result<()> {
        let objects = self
            .folder
            .join(self.text(["rev-parse", "--git-path", "objects"])?);
        for part in ["refs", "objects/info"].map(|part| git_folder.join(part)) {
            fs::create_dir_all(&part).on("make the folder", &part)?;
        }
        for (name, line) in [
            ("HEAD", commit.to_owned()),
            ("objects/info/alternates", objects.display().to_string()),
        ] {
            fs::write(git_folder.join(name), line + "\n").on("write", git_folder.join(name))?;
        }
        Ok(())
    }
}
