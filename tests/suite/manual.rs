//! The manual's commands, sample files and JSON fields work as they are written.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::Value;

use crate::support::{finish, firmcov, folder, write};

/// The pages whose commands need only a project with some history. The tests of their own topics run the others'.
const PAGES: [&str; 4] = ["guide.md", "rules.md", "ci.md", "audit.md"];

fn blocks(page: &str, language: &str) -> Vec<String> {
    let text = fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("docs").join(page)).unwrap();
    text.split("```")
        .skip(1)
        .step_by(2)
        .filter_map(|block| Some(block.strip_prefix(language)?.strip_prefix('\n')?.into()))
        .collect()
}

fn commands(page: &str) -> Vec<Vec<String>> {
    let lines = blocks(page, "sh").concat().replace("\\\n", " ");
    lines.lines().filter_map(|line| shlex::split(line.strip_prefix("firmcov ")?)).collect()
}

fn git(root: &Path, arguments: &str) {
    let identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"];
    finish(Command::new("git").current_dir(root).args(identity).args(arguments.split(' '))).exits(0);
}

fn sample() -> tempfile::TempDir {
    folder(&[
        ("Cargo.toml", include_str!("../../corpora/demo/Cargo_demo.toml")),
        ("src/lib.rs", include_str!("../../corpora/demo/src/lib.rs")),
        ("tests/policy.rs", include_str!("../../corpora/demo/tests/policy.rs")),
    ])
}

#[test]
fn the_commands_of_the_guides_run() {
    let root = sample();
    ["init -q", "add -A", "commit -qm base", "update-ref refs/remotes/origin/main HEAD"]
        .iter()
        .for_each(|step| git(root.path(), step));
    write(
        root.path(),
        &[(
            "src/lib.rs",
            &include_str!("../../corpora/demo/src/lib.rs").replace("retries >= limit", "limit <= retries"),
        )],
    );
    git(root.path(), "commit -qam turn");
    for page in PAGES {
        assert!(!commands(page).is_empty(), "{page}");
        for command in commands(page) {
            // The sample never tries its bound, which is what the gate on changed lines is to catch.
            firmcov(root.path(), &command).exits(command.contains(&"--diff".into()).into());
        }
    }
}

#[test]
fn every_command_of_every_page_has_valid_arguments() {
    for page in fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("docs")).unwrap() {
        let page = page.unwrap().file_name().into_string().unwrap();
        for command in Some(&page).filter(|page| page.ends_with(".md")).map(|page| commands(page)).unwrap_or_default() {
            let ran = firmcov(folder(&[]).path(), &command);
            assert!(ran.code <= 2 && !ran.stderr.contains("try '--help'"), "{page}: {command:?}: {}", ran.stderr);
        }
    }
}

#[test]
fn the_sample_files_are_accepted() {
    let root = sample();
    write(
        root.path(),
        &[("firmcov.toml", &blocks("configuration.md", "toml")[0]), ("mine/rule.toml", &blocks("rules.md", "toml")[0])],
    );
    firmcov(root.path(), &["rules", "--rules", "mine", "--test"])
        .exits(0)
        .says("split-inequality     1 of 1 examples hold");
    firmcov(root.path(), &["run"]).exits(0).says("flatten-or");
}

/// Each field of `old`, at any depth, is in `new` too, with the same kind of value.
fn keeps_fields(old: &Value, new: &Value, path: &str) {
    match (old, new) {
        (Value::Object(old), Value::Object(new)) => old.iter().for_each(|(key, old)| {
            keeps_fields(old, new.get(key).unwrap_or_else(|| panic!("{path}.{key} is gone")), &format!("{path}.{key}"));
        }),
        (Value::Array(old), Value::Array(new)) => {
            old.iter().zip(new).for_each(|(old, new)| keeps_fields(old, new, path))
        }
        _ => assert_eq!(std::mem::discriminant(old), std::mem::discriminant(new), "{path}"),
    }
}

#[test]
fn a_report_keeps_every_field_of_format_1() {
    let old = serde_json::from_str(include_str!("../formats/report-1.json")).unwrap();
    keeps_fields(&old, &firmcov(Path::new("/"), &["demo", "--json"]).exits(0).json(), "");
}
