//! Sandboxes on real folders, and real children.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::Duration;

use super::{Process, Sandbox, Workshop, copy_project, read_log};
use crate::os::{self, make_link};

fn tree(files: &[(&str, &str)]) -> (tempfile::TempDir, PathBuf) {
    let top = tempfile::tempdir().unwrap();
    for (name, text) in files {
        let path = top.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    let path = top.path().canonicalize().unwrap();
    (top, path)
}

fn filled(project: &Path, changed: &[(&str, &str)]) -> Sandbox {
    let sandbox = Workshop::open(project, &|| {})
        .unwrap()
        .sandbox("seq(a,b)")
        .unwrap();
    let changed: Vec<_> = changed
        .iter()
        .map(|(path, text)| (path.to_string(), text.as_bytes().to_vec()))
        .collect();
    sandbox.fill(&changed).unwrap();
    sandbox
}

fn text(path: PathBuf) -> String {
    fs::read_to_string(path).unwrap()
}

#[test]
fn a_refill_writes_only_what_differs_and_keeps_only_build_output() {
    let (_top, project) = tree(&[
        ("pom.xml", ""),
        ("a", "1"),
        ("b", "2"),
        ("m/pom.xml", ""),
        ("m/target/old", ""),
        ("src/target/T", ""),
    ]);
    let root = filled(&project, &[("a", "9")]).root;
    assert!(!root.join("m/target").exists() && root.join("src/target/T").exists());
    fs::create_dir(root.join("m/target")).unwrap();
    fs::write(root.join("stray"), "").unwrap();
    let stamp = || fs::metadata(root.join("b")).unwrap().modified().unwrap();
    let before = stamp();
    filled(&project, &[]);
    assert_eq!((text(root.join("a")), stamp()), ("1".into(), before));
    assert!(root.join("m/target").exists() && !root.join("stray").exists());
}

#[test]
fn no_write_goes_through_a_link() {
    let (_top, top) = tree(&[
        ("p/real/a.rs", "a"),
        ("elsewhere/b.rs", "b"),
        ("elsewhere/c.rs", "c"),
        ("data/d", "d"),
    ]);
    for (link, target) in [
        ("abs", "p/real"),
        ("out", "elsewhere"),
        ("c.rs", "elsewhere/c.rs"),
        ("data", "data"),
        ("up", ""),
    ] {
        make_link(&top.join(target), &top.join("p").join(link)).unwrap();
    }
    fs::write(
        filled(&top.join("p"), &[]).root.join("abs/a.rs"),
        "by a test",
    )
    .unwrap();
    let changed = [
        ("abs/a.rs", "x"),
        ("out/b.rs", "x"),
        ("c.rs", "x"),
        ("data/new.rs", "x"),
    ];
    let root = filled(&top.join("p"), &changed).root;
    assert_eq!(changed.map(|(path, _)| text(root.join(path))), ["x"; 4]);
    assert_eq!(
        ["p/real/a.rs", "elsewhere/b.rs", "elsewhere/c.rs"].map(|path| text(top.join(path))),
        ["a", "b", "c"]
    );
    assert!(!top.join("data/new.rs").exists() && root.join("data/d").exists());
}

#[test]
fn a_loop_of_links_outside_the_project_ends() {
    let (_top, top) = tree(&[("p/a.rs", "a"), ("elsewhere/b.rs", "b")]);
    make_link(&top.join("elsewhere"), &top.join("p/out")).unwrap();
    make_link(&top.join("elsewhere"), &top.join("elsewhere/again")).unwrap();
    let root = filled(&top.join("p"), &[]).root;
    assert!(!root.join("out").is_symlink() && root.join("out/again").is_symlink());
}

#[test]
fn what_the_build_names_outside_the_project_is_copied_and_nothing_else() {
    let (_top, top) = tree(&[
        ("ws/Cargo.toml", "[workspace]\nmembers = ['p']"),
        (
            "ws/p/Cargo.toml",
            "[dependencies]\nx = { path = '../../my dep' }",
        ),
        (
            "ws/p/src/lib.rs",
            "const A: &str = include_str!(\"../../../note\");\nconst B: &str = \"../../private\";",
        ),
        ("my dep/Cargo.toml", ""),
        ("note", ""),
        ("private", ""),
    ]);
    let root = filled(&top.join("ws/p"), &[]).root;
    let present = [
        "../Cargo.toml",
        "../../my dep/Cargo.toml",
        "../../note",
        "../../private",
        ".firmcov",
    ];
    assert_eq!(
        present.map(|path| root.join(path).exists()),
        [true, true, true, false, false]
    );
}

#[test]
fn a_copy_for_the_user_may_lie_in_the_project_but_not_over_it() {
    let (_top, project) = tree(&[("a", "1"), ("out/theirs", ""), (".git/HEAD", "")]);
    copy_project(&project, &project.join("out")).unwrap();
    assert_eq!(
        ["a", "theirs", "out", ".git"].map(|name| project.join("out").join(name).exists()),
        [true, true, false, false]
    );
    assert!(copy_project(&project, &project).is_err());
}

#[test]
fn a_child_that_ignores_sigterm_is_killed_and_a_leak_is_noted() {
    let (_top, top) = tree(&[]);
    let shell = |script: &str| {
        Process::spawn(Command::new("sh").args(["-c", script]), &top.join("log")).unwrap()
    };
    let stubborn = shell("trap '' TERM; sleep 600")
        .wait_at_most(Duration::from_millis(200))
        .unwrap();
    assert!(stubborn.killed && !stubborn.succeeded());
    let leaky = shell("sleep 600 & exit 3").wait().unwrap();
    assert_eq!(
        (leaky.leaked, leaky.to_string().as_str()),
        (true, "exit code 3")
    );
    let missing = Process::spawn(&mut Command::new("no-such-tool"), &top.join("log"))
        .err()
        .unwrap();
    assert!(
        missing
            .to_string()
            .contains("cannot find the program `no-such-tool`")
    );
}

#[test]
fn a_long_log_keeps_its_beginning_and_its_end() {
    let (_top, top) = tree(&[]);
    let log = top.join("log");
    let script = "echo first; head -c 30000000 /dev/zero; echo last >&2";
    let process = Process::spawn(Command::new("sh").args(["-c", script]), &log).unwrap();
    assert!(process.wait().unwrap().succeeded());

    let text = read_log(&log).unwrap();
    let remark = format!("\n[firmcov left out {} bytes]\n", 30_000_011 - (8 << 20));
    assert!(text.starts_with("first\n") && text.ends_with("last\n") && text.contains(&remark));
    assert_eq!(text.len(), (8 << 20) + remark.len());
}

#[test]
fn what_is_saved_during_a_run_reaches_no_sandbox() {
    let (_top, top) = tree(&[
        ("p/Cargo.toml", "x = { path = '../near' }"),
        ("p/a.rs", "old"),
        ("p/gone", "old"),
        ("near/b.rs", "old"),
        ("far/c.rs", "old"),
        ("d.rs", "old"),
    ]);
    make_link(&top.join("far"), &top.join("p/linked")).unwrap();
    make_link(&top.join("d.rs"), &top.join("p/d.rs")).unwrap();
    let workshop = Workshop::open(&top.join("p"), &|| {}).unwrap();

    for name in ["p/a.rs", "near/b.rs", "far/c.rs", "d.rs", "p/added"] {
        fs::write(top.join(name), "new").unwrap();
    }
    fs::remove_file(top.join("p/gone")).unwrap();
    let sandbox = workshop.original().unwrap();
    sandbox.fill(&[]).unwrap();
    let names = ["a.rs", "../near/b.rs", "linked/c.rs", "d.rs"];
    for root in [workshop.snapshot(), &sandbox.root] {
        assert_eq!(names.map(|name| text(root.join(name))), ["old"; 4]);
        assert!(root.join("gone").exists() && !root.join("added").exists());
    }

    drop(workshop);
    let root = filled(&top.join("p"), &[]).root;
    assert_eq!(names.map(|name| text(root.join(name))), ["new"; 4]);
    assert!(!root.join("gone").exists() && root.join("added").exists());
}

/// Runs a script in `folder` as a test would be run, and gives its output if it succeeds.
fn shell_in(folder: &Path, script: &str) -> Option<String> {
    let log = tempfile::NamedTempFile::new().unwrap();
    let script = format!(
        "git() {{ command git -c user.name=n -c user.email=n@example.org \
         -c protocol.file.allow=always \"$@\"; }}; set -e; {script}"
    );
    let mut shell = Command::new("sh");
    shell.args(["-c", &script]).current_dir(folder);
    let ended = Process::spawn(&mut shell, log.path()).unwrap().wait();
    let output = read_log(log.path()).unwrap();
    println!("{script}\n{output}");
    ended.unwrap().succeeded().then_some(output)
}

#[test]
fn a_refill_undoes_whatever_a_test_did() {
    let (_top, project) = tree(&[("same", "1"), ("mode", "2"), ("gone", "3"), ("d/e", "4")]);
    let sandbox = filled(&project, &[]);
    let modified = |name: &str| fs::metadata(sandbox.root.join(name)).unwrap().modified();
    let before = modified("same").unwrap();
    let vandal = "touch -r same ../time; printf 9 >same; touch -r ../time same; chmod +x mode; \
                  rm -r gone d; mkdir gone; ln -s gone d; mkdir -p left/in; chmod 0 left";
    shell_in(&sandbox.root, vandal).unwrap();

    sandbox.fill(&[]).unwrap();
    let found = shell_in(&sandbox.root, "cat same mode gone d/e; ls").unwrap();
    assert_eq!(found, "1234d\ngone\nmode\nsame\n");
    assert!(!os::is_executable(&sandbox.root.join("mode")));
    assert!(!sandbox.root.join("../time").exists());
    assert!(modified("same").unwrap() > before, "a build must notice");
}

#[test]
fn ignored_bulk_is_stored_once_and_a_write_to_it_harms_nobody() {
    let bulk = "x".repeat(17 << 20);
    let (_top, project) = tree(&[(".gitignore", "data"), ("data/big", &bulk), ("own", "1")]);
    let workshop = Workshop::open(&project, &|| {}).unwrap();
    let [first, second] = ["first", "second"].map(|name| workshop.sandbox(name).unwrap());
    let fill_both = || [&first, &second].map(|sandbox| sandbox.fill(&[]).unwrap());
    let is_shared = |name: &str| {
        let [one, other] = [&first, &second].map(|it| fs::metadata(it.root.join(name)).unwrap());
        os::is_same_file(&one, &other)
    };
    fill_both();
    assert!(is_shared("data/big") && !is_shared("own"));
    assert!(!first.root.join("data").is_symlink());

    fs::write(first.root.join("data/big"), "by a test").unwrap();
    fill_both();
    assert!(!is_shared("data/big"));
    for root in [&project, &first.root, &second.root] {
        assert!(text(root.join("data/big")) == bulk);
    }
}

#[test]
fn git_in_a_sandbox_answers_as_for_the_user_and_changes_nothing_of_theirs() {
    let (_top, top) = tree(&[("main/sub/a", "1"), ("module/a", "1")]);
    let set_up = "git init -q --bare remote; \
        (cd module; git init -q; git add .; git commit -qm module); \
        cd main; git init -q; git submodule -q add ../module inner; git add .; git commit -qm main; \
        git remote add origin $PWD/../remote; git config remote.origin.pushurl $PWD/../remote; \
        git config core.worktree $PWD; git worktree add -q ../added";
    shell_in(&top, set_up).unwrap();
    let state = "find . -name .firmcov -prune -o -type f -exec cksum {} + | sort";
    let before = shell_in(&top, state).unwrap();

    let question = "git rev-parse HEAD --show-prefix; git remote get-url origin";
    let changes = "git tag t; git config a.b c; echo 2 >a; git commit -qam c; git reset --hard @~";
    for (project, folder) in [
        ("main", "inner"),
        ("main/sub", ""),
        ("main/inner", ""),
        ("added/sub", ""),
    ] {
        let sandbox = filled(&top.join(project), &[]);
        let inside = sandbox.root.join(folder);
        let expected = shell_in(&top.join(project).join(folder), question).unwrap();
        assert_eq!(shell_in(&inside, question).unwrap(), expected);
        shell_in(&inside, changes).unwrap();
        assert!(shell_in(&inside, "git push origin t").is_none());
        assert!(shell_in(&sandbox.scratch, "git tag t").is_none());

        sandbox.fill(&[]).unwrap();
        assert_eq!(shell_in(&inside, "git tag").unwrap(), "");
    }
    assert_eq!(shell_in(&top, state).unwrap(), before);
}

#[test]
fn only_the_sandboxes_that_were_used_last_are_kept() {
    let (_top, project) = tree(&[]);
    let workshop = Workshop::open(&project, &|| {}).unwrap();
    let original = workshop.original().unwrap();
    let variants: Vec<Sandbox> = (0..15)
        .map(|number| workshop.sandbox(&format!("variant {number}")).unwrap())
        .collect();
    drop(workshop);

    Workshop::open(&project, &|| {}).unwrap();
    let kept: Vec<bool> = variants.iter().map(|it| it.scratch.exists()).collect();
    assert_eq!(kept, [[false; 3].as_slice(), &[true; 12]].concat());
    assert!(original.scratch.exists());
}
