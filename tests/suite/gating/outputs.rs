//! An output path harms nothing, and a failure leaves no earlier result.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

use super::settings::COVERAGE;
use crate::support::{firmcov, folder, write};

const SOURCE: &str = "pub fn f(a: bool, b: bool) {\n    if a && b {\n        g();\n    }\n}\n";
const OLD_SHARD: &[u8] = include_bytes!("../../formats/shard-1/shard.firmcov");

fn names_in(folder: &Path) -> Vec<String> {
    let entries = fs::read_dir(folder).unwrap();
    let mut names: Vec<_> = entries
        .map(|it| it.unwrap().file_name().into_string().unwrap())
        .collect();
    names.sort();
    names
}

#[test]
fn a_command_that_fails_removes_its_earlier_result_and_nothing_else() {
    let project = folder(&[
        ("out/notes.txt", "mine"),
        ("shard/notes.txt", ""),
        ("cut.info", "TN:t\nSF:a.py\n"),
        (
            "keyed/firmcov.toml",
            "out = '../out'\nunknown = 1\nbroken =",
        ),
    ]);
    let root = project.path();
    fs::write(root.join("shard/shard.firmcov"), OLD_SHARD).unwrap();
    for failing in [
        "run --out out",
        "run --shard 0/1 --out out",
        "run --shard 5/2 --out=out",
        "run keyed",
        "merge missing --out out",
        "merge shard --index none --out out",
        "history import cut.info --out out",
    ] {
        firmcov(root, &["merge", "shard", "--min=statement=1", "--out=out"])
            .exits(0)
            .says("Gate holds");
        fs::write(root.join("out/shard.firmcov"), OLD_SHARD).unwrap();
        firmcov(root, &failing.split(' ').collect::<Vec<_>>()).exits(2);
        assert_eq!(names_in(&root.join("out")), ["notes.txt"], "{failing}");
    }

    // A shard that is being merged is an input.
    firmcov(root, &["merge", "shard", "--out=shard"]).exits(0);
    firmcov(root, &["merge", "shard", "--out=shard", "--wrong"]).exits(2);
    assert_eq!(
        names_in(&root.join("shard")),
        ["notes.txt", "shard.firmcov"]
    );
}

#[test]
fn no_spelling_of_an_output_lands_on_a_source_or_an_input() {
    let project = folder(&[
        ("src/lib.rs", SOURCE),
        ("lcov.info", COVERAGE),
        ("docs/report.md", "# Mine"),
        ("keyed/firmcov.toml", "out = 'new/../../docs'"),
        ("linked/notes.txt", ""),
        ("hard/notes.txt", ""),
    ]);
    let root = project.path();
    symlink("../src/lib.rs", root.join("linked/report.json")).unwrap();
    fs::hard_link(root.join("src/lib.rs"), root.join("hard/report.html")).unwrap();
    symlink("src", root.join("alias")).unwrap();

    for (command, refusal) in [
        (
            "transform src --rule flatten-and --out src/new/..",
            "folder that doesn't exist",
        ),
        (
            "transform src --rule flatten-and --out alias",
            "isn't empty",
        ),
        ("history import lcov.info --out .", "lcov.info is an input"),
        (
            "history import lcov.info --out docs",
            "firmcov didn't write it",
        ),
        (
            "history import lcov.info --out linked",
            "firmcov didn't write it",
        ),
        (
            "history import lcov.info --out hard",
            "firmcov didn't write it",
        ),
        ("history import lcov.info --out src/lib.rs", "is no folder"),
        (
            "history import lcov.info --store new/../src",
            "folder that doesn't exist",
        ),
        ("run keyed", "folder that doesn't exist"),
    ] {
        firmcov(root, &command.split(' ').collect::<Vec<_>>())
            .exits(2)
            .says(refusal);
    }
    for (name, text) in [
        ("src/lib.rs", SOURCE),
        ("lcov.info", COVERAGE),
        ("docs/report.md", "# Mine"),
    ] {
        assert_eq!(fs::read_to_string(root.join(name)).unwrap(), text);
    }
    assert_eq!(names_in(&root.join("src")), ["lib.rs"]);

    write(root, &[("elsewhere/notes.txt", "")]);
    firmcov(
        root,
        &["history", "import", "lcov.info", "--out=docs/../elsewhere"],
    )
    .exits(0);
    assert!(root.join("elsewhere/report.md").is_file());
}
