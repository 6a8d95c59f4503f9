//! The source lines that differ from an earlier revision.

use std::collections::BTreeMap;
use std::path::Path;

use serde::{Deserialize, Serialize};

use super::Git;
use crate::error::{Error, Result};
use crate::language::Language;

/// The new and changed lines of each source, by its path in the project. Ranges are inclusive and ascending.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct ChangedLines(BTreeMap<String, Vec<(u32, u32)>>);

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

impl ChangedLines {
    /// Compares the work tree at `root`, untracked sources included, with the merge base of `revision` and `HEAD`.
    pub fn since(root: &Path, revision: &str) -> Result<Self> {
        let git = Git::open(root)?;
        let base = git.merge_base(revision, "HEAD")?;
        // The whole repository is compared, so that a file that moved into the project is seen as a rename.
        let mut diff = git.command();
        diff.env_remove("GIT_DIFF_OPTS").args(["--no-literal-pathspecs", "diff"]).args(PLAIN_PATCH);
        let patch = git.finish(diff.args([&base, "--", ":(top)*.rs", ":(top)*.java"]))?;
        let mut changed = Self::from_patch(&patch, &git.text(["rev-parse", "--show-prefix"])?);

        let untracked = git.text(["ls-files", "-z", "--others", "--exclude-standard"])?;
        if untracked.is_empty() && git.bytes(["ls-files", "-z"])?.is_empty() {
            let root = root.display();
            return Err(Error::input(format!("git ignores all of {root}, so --diff can't tell what changed there")));
        }
        for path in untracked.split('\0').filter(|path| Language::of_file(path).is_some()) {
            changed.0.insert(path.to_owned(), vec![(1, u32::MAX)]);
        }
        Ok(changed)
    }

    /// Reads a patch without context. Only paths under `prefix` are kept, without it.
    pub fn from_patch(patch: &[u8], prefix: &str) -> Self {
        let mut changed = Self::default();
        let (mut path, mut in_header) = (None, false);
        for line in patch.split(|&byte| byte == b'\n') {
            if line.starts_with(b"diff --git ") {
                (path, in_header) = (None, true);
            } else if let Some(name) = line.strip_prefix(b"+++ ").filter(|_| in_header) {
                path = unquote(name).strip_prefix("b/").and_then(|name| name.strip_prefix(prefix)).map(str::to_owned);
            } else if line.starts_with(b"@@ ") {
                in_header = false;
                if let (Some(path), Some(lines)) = (&path, new_lines(&String::from_utf8_lossy(line))) {
                    changed.0.entry(path.clone()).or_default().push(lines);
                }
            }
        }
        changed
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn touches_file(&self, path: &str) -> bool {
        self.0.contains_key(path)
    }

    pub fn touches(&self, path: &str, first_line: u32, last_line: u32) -> bool {
        let Some(ranges) = self.0.get(path) else { return false };
        let next = ranges.partition_point(|&(_, last)| last < first_line);
        ranges.get(next).is_some_and(|&(first, _)| first <= last_line)
    }
}

/// The lines that a hunk header such as `@@ -3,2 +4,5 @@` gives to the new file. A deletion has none.
fn new_lines(header: &str) -> Option<(u32, u32)> {
    let range = header.split(' ').nth(2)?.strip_prefix('+')?;
    let (first, count) = range.split_once(',').unwrap_or((range, "1"));
    let (first, count): (u32, u32) = (first.parse().ok()?, count.parse().ok()?);
    Some((first, first + count.checked_sub(1)?))
}

/// git ends a name that has a space with a tab, and writes one with stranger characters as a C string.
pub(super) fn unquote(name: &[u8]) -> String {
    let name = name.strip_suffix(b"\t").unwrap_or(name);
    let Some(quoted) = name.strip_prefix(b"\"").and_then(|rest| rest.strip_suffix(b"\"")) else {
        return String::from_utf8_lossy(name).into_owned();
    };
    let (mut plain, mut rest) = (Vec::new(), quoted.iter().copied());
    while let Some(byte) = rest.next() {
        plain.push(match (byte == b'\\').then(|| rest.next()).flatten() {
            None => byte,
            Some(digit @ b'0'..=b'3') => rest.by_ref().take(2).fold(digit & 7, |code, digit| code << 3 | digit & 7),
            Some(letter) => b"abtnvfr".iter().position(|&known| known == letter).map_or(letter, |at| 7 + at as u8),
        });
    }
    String::from_utf8_lossy(&plain).into_owned()
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn only_changed_lines_of_the_project_are_selected() {
        let folder = tempfile::tempdir().unwrap();
        let (repository, project) = (folder.path(), folder.path().join("sub dir"));
        let git = Git { folder: repository.to_owned() };
        let run =
            |line: &str| git.text(format!("-c user.name=t -c user.email=t@example.com {line}").split(' ')).unwrap();
        let write = |name: &str, text: &str| fs::write(project.join(name), text).unwrap();
        let lines = |word: &str| (1..=9).map(|n| format!("{word} {n}\n")).collect::<String>();
        let odd = ["é b.rs", "q\"\\\t\u{1}.rs", "marked.rs"];

        fs::create_dir(&project).unwrap();
        for name in odd.iter().chain(&["old.rs", "gone.rs", "shorter.rs", "upstream.rs", "../outside.rs"]) {
            write(name, &lines(name));
        }
        write("logo.png", "\0one");
        write(".gitattributes", "marked.rs -diff\n");
        for step in ["init -q -b trunk", "config diff.noprefix true", "add -A", "commit -qm one", "branch topic"] {
            run(step);
        }
        write("upstream.rs", "moved on\n");
        run("commit -qam two");
        run("checkout -q topic");
        assert!(ChangedLines::since(&project, "trunk").unwrap().is_empty());

        fs::rename(project.join("old.rs"), project.join("new.rs")).unwrap();
        fs::remove_file(project.join("gone.rs")).unwrap();
        write("shorter.rs", &lines("shorter.rs").replace("shorter.rs 4\n", ""));
        write("logo.png", "\0two");
        write("../outside.rs", "other\n");
        run("add -A");
        for name in odd {
            write(name, &lines(name).replace(&format!("{name} 3"), "++ b/sub dir/new.rs").replace(" 7", " seven"));
        }
        write("untracked.java", "class A {}\n");

        let changed = ChangedLines::since(&project, "trunk").unwrap();
        let mut expected: BTreeMap<_, _> = odd.map(|name| (name.to_owned(), vec![(3, 3), (7, 7)])).into();
        expected.insert("untracked.java".into(), vec![(1, u32::MAX)]);
        assert_eq!(changed.0, expected);
        assert!(changed.touches("é b.rs", 1, 3) && changed.touches("é b.rs", 7, 9) && !changed.touches("é b.rs", 4, 6));
        assert!(
            ChangedLines::since(&project, "--output=x").unwrap_err().to_string().contains("no commit `--output=x`")
        );
    }
}
