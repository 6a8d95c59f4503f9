//! The files of any kind that differ from a commit.

use super::command::Git;
use crate::error::Result;

impl Git {
    /// The paths, from this folder, that differ between `commit` and the work tree. Untracked files
    /// are among them. One elsewhere in the repository begins with `../`.
    pub fn paths_changed_since(&self, commit: &str) -> Result<Vec<String>> {
        let top = self.at_top()?;
        let mut paths =
            top.records(&["diff", "-z", "--name-only", "--no-renames", commit, "--"])?;
        paths.extend(top.records(&["ls-files", "-z", "--others", "--exclude-standard"])?);

        let prefix = self.prefix()?;
        let up = "../".repeat(prefix.matches('/').count());
        let from_here = |path: String| match path.strip_prefix(&prefix) {
            Some(inside) => inside.to_owned(),
            None => format!("{up}{path}"),
        };
        Ok(paths.into_iter().map(from_here).collect())
    }
}
