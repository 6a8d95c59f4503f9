//! Sandboxes on real folders, and real children.

use std::os::unix::fs::symlink;
use std::process::Command;

use super::*;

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
        symlink(top.join(target), top.join("p").join(link)).unwrap();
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
    symlink(top.join("elsewhere"), top.join("p/out")).unwrap();
    symlink(top.join("elsewhere"), top.join("elsewhere/again")).unwrap();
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
