//! Changed lines in real repositories. Each project lies in the folder `sub dir` of its own.

use std::process::Command;

use tempfile::TempDir;

use super::*;

struct Repository(TempDir);

impl Repository {
    /// Runs `setup` in the project's folder, and commits the result on the branch `trunk`.
    fn with(setup: &str) -> Self {
        let repository = Self(tempfile::tempdir().unwrap());
        fs::create_dir_all(repository.project()).unwrap();
        repository.shell(&format!(
            "git init -q -b trunk ..
             {setup}
             git add -A ..; git commit -qm one; git checkout -qb topic"
        ));
        repository
    }

    fn project(&self) -> PathBuf {
        self.0.path().join("repository/sub dir")
    }

    /// `lines FILE` writes nine lines that no other file has. `edit N FILE` changes one.
    fn shell(&self, script: &str) {
        let helpers = r#"
            git() {
                command git -c user.name=t -c user.email=t@example.com \
                    -c protocol.file.allow=always "$@"
            }
            lines() {
                mkdir -p "$(dirname "$1")"
                for n in $(seq 9); do printf '%s %s\n' "$1" $n; done > "$1"
            }
            edit() { sed -i "$1s/\$/ edited/" "$2"; }"#;
        let mut shell = Command::new("sh");
        shell.arg("-ec").arg(format!("{helpers}\n{script}"));
        let output = shell.current_dir(self.project()).output().unwrap();
        assert!(output.status.success(), "{output:?}");
    }

    fn changes_in(&self, snapshot: &Path) -> Result<Vec<String>> {
        let changed = Git::open(&self.project())?.changed_since("trunk", snapshot)?;
        let mut files = Vec::new();
        for (path, ranges) in changed.0 {
            let pairs: Vec<_> = ranges.iter().map(|it| (it.first, it.last)).collect();
            files.push(format!("{path} {pairs:?}"));
        }
        Ok(files)
    }

    fn changes_after(&self, script: &str) -> Vec<String> {
        self.shell(script);
        self.changes_in(&self.project()).unwrap()
    }
}

#[test]
fn renames_deletions_and_later_commits_of_the_base_change_no_line() {
    let repository = Repository::with(
        "for f in old gone shorter upstream ../far; do lines $f.rs; done; lines logo.png",
    );
    let changes = repository.changes_after(
        "git checkout -q trunk; edit 1 upstream.rs; git commit -qam two; git checkout -q topic
         mv old.rs new.rs; git mv ../far.rs near.rs; rm gone.rs
         sed -i 4d shorter.rs; edit 1 logo.png",
    );
    assert_eq!(changes, [""; 0]);
    assert_eq!(
        repository.changes_after("edit 2 new.rs; cp shorter.rs copy.rs"),
        ["copy.rs [(1, 8)]", "new.rs [(2, 2)]"]
    );
}

#[test]
fn odd_names_and_settings_hide_nothing() {
    let repository = Repository::with(
        r#"lines 'é b.rs'; lines "$(printf 'q"\\\t\001.rs')"; lines marked.rs
           echo 'marked.rs -diff' > .gitattributes; git config diff.noprefix true"#,
    );
    assert_eq!(
        repository.changes_after(
            r#"for f in *.rs; do sed -i '3s|.*|++ b/x.rs|' "$f"; edit 7 "$f"; done"#
        ),
        ["marked.rs", "q\"\\\t\u{1}.rs", "é b.rs"].map(|path| format!("{path} [(3, 3), (7, 7)]"))
    );
    let git = Git::open(&repository.project()).unwrap();
    let refusal = git.changed_since("--output=x", &repository.project());
    assert!(
        refusal
            .unwrap_err()
            .to_string()
            .contains("no commit `--output=x`")
    );
}

#[test]
fn a_change_behind_a_link_is_one_of_the_path_that_is_compiled() {
    let repository = Repository::with(
        "for f in file folder/deep folder/old same first absolute; do lines ../common/$f.rs; done
         lines moved.rs; cp ../common/first.rs ../common/second.rs; edit 5 ../common/second.rs
         ln -s ../common/file.rs step; ln -s step file.rs; ln -s ../common/folder folder
         ln -s ../common/first.rs turned.rs; ln -s ../common/same.rs same.rs; ln -s . loop
         ln -s \"$(cd ../common; pwd -P)/absolute.rs\" absolute.rs; ln -s nowhere broken.rs
         ln -s ../.. above",
    );
    assert_eq!(repository.changes_after(""), [""; 0]);

    let changes = repository.changes_after(
        "edit 2 ../common/file.rs; edit 3 ../common/folder/deep.rs; mv folder/old.rs folder/new.rs
         ln -sf ../common/second.rs turned.rs; ln -s ../common/same.rs added.rs
         mv moved.rs ../common; ln -s ../common/moved.rs moved.rs
         lines ../../beyond.rs; ln -s ../../beyond.rs beyond.rs",
    );
    let expected = [
        "../common/file.rs [(2, 2)]",
        "../common/folder/deep.rs [(3, 3)]",
        "../common/moved.rs [(1, 9)]",
        "added.rs [(1, 9)]",
        "beyond.rs [(1, 9)]",
        "file.rs [(2, 2)]",
        "folder/deep.rs [(3, 3)]",
        "turned.rs [(5, 5)]",
    ];
    assert_eq!(changes, expected);
}

#[test]
fn what_git_is_told_to_overlook_still_counts() {
    let repository = Repository::with(
        "lines assumed.rs; lines skipped.rs; lines part.in; echo made.rs > .gitignore
         echo '#[path = \"part.in\"] mod part;' > lib.rs",
    );
    let changes = repository.changes_after(
        "git update-index --assume-unchanged assumed.rs; git update-index --skip-worktree skipped.rs
         edit 1 assumed.rs; edit 2 skipped.rs; edit 3 part.in; lines made.rs",
    );
    assert_eq!(
        changes,
        [
            "assumed.rs [(1, 1)]",
            "made.rs [(1, 9)]",
            "part.in [(3, 3)]",
            "skipped.rs [(2, 2)]"
        ]
    );
}

#[test]
fn what_a_checkout_converts_is_no_change() {
    let repository = Repository::with(
        "echo '*.rs text eol=crlf ident' > .gitattributes; lines a.rs; echo '// $Id$' >> a.rs",
    );
    assert_eq!(
        repository.changes_after("rm a.rs; git checkout -q a.rs; grep -q 'Id: ' a.rs; edit 4 a.rs"),
        ["a.rs [(4, 4)]"]
    );
}

#[test]
fn lines_are_numbered_as_javac_numbers_them() {
    let repository = Repository::with(r"printf 'a\rb\r\nc\rd\n' > A.java");
    assert_eq!(
        repository.changes_after("sed -i s/d/e/ A.java"),
        ["A.java [(4, 4)]"]
    );
}

#[test]
fn a_submodule_is_compared_with_the_commit_that_the_base_pins() {
    let repository = Repository::with(
        "git init -q ../../inner
         (cd ../../inner; lines a.rs; lines b.rs; git add .; git commit -qm one)
         git submodule -q add \"$(cd ../../inner; pwd)\" inner",
    );
    assert_eq!(repository.changes_after(""), [""; 0]);
    assert_eq!(
        repository.changes_after("cd inner; edit 2 a.rs; git commit -qam two; edit 6 b.rs"),
        ["inner/a.rs [(2, 2)]", "inner/b.rs [(6, 6)]"]
    );

    repository.shell("cd inner; rm .git; git init -q");
    let refusal = repository.changes_in(&repository.project()).unwrap_err();
    assert!(refusal.to_string().contains("git knows no commit"));
}

#[test]
fn the_lines_are_those_of_the_snapshot() {
    let repository = Repository::with("lines a.rs; lines b.rs");
    repository.shell("edit 2 a.rs; cp -r . ../../snapshot; edit 5 a.rs; rm b.rs; lines c.rs");
    let snapshot = repository.0.path().join("snapshot");
    assert_eq!(repository.changes_in(&snapshot).unwrap(), ["a.rs [(2, 2)]"]);
}
