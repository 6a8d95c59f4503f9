//! The source lines that differ from an earlier revision.

use super::Git;
use super::patches::read_patch;
use crate::coverage::ChangedLines;
use crate::error::{Error, IoContext, Result};
use crate::language::Language;

/// These override whatever a user's configuration does to the shape of a patch.
pub(super) const PLAIN_PATCH: [&str; 11] = [
    "--unified=0",
    "--inter-hunk-context=0",
    "--text",
    "--find-renames",
    "--no-color",
    "--no-ext-diff",
    "--no-textconv",
    "--no-relative",
    "--src-prefix=a/",
    "--dst-prefix=b/",
    "--diff-algorithm=myers",
];

impl Git {
    /// Compares the work tree, untracked sources included, with the merge base of `revision` and `HEAD`.
    pub fn changed_since(
        &self,
        revision: &str,
        _snapshot: &std::path::Path,
    ) -> Result<ChangedLines> {
        let base = self.merge_base(revision, "HEAD")?;
        // The whole repository is compared, so that a file that moved into the project is seen as a rename.
        let mut diff = self.command();
        diff.env_remove("GIT_DIFF_OPTS")
            .args(["--no-literal-pathspecs", "diff"])
            .args(PLAIN_PATCH);
        let patch = self.finish(diff.args([&base, "--", ":(top)*.rs", ":(top)*.java"]))?;
        let (prefix, mut changed) = (
            self.text(["rev-parse", "--show-prefix"])?,
            ChangedLines::default(),
        );
        for (path, change) in
            read_patch(&mut patch.as_slice()).on("read the changes in", &self.folder)?
        {
            let lines: Vec<(u32, u32)> = change.new_lines().collect();
            changed.0.extend(
                path.strip_prefix(&prefix)
                    .filter(|_| !lines.is_empty())
                    .map(|path| (path.into(), lines)),
            );
        }

        let untracked = self.text(["ls-files", "-z", "--others", "--exclude-standard"])?;
        if untracked.is_empty() && self.bytes(["ls-files", "-z"])?.is_empty() {
            let root = self.folder.display();
            return Err(Error::input(format!(
                "git ignores all of {root}, so --diff can't tell what changed there"
            )));
        }
        for path in untracked
            .split('\0')
            .filter(|path| Language::of_file(path).is_some())
        {
            changed.0.insert(path.to_owned(), vec![(1, u32::MAX)]);
        }
        Ok(changed)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;
    use std::fs;

    use super::*;

    #[test]
    fn only_changed_lines_of_the_project_are_selected() {
        let folder = tempfile::tempdir().unwrap();
        let (repository, project) = (folder.path(), folder.path().join("sub dir"));
        let git = Git {
            folder: repository.to_owned(),
        };
        let run = |line: &str| {
            git.text(format!("-c user.name=t -c user.email=t@example.com {line}").split(' '))
                .unwrap()
        };
        let write = |name: &str, text: &str| fs::write(project.join(name), text).unwrap();
        let lines = |word: &str| (1..=9).map(|n| format!("{word} {n}\n")).collect::<String>();
        let odd = ["é b.rs", "q\"\\\t\u{1}.rs", "marked.rs"];

        fs::create_dir(&project).unwrap();
        for name in odd.iter().chain(&[
            "old.rs",
            "gone.rs",
            "shorter.rs",
            "upstream.rs",
            "../outside.rs",
        ]) {
            write(name, &lines(name));
        }
        write("logo.png", "\0one");
        write(".gitattributes", "marked.rs -diff\n");
        for step in [
            "init -q -b trunk",
            "config diff.noprefix true",
            "add -A",
            "commit -qm one",
            "branch topic",
        ] {
            run(step);
        }
        write("upstream.rs", "moved on\n");
        run("commit -qam two");
        run("checkout -q topic");
        assert!(
            Git::open(&project)
                .unwrap()
                .changed_since("trunk", &project)
                .unwrap()
                .is_empty()
        );

        fs::rename(project.join("old.rs"), project.join("new.rs")).unwrap();
        fs::remove_file(project.join("gone.rs")).unwrap();
        write(
            "shorter.rs",
            &lines("shorter.rs").replace("shorter.rs 4\n", ""),
        );
        write("logo.png", "\0two");
        write("../outside.rs", "other\n");
        run("add -A");
        for name in odd {
            write(
                name,
                &lines(name)
                    .replace(&format!("{name} 3"), "++ b/sub dir/new.rs")
                    .replace(" 7", " seven"),
            );
        }
        write("untracked.java", "class A {}\n");

        let changed = Git::open(&project)
            .unwrap()
            .changed_since("trunk", &project)
            .unwrap();
        let mut expected: BTreeMap<_, _> = odd
            .map(|name| (name.to_owned(), vec![(3, 3), (7, 7)]))
            .into();
        expected.insert("untracked.java".into(), vec![(1, u32::MAX)]);
        assert_eq!(changed.0, expected);
        assert!(
            changed.touches("é b.rs", 1, 3)
                && changed.touches("é b.rs", 7, 9)
                && !changed.touches("é b.rs", 4, 6)
        );
        assert!(
            Git::open(&project)
                .unwrap()
                .changed_since("--output=x", &project)
                .unwrap_err()
                .to_string()
                .contains("no commit `--output=x`")
        );
    }
}
