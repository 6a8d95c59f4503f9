//! A copy of the files of one commit, made without touching the work tree or the index.

use std::fs;
use std::path::{Path, PathBuf};

use super::Git;
use crate::error::{Error, IoContext, Result};

const SUBMODULE_MODE: &str = "160000 ";

impl Git {
    /// Writes the whole repository at `commit` into the absolute `folder`, with the submodules that are checked out.
    /// Returns the folder in it that stands for this one.
    pub fn export(&self, commit: &str, folder: &Path) -> Result<PathBuf> {
        let top = Self {
            folder: self.text(["rev-parse", "--show-toplevel"])?.into(),
        };
        let own = folder.join(".git");
        top.lend_objects(commit, &own)?;
        // Unlike `git archive`, an index of its own keeps what is marked export-ignore, as tests often are.
        let with_own_index = |arguments: &[&str]| {
            let mut command = top.command();
            command.env("GIT_INDEX_FILE", own.join("index"));
            command.args([
                "-c",
                "core.sparseCheckout=false",
                "-c",
                "core.splitIndex=false",
                "-c",
                "core.fsmonitor=false",
            ]);
            top.finish(command.arg("--work-tree").arg(folder).args(arguments))
        };
        with_own_index(&["read-tree", "--no-recurse-submodules", commit])?;
        with_own_index(&["checkout-index", "--all", "--force"])?;

        for entry in top.text(["ls-tree", "-r", "-z", commit])?.split('\0') {
            let link = entry
                .strip_prefix(SUBMODULE_MODE)
                .and_then(|rest| rest.strip_prefix("commit ")?.split_once('\t'));
            if let Some((pinned, path)) =
                link.filter(|(_, path)| top.folder.join(path).join(".git").exists())
            {
                let submodule = Self {
                    folder: top.folder.join(path),
                };
                submodule.export(&submodule.commit(pinned)?, &folder.join(path))?;
            }
        }
        let prefix = self.text(["rev-parse", "--show-prefix"])?;
        let copy = folder.join(&prefix);
        if !copy.is_dir() {
            return Err(Error::input(format!(
                "commit {commit} has no folder {prefix}"
            )));
        }
        Ok(copy)
    }

    /// Makes a repository that is at `commit` and reads this one's objects, for a build script that asks git.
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
