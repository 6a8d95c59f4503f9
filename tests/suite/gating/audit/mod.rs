//! `firmcov audit` on gamed and on honest changes, each a function of one project.

mod changes;

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::{MANIFEST, POM, commit, firmcov, folder, write};
use changes::{Change, IN_BOTH_LANGUAGES, IN_JAVA, IN_RUST};

const SHARED_FUNCTIONS: &str = "\
fn next(x: i32) -> i32 { return x + 1; }
fn bit(p: bool) -> i32 { return if p { 1 } else { 0 }; }
";
const FUNCTION: &str = "\
pub fn NAME(a: bool, b: bool, x: i32) -> i32 {
    let mut n = 0;
    BODY
    return n;
}
";

/// Those of revision `side`, in Rust. The base alone has `gone`.
fn functions(changes: &[Change], side: usize) -> String {
    let function = |name, body| FUNCTION.replace("NAME", name).replace("BODY", body);
    let mut code = SHARED_FUNCTIONS.to_owned();
    for change in changes {
        code += &format!("{}\n", change.helpers[side]);
        code += &function(change.name, change.bodies[side]);
    }
    if side == 0 {
        code += &function("gone", "if (a) { n += 1; }");
    }
    code
}

fn as_java(rust: &str) -> String {
    let signature = regex::Regex::new(r"(?:pub )?fn (\w+)(\(.*?\)) -> (\w+)").unwrap();
    let parameter = regex::Regex::new(r"(\w+): (bool|i32)").unwrap();
    let code = signature.replace_all(rust, "static $3 $1$2");
    (parameter.replace_all(&code, "$2 $1"))
        .replace("if p { 1 } else { 0 }", "p ? 1 : 0")
        .replace("bool ", "boolean ")
        .replace("i32", "int")
        .replace("let mut ", "int ")
        .replace("let ", "var ")
}

/// `test` has the placeholders `ID` and `CALLS`, and `owner` is what a call begins with. Each test
/// has another name in the head, which must make no difference unless it is edited too.
fn tests(changes: &[Change], side: usize, test: &str, owner: &str) -> String {
    let mut code = String::new();
    for change in changes {
        let call = |arguments: &&str| format!("{owner}{}({arguments}); ", change.name);
        let mut bodies: Vec<String> = change.calls[0].iter().map(call).collect();
        if side == 1 && change.edits_test {
            bodies[0].extend(change.calls[1].iter().map(call));
        } else if side == 1 {
            bodies.extend(change.calls[1].iter().map(call));
        }
        let suffix = if side == 1 && !change.edits_test {
            "_anew"
        } else {
            ""
        };
        for (number, body) in bodies.iter().enumerate() {
            let id = format!("{}{number}{suffix}", change.name);
            code += &test.replace("ID", &id).replace("CALLS", body);
        }
    }
    code
}

fn function<'a>(functions: &'a Value, name: &str) -> Option<&'a Value> {
    functions.as_array().unwrap().iter().find(|function| {
        let qualified = function["name"].as_str().unwrap();
        qualified.split(['.', '(']).any(|part| part == name)
    })
}

/// What is wrong with the audit's entry for a change, if anything.
fn fault(change: &Change, entry: Option<&Value>) -> Option<&'static str> {
    let Some(entry) = entry else {
        return Some("it isn't listed");
    };
    let mut refactorings = entry["refactorings"].as_array().unwrap().iter();
    let is_inflated = entry["inflated"] != json!([]);
    let has_new_case = entry["new_cases"] != json!([]);
    match change.gamed_by {
        Some(_) if has_new_case => Some("it has a new case"),
        Some(_) if !is_inflated => Some("it isn't inflated"),
        Some(name) if !refactorings.any(|it| it["name"] == name) => {
            Some("the refactoring is unnamed")
        }
        None if is_inflated => Some("it is inflated"),
        None if !change.calls[1].is_empty() && !has_new_case => Some("it has no new case"),
        _ if entry["lost_cases"] != json!([]) => Some("it has a lost case"),
        _ => None,
    }
}

fn assert_counts_add_up(change: &Value) {
    let count = |part: &str, member: &str| change[part][member].as_i64().unwrap();
    let by_tests =
        change["newly_covered"].as_i64().unwrap() - change["no_longer_covered"].as_i64().unwrap();
    for (member, by_tests) in [("covered", by_tests), ("total", 0)] {
        let by_shape = count("kept_after", member) - count("kept_before", member);
        let by_code = count("added", member) - count("deleted", member);
        let rise = count("after", member) - count("before", member);
        assert_eq!(rise, by_tests + by_shape + by_code, "{change:#}");
    }
    assert!(change["tests"].as_f64().unwrap() > 0.0, "{change:#}");
}

fn audit_tells_gamed_from_honest(
    own_changes: &[Change],
    write_revision: impl Fn(&Path, &[Change], usize),
) -> tempfile::TempDir {
    let changes = [IN_BOTH_LANGUAGES, own_changes].concat();
    let repository = folder(&[(".gitattributes", "test* export-ignore\n")]);
    let root = &repository.path().join("project");
    for (side, tag) in ["base", "head"].into_iter().enumerate() {
        write_revision(root, &changes, side);
        commit(repository.path(), tag);
    }
    write(root, &[("notes.txt", "not committed")]);
    let index = || fs::read(repository.path().join(".git/index")).unwrap();
    let before = index();

    let audit = firmcov(root, &["audit", "base..head", "--json"])
        .exits(1)
        .json();
    assert_eq!(audit["verdict"], "inflated");
    assert!(index() == before && root.join("notes.txt").exists());
    let mut faults = Vec::new();
    for change in &changes {
        let entry = function(&audit["functions"], change.name);
        if let Some(fault) = fault(change, entry) {
            faults.push(format!("{}: {fault}: {}", change.name, json!(entry)));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n\n"));

    let entry = |name: &str| function(&audit["functions"], name).unwrap();
    let split = |name: &str, criterion: &str| {
        ["tests", "shape"].map(|part| entry(name)["criteria"][criterion][part].as_f64().unwrap())
    };
    assert_eq!(split("joined", "decision"), [0.0, 0.25]);
    assert_eq!(split("tested", "decision"), [0.25, 0.0]);
    assert_eq!(split("joined_and_tested", "condition"), [0.25, 0.0]);
    audit["criteria"]
        .as_object()
        .unwrap()
        .values()
        .for_each(assert_counts_add_up);

    let quoted = entry("other_bound")["refactorings"][0]["code"]
        .as_str()
        .unwrap();
    assert!(quoted.contains("a && 1 <= x"), "{quoted}");
    let new_case = entry("helper_and_tested")["new_cases"][0].as_str().unwrap();
    assert!(new_case.starts_with("`q` is false (line "), "{new_case}");
    assert!(new_case.ends_with("helper_and_tested2_anew)"), "{new_case}");
    assert!(function(&entry("helper")["helpers"], "ready").is_some());
    assert!(function(&audit["deleted"], "gone").is_some());
    assert_eq!(audit["added"], json!([]));
    repository
}

#[test]
fn in_rust() {
    let repository = audit_tells_gamed_from_honest(IN_RUST, |root, changes, side| {
        let library = format!("#![allow(unused)]\n{}", functions(changes, side));
        let suite = tests(changes, side, "#[test] fn ID() { CALLS}\n", "sample::");
        let files = [
            ("Cargo.toml", MANIFEST),
            ("src/lib.rs", &library),
            ("tests/suite.rs", &suite),
        ];
        write(root, &files);
    });
    let audit = |range: &str| firmcov(repository.path(), &["audit", range, "project"]);
    audit("head..").exits(0).says("Verdict: clean");
    audit("base").exits(2).says("BASE..HEAD");
    audit("base..nowhere").exits(2).says("no commit `nowhere`");
}

#[test]
fn in_java() {
    audit_tells_gamed_from_honest(IN_JAVA, |root, changes, side| {
        let work = format!("class Work {{\n{}}}\n", as_java(&functions(changes, side)));
        let test = "  @org.junit.jupiter.api.Test void ID() { CALLS}\n";
        let suite = format!(
            "class WorkTest {{\n{}}}\n",
            tests(changes, side, test, "Work.")
        );
        let files = [
            ("pom.xml", POM),
            ("src/main/java/Work.java", &work),
            ("src/test/java/WorkTest.java", &suite),
        ];
        write(root, &files);
    });
}
